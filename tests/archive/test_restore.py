"""`restore` of a whole skill, the soul and a script."""

import os
import shutil
import subprocess

import pytest

from caduceus_report.hermes.io.files import LARGEST_TEXT
from caduceus_report.model import Action
from examples.home_writer import skill_text
from tests.archive.keeping import Keeper, error_of, files_in
from tests.support.running import run

PICTURE = b"GIF89a\0\1" + bytes(range(200))
PASSWORD = "fern" + "Otter" + "-61-lantern"
KEY = "\n".join(
    ["-----BEGIN PRIVATE " + "KEY-----", *(f"{n}Qk7" * 16 for n in "abc"), "-----END PRIVATE " + "KEY-----"]
)
needs_a_shell = pytest.mark.skipif(not shutil.which("sh"), reason="the commands are for a POSIX shell")


def kiln(body):
    return skill_text("kiln", f"{body}\n")


@pytest.fixture
def keeper(keeper):
    """The skill `kiln` on 1 September, and on the 3rd with every file changed, one gone and one new."""
    home = keeper.home
    files = {"scripts/fire.sh": "echo slow\n", "assets/glaze.gif": PICTURE, "notes.md": "Cone six.\r\n"}
    home.skills.add("craft/kiln", kiln("Fire slowly."), files)
    (home.root / "skills/craft/kiln/scripts/fire.sh").chmod(0o755)
    keeper.first = home.contents("skills/craft/kiln")
    keeper.snap()
    home.wait(days=2)
    home.remove("skills/craft/kiln")
    files = {"scripts/fire.sh": "echo fast\n", "assets/glaze.gif": PICTURE[:99], "later.md": "New.\n"}
    home.skills.add("craft/kiln", kiln("Fire fast."), files)
    keeper.second = home.contents("skills/craft/kiln")
    keeper.snap()
    return keeper


def paste(done):
    subprocess.run(["sh", "-c", done.out.partition(":\n\n")[2]], check=True, timeout=60)


@pytest.mark.parametrize(
    "when", [("0",), ("V0",), ("--at", "2026-09-01"), ("--at", "2026-09-02T12:00"), ("--at", "1d")]
)
def test_a_skill_comes_back_with_its_bytes_and_modes_and_no_later_file(keeper, when):
    before = files_in(keeper.home.root), files_in(keeper.archive)
    done, written = keeper.restore("kiln", *when)
    assert (written, done.err) == (keeper.first, "")
    assert [name for name in written if os.access(keeper.restored / name, os.X_OK)] == ["scripts/fire.sh"]
    assert (files_in(keeper.home.root), files_in(keeper.archive)) == before


def test_a_deleted_skill_comes_back_as_it_last_was_even_after_pruning(keeper):
    keeper.home.remove("skills/craft")
    keeper.days(2)
    run("prune", keeper.archive, "--keep-daily", 1)
    assert keeper.restore("kiln")[1] == keeper.second
    assert keeper.restore("kiln", 0)[1] == keeper.first


def test_an_archive_is_enough_when_the_home_is_gone(keeper, tmp_path):
    shutil.rmtree(keeper.home.root)
    done = run("restore", "kiln", "--from", f"{keeper.archive}@2026-09-01", "-o", tmp_path / "back")
    assert (tmp_path / "back/assets/glaze.gif").read_bytes() == PICTURE
    assert "belongs at skills/craft/kiln" in done.out


def test_a_snapshot_file_and_a_ticket_hold_no_binary_and_restore_says_so(keeper, tmp_path):
    keeper.snap("-o", tmp_path / "snapshot.json")
    done = run("restore", "kiln", 0, "--from", tmp_path / "snapshot.json", "-o", tmp_path / "back", status=1)
    assert "assets/glaze.gif is lost" in done.err
    assert (tmp_path / "back/notes.md").read_bytes() == b"Cone six.\r\n"


def test_a_revision_takes_along_the_files_that_the_same_session_wrote(keeper):
    with keeper.home.session() as chat:
        chat.create_skill("glaze", skill_text("glaze", "Dip.\n"))
        keeper.home.wait(minutes=20)
        chat.write_skill_file("glaze", "references/mix.md", "Two parts.\n")
    keeper.home.wait(days=1)
    keeper.home.session().write_skill_file("glaze", "references/later.md", "Three parts.\n")
    keeper.home.session().patch_skill("glaze", "Dip.", "Spray.")
    assert sorted(keeper.restore("glaze", 0)[1]) == ["SKILL.md", "references/mix.md"]


