"""`--home` as a zip or tar."""

import io
import os
import shutil
import tarfile
import zipfile

import pytest

from caduceus_report.fs import unpack
from caduceus_report.model import Why
from examples.home_writer import skill_text
from tests.archive.keeping import error_of, opened
from tests.support.needs import need_data
from tests.support.running import run, snapshot_of

PASSWORD = "moss" + "Heron" + "-27-bucket"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "a/b/scratch").mkdir(parents=True)
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert not list(folder.iterdir())


def tar_of(path, files=(), links=(), hard_links=()):
    with tarfile.open(path, "w:gz") as packed:
        for kind, listed in ((tarfile.SYMTYPE, links), (tarfile.LNKTYPE, hard_links)):
            for name, target in dict(listed).items():
                info = tarfile.TarInfo(name)
                info.type, info.linkname = kind, str(target)
                packed.addfile(info)
        for name, data in {"home/SOUL.md": b"Be brief.\n", "home/.env": b"", **dict(files)}.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            packed.addfile(info, io.BytesIO(data))
    return path


def history(snapshot):
    [profile] = snapshot.profiles
    revisions = [(file.path, r.text, r.actor, r.executable) for file, *_ in profile.files() for r in file.revisions]
    return revisions, [session.id for session in profile.sessions]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
@pytest.mark.parametrize("depth", [0, 1, 2])
def test_a_packed_home_tells_what_its_folder_does_with_its_times_and_masks(keeper, tmp_path, kind, depth):
    home = keeper.home
    home.env(NAS_PASSWORD=PASSWORD)
    home.skills.add("笔记", skill_text("笔记", f"Log in with {PASSWORD} first.\n"), {"scripts/run.sh": "echo\n"})
    (home.root / "skills/笔记/scripts/run.sh").chmod(0o755)
    keeper.patch("30s", "90s")
    packed_from = shutil.copytree(home.root, tmp_path.joinpath("top", *["backups", ".hermes"][:depth]))
    file = shutil.make_archive(tmp_path / "packed", kind, tmp_path / "top")
    packed, plain = snapshot_of(file), snapshot_of(packed_from)
    assert history(packed) == history(plain)
    assert packed.profiles[0].soul.file.modified_at == pytest.approx(plain.profiles[0].soul.file.modified_at, abs=2)
    assert PASSWORD not in repr(packed)
    assert (packed.home, "scratch" in repr(packed).replace(str(tmp_path), "")) == (file, False)


def test_nothing_that_a_packed_home_names_is_looked_for_on_this_machine(keeper, tmp_path, monkeypatch):
    keeper.home.skills.add("local")
    (elsewhere := tmp_path / "elsewhere/stray").mkdir(parents=True)
    (elsewhere / "SKILL.md").write_text(skill_text("stray", "Of this machine.\n"))
    keeper.home.config(skills={"external_dirs": [str(elsewhere.parent)]})
    assert "Of this machine." in repr(snapshot_of(keeper.home.root))
    monkeypatch.setenv("HERMES_BUNDLED_SKILLS", str(keeper.home.root / "hermes-agent/skills"))
    shutil.copytree(keeper.home.root, tmp_path / "copy", ignore=shutil.ignore_patterns("hermes-agent"))
    packed = snapshot_of(shutil.make_archive(tmp_path / "backup", "zip", tmp_path / "copy"))
    assert ("Of this machine." in repr(packed), str(keeper.home.root / "hermes-agent") in repr(packed)) == (
        False,
        False,
    )


def test_a_zip_from_windows_is_read_with_its_backslashes(tmp_path):
    with zipfile.ZipFile(file := tmp_path / "home.zip", "w") as packed:
        packed.writestr("hermes\\SOUL.md", "Be brief.\r\n")
        packed.writestr("hermes\\skills\\own\\SKILL.md", skill_text("own"))
    assert run("show", "own", "--home", file).out == skill_text("own")


def test_no_member_lands_outside_and_no_link_leads_there(tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "mine.md").write_text("Of this machine.")
    files = {"../../up.md": b"x", f"{outside}/absolute.md": b"x", "home/door/through.md": b"x"}
    links = {
        "home/door": outside,
        "home/memories/USER.md": outside / "mine.md",
        "home/memories/MEMORY.md": "../SOUL.md",
    }
    file = tar_of(tmp_path / "home.tgz", files, links, {"home/skills/own/SKILL.md": outside / "mine.md"})
    done = run("snapshot", "--home", file, "-o", tmp_path / "snapshot.json")
    assert ("../../up.md" in done.err, "home/memories/USER.md" in done.err) == (True, True)
    assert [path.name for path in tmp_path.rglob("*.md")] == ["mine.md"]
    assert "Of this machine." not in (tmp_path / "snapshot.json").read_text()
    assert opened(tmp_path / "snapshot.json")[0].profiles[0].memories[0].file.last_text == "Be brief.\n"


@pytest.mark.parametrize(
    ("limit", "value", "message"), [("MOST_MEMBERS", 2, "over 2 members"), ("ALWAYS_ALLOWED", 0, "times its size")]
)
def test_a_package_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value, message):
    file = tar_of(tmp_path / "home.tgz", {"home/logs/agent.log": bytes(4_000_000)})
    monkeypatch.setattr(unpack, limit, value)
    assert message in error_of("log", "--home", file)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize("kept", [0, 0.5, 0.95])
def test_a_package_that_is_cut_short_is_named_in_one_line(keeper, tmp_path, kind, kept):
    file = shutil.make_archive(tmp_path / "packed", kind, keeper.home.root)
    os.truncate(file, int(os.stat(file).st_size * kept))  # noqa: PTH116
    assert f"{file} is damaged" in error_of("log", "--home", file)


def test_a_package_of_something_else_is_no_home(tmp_path):
    with zipfile.ZipFile(file := tmp_path / "photos.zip", "w") as packed:
        packed.writestr("holiday/beach.txt", "Sand.")
    assert "holds no Hermes home" in error_of("log", "--home", file)


@pytest.mark.parametrize(
    ("name", "left_out"),
    [
        ("hermes-0.22-backup.zip", Why.LEFT_OUT_OF_BACKUP),
        ("exports/hermes-0.22-profile.tar.gz", Why.LEFT_OUT_OF_EXPORT),
    ],
)
def test_what_hermes_leaves_out_of_its_own_packages_is_said_once(tmp_path, name, left_out):
    done = run("snapshot", "--home", need_data(f"homes/{name}"), "-o", tmp_path / "snapshot.json")
    assert len(done.err.splitlines()) <= 3
    assert left_out in [note.cause.code for s in opened(tmp_path / "snapshot.json")[0].sources for note in s.warnings]
