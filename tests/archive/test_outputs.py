"""What a command writes replaces only its own kind, is whole or absent, and stays out of git."""

import errno
import gzip
import os
import shutil
import subprocess
import zipfile

import pytest

from caduceus_report.fs import private
from tests.archive.keeping import error_of, files_in
from tests.support.running import run

COMMANDS = {"snapshot": ("snapshot",), "ticket": ("share", "--all"), "review": ("review",)}
NAMES = {"snapshot": "made.json", "ticket": "made.zip", "review": "made.html"}


def command(keeper, kind, file):
    return *COMMANDS[kind], "--home", keeper.home.root, "-o", file


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_file_is_replaced_only_by_one_of_its_kind(keeper, tmp_path, kind):
    file, others = tmp_path / NAMES[kind], []
    for other in COMMANDS.keys() - {kind}:
        run(*command(keeper, other, tmp_path / NAMES[other]))
        others.append((tmp_path / NAMES[other]).read_bytes())
    with zipfile.ZipFile(tmp_path / "letter.docx", "w") as letter:
        letter.writestr("word/document.xml", "Dear Sir")
    others += [(tmp_path / "letter.docx").read_bytes(), b'{"format": 2}', b"<html>Mine", gzip.compress(b"Mine")]
    for data in others:
        file.write_bytes(data)
        assert f"is not a {kind}" in error_of(*command(keeper, kind, file))
        assert file.read_bytes() == data
    file.write_bytes(b"")  # as `mktemp` leaves it
    for _ in range(2):
        run(*command(keeper, kind, file))


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_full_disk_leaves_the_earlier_file_and_nothing_beside_it(keeper, tmp_path, monkeypatch, kind):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run(*command(keeper, kind, file := tmp_path / "files" / NAMES[kind]))
    before = files_in(file.parent)
    keeper.home.soul("Changed.\n")
    monkeypatch.setattr(os, "fsync", fail)
    assert "No space left" in run(*command(keeper, kind, file), status=None).err
    assert files_in(file.parent) == before


def test_what_a_killed_run_left_half_written_goes_with_the_next(keeper, tmp_path):
    (left := tmp_path / f"{private.PARTIAL_PREFIX}killed").write_bytes(b'{"format":')
    run(*command(keeper, "snapshot", tmp_path / "made.json"))
    assert not left.exists()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_stages_nothing_of_an_archive_or_a_report(keeper, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    (notes / "mine.md").write_text("Mine.")
    for _ in range(2):
        run("build", "--home", keeper.home.root, "--archive", notes / "archive", "-o", notes / "out")
        run("review", "--done", "--home", keeper.home.root, "--archive", notes / "archive")
    for step in (["init", "-q"], ["add", "-A"], ["ls-files"]):
        done = subprocess.run(["git", *step], cwd=notes, check=True, capture_output=True, text=True)
    assert done.stdout == "mine.md\n"


def test_an_owner_who_keeps_the_archive_in_git_may_say_so(keeper):
    keeper.snap()
    (keeper.archive / ".gitignore").write_text(".lock\n")
    keeper.snap()
    assert (keeper.archive / ".gitignore").read_text() == ".lock\n"