@needs_a_shell
@pytest.mark.parametrize("name", ["back", 'it\'s $(here) `now` & "then"', "-rf", "恢复"])
def test_the_commands_work_as_pasted_and_keep_the_present_version(keeper, name):
    keeper.home.write("skills/craft/kiln/.env", f"KILN_PASSWORD={PASSWORD}\n")
    present = keeper.home.contents("skills/craft/kiln")
    done, written = keeper.restore("kiln", 0, into=name)
    assert ".env" not in written
    assert ".env may hold credentials" in done.err
    paste(done)
    assert keeper.home.contents("skills/craft/kiln") == keeper.first | {".env": present[".env"]}
    kept = keeper.restored.with_name(f"{name}.before") / "kiln"
    assert {path.relative_to(kept).as_posix(): data for path, data in files_in(kept).items()} == present


@needs_a_shell
@pytest.mark.parametrize("was_deleted", [False, True])
def test_what_was_put_back_is_restored_and_no_warning(keeper, was_deleted):
    if was_deleted:
        keeper.home.remove("skills/craft")
        keeper.snap()
    run("review", "--done", *keeper.command[1:], SOURCE_DATE_EPOCH=keeper.home.now)
    paste(keeper.restore("kiln", 0)[0])
    keeper.snap()
    files = {file.path.rpartition("/")[2]: file.revisions[-1].action for file in keeper.skill("kiln").files}
    assert files == dict.fromkeys(("SKILL.md", "fire.sh", "glaze.gif", "notes.md"), Action.RESTORED) | {
        "later.md": Action.DELETED
    }
    assert run("review", "--alert", *keeper.command[1:], SOURCE_DATE_EPOCH=keeper.home.now).out == ""


@needs_a_shell
@pytest.mark.parametrize(("name", "path"), [("soul", "SOUL.md"), ("sweep.sh", "scripts/sweep.sh")])
def test_a_single_file_is_put_back_in_its_own_encoding_and_mode(keeper, name, path):
    old = "Привет, это первая версия файла, и она написана по-русски.\r\n".encode("cp1251")
    keeper.home.write(path, old).chmod(0o755)
    keeper.snap()
    keeper.home.wait(days=2)
    keeper.home.write(path, "New.\n").chmod(0o644)
    done, written = keeper.restore(name, "--at", "1d")
    assert list(written.values()) == [old]
    paste(done)
    assert (keeper.home.root / path).read_bytes() == old
    assert os.access(keeper.home.root / path, os.X_OK)
    assert list(files_in(keeper.restored.with_name("back.before")).values()) == [b"New.\n"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "secret",
    [
        f"export KILN_PASSWORD={PASSWORD}",
        f"export KILN_PASSWORD={PASSWORD}\nexport KILN_PASSWORD={PASSWORD[::-1]}",
        f"KILN_PASSWORD={PASSWORD}\n\nType this:\n\n    {PASSWORD}\n\nThen go on.",
        f"Use this key:\n```\n{KEY}\n```",
    ],
    ids=["named", "two alike", "alone on its line", "private key"],
)
def test_a_masked_line_that_the_disk_still_has_is_taken_from_there(keeper, secret, line_end):
    texts = [kiln(f"{secret}\n{step}").replace("\n", line_end) for step in ("Wait.", "Hurry.")]
    for text in texts:
        keeper.home.write("skills/craft/kiln/SKILL.md", text)
        keeper.snap()
    done, written = keeper.restore("kiln", 2)
    assert written["SKILL.md"] == texts[0].encode()
    assert "SKILL.md had masked lines" in done.err
    assert PASSWORD not in done.out + done.err


@pytest.mark.parametrize("today", ["export KILN_PASSWORD=$FROM_THE_VAULT\nHurry.", "Hurry."])
def test_a_secret_that_the_disk_no_longer_has_stays_masked_and_is_named(keeper, today):
    for body in (f"export KILN_PASSWORD={PASSWORD}\nWait.", today):
        keeper.home.write("skills/craft/kiln/SKILL.md", kiln(body))
        keeper.snap()
    done, written = keeper.restore("kiln", 2, status=1)
    assert b"KILN_PASSWORD=[masked:" in written["SKILL.md"]
    assert "SKILL.md still has masked secrets" in done.err


