"""Finding and reading skill folders, whatever lies in them."""

import os

import msgspec
import pytest

from caduceus_report.hermes.skills import folders
from examples.home_writer import skill_text
from tests.lineage.reading import deploy, only_skill, problems, profile_of, story

SECRET = "plain words that no mask would catch"


def paths_of(home):
    return [skill.path for skill in profile_of(home).skills]


def holds_the_secret(home):
    return SECRET.encode() in msgspec.json.encode(profile_of(home))


def test_skills_lie_at_any_depth_and_inside_one_another(home):
    for path in "a", "a/inner", "a/references/example", "b/c/d", "node_modules/e":
        home.skills.add(path)
    assert paths_of(home) == ["skills/a", "skills/a/inner", "skills/b/c/d"]


def test_skills_in_an_external_folder_are_found(home, tmp_path):
    (tmp_path / "team/deploy").mkdir(parents=True)
    (tmp_path / "team/deploy/SKILL.md").write_text(deploy("one"))
    home.config(skills={"external_dirs": ["../team"]})
    skill = only_skill(home)
    assert (skill.origin, skill.path) == ("external", (tmp_path / "team/deploy").resolve().as_posix())


@pytest.mark.parametrize("description", ["Recall: fast tiers first", "2026-03-05"])
def test_loose_frontmatter_is_read_as_hermes_reads_it(home, description):
    home.skills.add("folder", f"---\nname: recall\ndescription: {description}\nupdated: 2026-03-05\n---\nBody.\n")
    skill = only_skill(home)
    assert (skill.name, skill.description) == ("recall", description)


def test_a_linked_skill_is_listed_as_linked_and_a_loop_ends(home, tmp_path):
    home.skills.add("ops/own")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/SKILL.md").write_text(skill_text("linked"))
    (home.root / "skills/linked").symlink_to(tmp_path / "elsewhere")
    (home.root / "skills/ops/back").symlink_to(home.root / "skills")
    linked, own = profile_of(home).skills
    assert (linked.linked_to, own.linked_to) == ((tmp_path / "elsewhere").resolve().as_posix(), "")


def test_litter_leaves_a_skill_untouched_and_a_venv_is_not_walked(home, monkeypatch):
    home.skills.ship("deploy")
    home.remove("hermes-agent")
    for litter in "__pycache__/go.cpython-311.pyc", ".DS_Store", "venv/lib/x/SKILL.md":
        home.write(f"skills/deploy/{litter}", b"\0\1")
    walked, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: walked.append(str(path)) or scandir(path))
    skill = only_skill(home)
    assert (skill.status, skill.shipped.intact, skill.supporting) == ("untouched", True, [])
    assert str(home.root / "skills/deploy") in walked
    assert str(home.root / "skills/deploy/venv") not in walked


def test_a_folder_with_too_many_files_is_read_in_part_and_nothing_is_called_deleted(home, monkeypatch):
    home.skills.add("deploy", files={f"references/{n}.md": "A\n" for n in range(5)})
    home.skills.back_up()
    monkeypatch.setattr(folders, "MOST_FILES", 3)
    profile = profile_of(home)
    assert [file.presence for file in profile.skills[0].supporting] == ["present"] * 2 + ["unreadable"] * 3
    assert not any(file.changes for file in profile.skills[0].files)
    assert "only its first 3 files" in problems(profile)[0]


def test_a_skill_that_cannot_be_read_is_not_called_deleted(home):
    home.skills.ship("deploy")
    home.remove("skills/deploy/SKILL.md")
    (home.root / "skills/deploy/SKILL.md").symlink_to("nowhere")
    profile = profile_of(home)
    assert (profile.skills[0].main.presence, story(profile.skills[0].main)) == ("unreadable", ["shipped observed"])
    assert problems(profile) == ["it is a link to something that does not exist"]


def test_a_binary_file_is_listed_without_its_content(home):
    home.skills.add("deploy", files={"assets/logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"})
    [file] = only_skill(home).supporting
    [revision] = file.revisions
    assert (file.presence, file.size, revision.text, revision.binary.size) == ("binary", 16, None, 16)


@pytest.mark.parametrize("name", [".env", "scripts/auth.json", "assets/server.pem", ".ssh/config", "notes.txt"])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_credential_file_enters_by_no_route(ledgered, name, is_deleted):
    ledgered.skills.ship("deploy", files={name: SECRET})
    ledgered.skills.back_up()
    chat = ledgered.session()
    chat.view_skill("deploy", name)
    chat.read_file(f"skills/deploy/{name}")
    chat.write_skill_file("deploy", name, f"{SECRET} again")
    chat.stage("skill_manage", {"action": "write_file", "name": "deploy", "file_path": name, "file_content": SECRET})
    if is_deleted:
        ledgered.skills.archive("deploy")
    assert holds_the_secret(ledgered) == (name == "notes.txt")


@pytest.mark.parametrize("name", ["SKILL.md", "references/notes.md"])
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_to_a_credential_file_is_not_followed(ledgered, link, name):
    ledgered.skills.add("deploy", files={"references/notes.md": ""})
    ledgered.remove(f"skills/deploy/{name}")
    link(ledgered.write("auth.json", SECRET), ledgered.root / "skills/deploy" / name)
    # Both follow the link, and so hold a copy under its harmless name.
    ledgered.session().review().write_skill_file("deploy", "scripts/go.sh", "true\n")
    ledgered.skills.back_up()
    assert not holds_the_secret(ledgered)


def view_of(chat, name, path, folder):
    result = {"success": True, "name": name, "content": skill_text(name), "path": path, "skill_dir": folder}
    chat.call("skill_view", {"name": name}, result)


def test_an_external_folder_that_is_not_on_this_machine_is_not_a_deletion(home, tmp_path):
    team = (tmp_path / "team/skills").resolve().as_posix()
    home.config(skills={"external_dirs": [team]})
    view_of(home.session(), "deploy", "deploy/SKILL.md", f"{team}/deploy")
    profile = profile_of(home)
    [skill] = profile.skills
    assert (skill.path, skill.origin, skill.is_gone) == (f"{team}/deploy", "external", False)
    assert (skill.main.presence, profile.known_as) == ("unreadable", [])


@pytest.mark.parametrize("place", [".hermes/skills", ".agents/skills"])
def test_a_skill_of_a_trusted_project_is_external(home, tmp_path, place):
    folder = (tmp_path / "project" / place / "deploy").resolve()
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text(skill_text("deploy"))
    home.config(skills={"trusted_project_dirs": [str(tmp_path / "project")]})
    view_of(home.session(), "deploy", "deploy/SKILL.md", folder.as_posix())
    skill = only_skill(home)
    assert (skill.path, skill.origin, skill.is_gone, len(skill.uses)) == (folder.as_posix(), "external", False, 1)


def test_a_view_of_a_flat_file_does_not_make_a_deleted_skill(home):
    home.write("skills/notes.md", skill_text("notes"))
    view_of(home.session(), "notes", "notes.md", None)
    assert profile_of(home).skills == []
