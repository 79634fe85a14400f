"""A repository is only read. What is secret in it stays out, and what is damaged costs only itself."""

import msgspec
import pytest

from caduceus_report.hermes import git_history
from caduceus_report.model import SourceKind, Why
from tests.lineage.reading import deploy, only_skill, profile_of, story, texts
from tests.lineage.repositories import commit, object_file

PATH = "skills/deploy/SKILL.md"
LINES = ("one", "two", "three", "four")


@pytest.fixture
def commits(home):
    ids = []
    for line in LINES:
        home.write(PATH, deploy(line))
        ids.append(commit(home))
    return ids


def lines_and_causes(home):
    profile = profile_of(home)
    [source] = [source for source in profile.sources if source.kind is SourceKind.GIT]
    lines = [text.split()[-1] for text in texts(profile.skills[0].main)]
    return lines, {problem.cause.code for problem in source.problems + source.warnings}


def test_nothing_in_the_repository_is_written_or_run(home, commits, tmp_path):
    ran = tmp_path / "ran"
    command = f"touch '{ran.as_posix()}'"
    home.append(".git/config", f'[core]\nfsmonitor = {command}\n[filter "x"]\nsmudge = {command}\nclean = {command}\n')
    home.write(".gitattributes", "* filter=x\n")
    home.skills.add("uncommitted")

    def stamps():
        return {path: path.stat().st_mtime_ns for path in (home.root / ".git").rglob("*")}

    before = stamps()
    assert lines_and_causes(home) == (list(LINES), set())
    assert stamps() == before
    assert not ran.exists()


@pytest.mark.parametrize("path", ["skills/deploy/.env", "skills/deploy/auth.json", "scripts/.env", "memories/.env"])
def test_a_committed_credential_file_stays_out(home, path):
    home.skills.add("deploy")
    home.write(path, "HIDDEN\n")
    commit(home)
    home.remove(path)
    commit(home)
    assert b"HIDDEN" not in msgspec.json.encode(profile_of(home))


def test_a_committed_link_is_not_followed(home, tmp_path):
    (tmp_path / "outside.md").write_text("HIDDEN\n")
    home.skills.add("deploy")
    (home.root / "skills/deploy/notes.md").symlink_to(tmp_path / "outside.md")
    commit(home)
    (home.root / "skills/deploy/notes.md").unlink()
    assert only_skill(home).supporting == []


def test_a_shallow_clone_gives_what_it_has_and_says_so(home, commits):
    object_file(home, commits[0]).unlink()
    home.write(".git/shallow", f"{commits[1]}\n")
    assert lines_and_causes(home) == (["two", "three", "four"], {Why.GIT_SHALLOW})


@pytest.mark.parametrize("damage", [None, b"", b"not an object"], ids=["missing", "empty", "garbled"])
@pytest.mark.parametrize(
    ("path", "left"),
    [
        (PATH, ["one", "three", "four"]),
        ("skills/deploy", ["one", "three", "four"]),
        ("skills", ["one", "three", "four"]),
        (None, ["three", "four"]),
    ],
    ids=["file", "folder", "top folder", "commit"],
)
def test_a_damaged_object_costs_only_what_it_led_to(home, commits, path, left, damage):
    file = object_file(home, commits[1], path)
    file.unlink()
    if damage is not None:
        file.write_bytes(damage)
    assert lines_and_causes(home) == (left, {Why.GIT_DAMAGED})


@pytest.mark.parametrize("file", ["HEAD", "config"])
def test_a_repository_that_cannot_be_opened_leaves_the_rest(home, commits, file):
    home.write(f".git/{file}", b"\0\xff[broken")
    assert lines_and_causes(home) == (["four"], {Why.GIT_DAMAGED})


def test_a_repository_that_does_not_hold_the_home_is_no_source(home, tmp_path):
    home.skills.add("deploy")
    (tmp_path / "notes.md").write_text("Other work.\n")
    commit(home, tmp_path, without=["home/"])
    profile = profile_of(home)
    assert SourceKind.GIT not in [source.kind for source in profile.sources]
    assert story(profile.skills[0].main) == ["first-seen observed"]


def test_past_the_limit_the_latest_versions_are_kept(home, commits, monkeypatch):
    monkeypatch.setattr(git_history, "MOST_KEPT", 2 * len(deploy("three")))
    lines, causes = lines_and_causes(home)
    assert (lines, len(causes)) == (["three", "four"], 1)


@pytest.mark.parametrize(
    "text", ["", "[]", '{"deploy": 3}', '{"deploy": {"patch_count": "x"', "[" * 5000, "\ufeff{}"], ids=len
)
def test_counters_that_were_committed_broken_cost_nothing_else(home, commits, text):
    for name in (".usage.json", ".curator_state", ".bundled_manifest"):
        home.write(f"skills/{name}", text)
    commit(home)
    home.remove("skills/.bundled_manifest")
    assert lines_and_causes(home) == (list(LINES), set())