def test_a_text_that_is_only_replayed_is_written_and_named(tmp_path):
    keeper = Keeper(tmp_path, ledger=False).furnish()
    keeper.patch("30s", "60s")
    keeper.home.wait(days=1)
    keeper.home.write(keeper.home.skills.path("deploy"), skill_text("deploy", "Something else.\n"))
    done, written = keeper.restore("deploy", 1, status=1)
    assert b"Wait 60s." in written["SKILL.md"]
    assert "SKILL.md is only replayed" in done.err


def test_bytes_that_are_not_text_do_not_pass_for_the_file(keeper):
    keeper.home.write("skills/craft/kiln/later.md", broken := "窑温要慢慢升高，不可着急。".encode() * 40 + b"\xff")
    done, written = keeper.restore("kiln", status=None)
    assert written["later.md"] == broken or (done.status == 1 and "later.md" in done.err)


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_file_too_large_to_keep_is_named(keeper, is_deleted):
    keeper.home.write("skills/craft/kiln/assets/film.bin", bytes(LARGEST_TEXT + 1))
    keeper.snap()
    if is_deleted:
        keeper.home.remove("skills/craft/kiln")
        keeper.days(2)
        assert run("diff", keeper.archive).out == ""
    done, written = keeper.restore("kiln", status=1)
    assert written == keeper.second
    assert "assets/film.bin was too large" in done.err


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("kiln", 7), 1, "it has V0 to #1"),
        (("kiln", "--at", "2026-13-01"), 2, "is not a date"),
        (("kiln", 0, "--at", "1d"), 2, "exclude each other"),
        (("kilm",), 1, "kiln"),
        (("kiln", "--forgotten"), 1, "needs a memory file"),
    ],
)
def test_what_cannot_be_restored_is_one_line_and_no_folder(keeper, tmp_path, arguments, status, message):
    assert message in error_of("restore", *arguments, *keeper.command[1:], "-o", tmp_path / "back", status=status)
    assert not (tmp_path / "back").exists()


def test_a_skill_is_not_restored_to_a_time_before_it_was_made(keeper, tmp_path):
    keeper.home.session().create_skill("glaze")
    arguments = "restore", "glaze", "--at", "2026-09-02", *keeper.command[1:], "-o", tmp_path / "back"
    assert "not known to have existed then" in error_of(*arguments, SOURCE_DATE_EPOCH=keeper.home.now)


def test_it_writes_neither_in_the_home_nor_over_anything(keeper, tmp_path):
    (tmp_path / "link").symlink_to(keeper.home.root / "skills")
    for source in (keeper.command[1:], ("--from", keeper.archive)):
        for inside in (keeper.home.root / "skills/new", tmp_path / "link/new"):
            assert "inside the Hermes home" in error_of("restore", "kiln", *source, "-o", inside)
        assert "never overwrites" in error_of("restore", "kiln", *source, "-o", keeper.archive)


@pytest.mark.parametrize("path", ["skills/craft/kiln/../../../../outside.md", "{folder}/outside.md"])
def test_a_snapshot_cannot_name_a_file_outside_the_output(keeper, tmp_path, path):
    keeper.snap("-o", file := tmp_path / "snapshot.json")
    file.write_text(file.read_text().replace("skills/craft/kiln/later.md", path.format(folder=tmp_path.as_posix())))
    assert "would lie outside" in error_of("restore", "kiln", "--from", file, "-o", tmp_path / "a/b/c/d/back")
    assert not list(tmp_path.rglob("outside.md"))


@pytest.mark.parametrize("forged", ["nothing", "home", "skill"])
def test_a_stored_snapshot_gets_commands_only_for_a_place_in_a_hermes_home(keeper, tmp_path, forged):
    (papers := tmp_path / "papers").mkdir()
    keeper.snap("-o", file := tmp_path / "snapshot.json")
    old = {"nothing": "no such text", "home": keeper.home.root.as_posix(), "skill": "skills/craft"}[forged]
    file.write_text(file.read_text().replace(old, papers.as_posix()))
    done = run("restore", "kiln", "--from", file, "-o", tmp_path / "back", status=1)
    assert ("To put this in place" in done.out) == (forged == "nothing")
