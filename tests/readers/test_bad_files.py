"""One bad file costs only itself, and is named."""

import errno
import os
import random
from pathlib import Path

import pytest

from caduceus_report.hermes import kanban
from caduceus_report.model import Presence, SourceState
from tests.readers.homes import build, read
from tests.support.running import run

GARBAGE = b"\0\x01\xff" + random.Random(0).randbytes(3000)
PARSED = (
    *("state.db", "kanban.db", "cron/executions.db", "config.yaml", ".env", "SOUL.md", "memories/MEMORY.md"),
    *("cron/jobs.json", "sessions/session_old.json", "shell-hooks-allowlist.json", "kanban/boards/default/board.json"),
    *("plugins/desk/plugin.yaml", "hooks/greeter/HOOK.yaml", "skills/devops/deploy/SKILL.md", "skills/.usage.json"),
    *("skills/.hub/lock.json", "skills/.curator_ledger.jsonl"),
)
WAYS_OF_SPOILING = {
    "garbage": lambda path: path.write_bytes(GARBAGE),
    "folder": Path.mkdir,
    "pipe": lambda path: os.mkfifo(path) if hasattr(os, "mkfifo") else pytest.skip("needs named pipes"),
    "dangling link": lambda path: path.symlink_to("nowhere"),
    "looping link": lambda path: path.symlink_to(path.name),
}


def spoil(path, way):
    path.unlink()
    WAYS_OF_SPOILING[way](path)


def test_garbage_in_place_of_any_one_file_troubles_at_most_its_own_source(furnished):
    counts = {source.kind: source.count for source in read(furnished).profile.sources}
    for path in sorted(filter(Path.is_file, furnished.root.rglob("*"))):
        content, name = path.read_bytes(), path.relative_to(furnished.root).as_posix()
        spoil(path, "garbage")
        seen = read(furnished)
        assert sum(source.is_faulty or source.count < counts[source.kind] for source in seen.profile.sources) <= 1, name
        assert name not in PARSED or any(path.name in message for message in seen.problems + seen.warnings), name
        path.write_bytes(content)


@pytest.mark.parametrize("way", WAYS_OF_SPOILING)
def test_a_home_whose_every_file_is_bad_still_gives_a_report_that_names_them(furnished, way):
    for path in list(filter(Path.is_file, furnished.root.rglob("*"))):
        spoil(path, way)
    report = build(furnished)
    names = [path.rpartition("/")[2] for path in PARSED]
    assert [name for name in names if name not in report.err or not report.shows(name, "sources.html")] == []


@pytest.mark.parametrize("folder", ["profiles", "sessions", "memories", "skills", "plugins", "hooks", "cron", "kanban"])
def test_a_file_in_place_of_a_folder_is_named(furnished, folder):
    furnished.remove(folder)
    furnished.write(folder, "Not a folder.")
    assert any(problem.startswith(folder) for problem in read(furnished).problems)


@pytest.fixture
def deny(monkeypatch):
    """File modes do not hold root back, so the system's refusal is acted out: for a path and all below it."""

    def refusing(call, path, includes_itself):
        def refuse(name=".", *arguments, **options):
            asked = Path(os.fsdecode(name)) if not isinstance(name, int) else Path()
            if path in asked.parents or (includes_itself and asked == path):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(name))
            return call(name, *arguments, **options)

        return refuse

    def deny_access(path):
        for name in ("open", "listdir", "scandir", "stat", "lstat"):
            monkeypatch.setattr(os, name, refusing(getattr(os, name), path, includes_itself="stat" not in name))

    return deny_access


def test_memory_of_another_user_is_permission_denied_and_not_empty(furnished, deny):
    deny(furnished.root / "memories/MEMORY.md")
    memory = read(furnished).profile.memories[0]
    assert (memory.file.presence, memory.used) == (Presence.UNREADABLE, None)
    report = build(furnished)
    assert "MEMORY.md: Permission denied" in report.err
    assert report.shows("Permission denied", "memory.html")


def test_a_profile_of_another_user_is_unreadable_and_not_empty(home, deny):
    home.profile("other").session().user("Hello.")
    deny(home.root / "profiles/other")
    states = {source.path: source.state for source in read(home).snapshot.profile("other").sources}
    assert {states[path] for path in ("state.db", "config.yaml", "memories/", "cron/jobs.json")} == {
        SourceState.UNREADABLE
    }


def test_a_profile_of_another_user_is_named_once(home, deny):
    home.profile("other").session().user("Hello.")
    deny(home.root / "profiles/other")
    [problem] = read(home).problems
    assert problem.startswith("other: ")
    assert problem.endswith("profiles/other: Permission denied")


def test_only_strict_makes_a_bad_file_fail_the_command(furnished, tmp_path):
    furnished.write("cron/jobs.json", "{")
    command = ("snapshot", "--home", furnished.root, "-o", tmp_path / "snapshot.json")
    assert "warning: cron/jobs.json: it is not valid JSON" in run(*command).err
    assert "--strict" in run(*command, "--strict", status=1).err


def test_a_bug_of_ours_does_not_pass_for_bad_data(furnished, monkeypatch):
    monkeypatch.setattr(kanban, "_run", lambda row: row.fields["no such column"])
    with pytest.raises(KeyError, match="no such column"):
        read(furnished)
