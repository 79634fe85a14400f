"""The histories of scripts, plugins and hooks."""

import shutil
from pathlib import Path

import pytest

from caduceus_report.hermes.setup import code
from tests import frozen
from tests.lineage.reading import problems, profile_of, texts
from tests.setup.reading import authors, end_day, setup_of

SCRIPT = "scripts/tides.sh"


def test_code_and_manifests_are_tracked_and_data_is_not(home):
    home.plugin("desk")
    home.write("plugins/desk/plugin.yaml", "name: help-desk\n")
    home.gateway_hook("greeter", ["session:start"])
    home.job("Odd", script="odd.job")
    for path in (SCRIPT, "scripts/lib/run", "scripts/odd.job", "scripts/state.json", "scripts/run.log"):
        home.write(path, "x\n")
    for path in ("config.yaml", ".env", "README.md", "node_modules/a/index.js", ".claude-plugin/plugin.json"):
        home.write(f"plugins/desk/{path}", "x\n")
    found = {
        path: (part.kind, part.owner) for path, part in setup_of(home).items() if part.kind in code._KINDS.values()
    }
    assert found == {
        **dict.fromkeys([SCRIPT, "scripts/lib/run", "scripts/odd.job"], ("script", "")),
        **dict.fromkeys(["plugins/desk/plugin.yaml", "plugins/desk/__init__.py"], ("plugin", "help-desk")),
        **dict.fromkeys(["hooks/greeter/HOOK.yaml", "hooks/greeter/handler.py"], ("hook", "greeter")),
    }


def test_the_agent_s_edits_to_a_script_have_their_reasons(home):
    chat = home.session()
    chat.write_file(SCRIPT, "echo high\n")
    chat.patch_file(SCRIPT, "high", "low", why="It is ebbing.")
    file = setup_of(home)[SCRIPT].file
    assert (authors(file), texts(file)) == (["created agent", "patched agent"], ["echo high\n", "echo low\n"])
    assert file.revisions[-1].rationale.text == "It is ebbing."


def test_a_script_of_some_project_is_not_the_home_s(home):
    home.session().call("write_file", {"path": "/srv/shop/scripts/a.sh", "content": "x"}, {"bytes_written": 1})
    assert setup_of(home) == {}


def test_a_command_that_names_a_script_is_a_hint_unless_it_was_denied(home):
    chat = home.session()
    chat.write_file(SCRIPT, "echo high\n")
    home.wait(hours=2)
    chat.call(
        "terminal",
        {"command": f"rm {home.absolute(SCRIPT)}"},
        {"status": "blocked", "exit_code": -1, "error": "BLOCKED"},
    )
    chat.terminal(command := f"echo date >> {home.absolute(SCRIPT)}", writes={SCRIPT: "echo high\ndate\n"})
    last = setup_of(home)[SCRIPT].file.revisions[-1]
    assert (last.action, [hint.detail for hint in last.hints]) == ("unexplained", [command])


@pytest.mark.parametrize(
    ("command", "is_hint"),
    [
        ("cd ~/.hermes/plugins/desk && sed -i s/a/b/ __init__.py", True),
        ("cd ~/.hermes; cd plugins/desk; echo 'print()' >> __init__.py", True),
        ("git -C ~/.hermes/plugins/desk pull", True),
        ("hermes plugins update desk", True),
        ("hermes plugins install --force https://git.example.org/team/desk.git", True),
        ("hermes plugins update other", False),
        ("ls ~/.hermes/plugins/desk", False),
        ("cd /srv/shop && sed -i s/a/b/ plugins/desk/__init__.py", False),
    ],
)
def test_a_command_can_reach_a_file_through_its_folder(home, command, is_hint):
    home.plugin("desk")
    archive = end_day(home)
    home.session().terminal(command, writes={"plugins/desk/__init__.py": "print()\n"})
    [change] = setup_of(home, archive=archive)["plugins/desk/__init__.py"].file.changes
    assert (change.actor, {hint.detail for hint in change.hints}) == ("unknown", {command} if is_hint else set())


def test_code_that_a_hook_or_a_server_runs_is_tracked_anywhere_in_the_home(home):
    home.shell_hook("pre_tool_call", "sh ~/.hermes/guard.sh --rules=~/.hermes/rules.json")
    home.mcp_server("maps", command="python3", args=[home.absolute("mcp/maps.py"), "/srv/other.py"])
    for path in ("agent-hooks/format", "guard.sh", "rules.json", "mcp/maps.py", "mcp/unused.py"):
        home.write(path, "date\n")
    archive = end_day(home)
    home.session().patch_file("mcp/maps.py", "date", "time")
    setup = setup_of(home, archive=archive)
    assert {path: part.kind for path, part in setup.items()} == {
        "config.yaml": "settings",
        "agent-hooks/format": "hook",
        "guard.sh": "hook",
        "mcp/maps.py": "script",
    }
    assert authors(setup["mcp/maps.py"].file) == ["first-seen unknown", "patched agent"]


def test_an_archive_shows_what_was_changed_added_and_removed(home):
    home.plugin("desk")
    home.write(SCRIPT, "echo high\n")
    archive = end_day(home)
    home.append(SCRIPT, "date\n")
    home.write("scripts/new.py", "print()\n")
    home.remove("plugins/desk")
    setup = setup_of(home, archive=archive)
    assert texts(setup[SCRIPT].file) == ["echo high\n", "echo high\ndate\n"]
    assert len(setup["scripts/new.py"].file.changes) == 1
    gone = setup["plugins/desk/__init__.py"]
    assert (gone.owner, authors(gone.file)) == ("desk", ["first-seen unknown", "deleted unknown"])


def test_a_binary_has_a_digest_and_a_script_its_executable_bit(home):
    home.write("plugins/desk/fast.so", b"\x7fELF\x02\x01\0\0\0\0")
    home.write(SCRIPT, "date\n").chmod(0o755)
    setup = setup_of(home)
    assert setup["plugins/desk/fast.so"].file.revisions[-1].binary.size == 10
    assert setup[SCRIPT].file.revisions[-1].executable


def test_a_linked_plugin_is_followed_and_a_loop_is_not(home, tmp_path):
    home.plugin("desk")
    (home.root / "plugins/desk").rename(tmp_path / "desk")
    (home.root / "plugins/desk").symlink_to(tmp_path / "desk")
    (home.root / "plugins/loop").symlink_to(home.root)
    (tmp_path / "desk/again").symlink_to(tmp_path / "desk")
    assert sorted(setup_of(home)) == ["config.yaml", "plugins/desk/__init__.py", "plugins/desk/plugin.yaml"]


def test_a_command_that_names_a_folder_makes_no_file_of_it(home):
    home.write("scripts/lib/a.sh", "date\n")
    home.session().terminal(f"ls {home.absolute('scripts/lib')} {home.absolute('scripts/*')}")
    profile = profile_of(home)
    assert ([part.file.path for part in profile.setup], problems(profile)) == (["scripts/lib/a.sh"], [])


@pytest.mark.parametrize(("target", "presence"), [("diary.txt", "withheld"), ("tides.sh", "present")])
def test_a_link_out_of_the_folder_is_read_only_under_its_own_name(home, tmp_path, target, presence):
    (tmp_path / target).write_text("date\n")
    home.prepare(SCRIPT).symlink_to(tmp_path / target)
    assert setup_of(home)[SCRIPT].file.presence == presence


def test_a_script_that_links_to_credentials_is_not_opened(home):
    home.env(DESK_TOKEN="invented-value")
    home.prepare(SCRIPT).symlink_to(home.root / ".env")
    file = setup_of(home)[SCRIPT].file
    assert (file.presence, file.revisions) == ("withheld", [])


def test_past_the_limit_no_known_file_is_called_deleted(home, monkeypatch):
    for name in "abc":
        home.write(f"scripts/{name}.sh", "date\n")
    archive = end_day(home)
    monkeypatch.setattr(code, "MOST_FILES", 1)
    profile = profile_of(home, archive=archive)
    assert [part.file.changes for part in profile.setup] == [[]] * 3
    assert len(problems(profile)) == 1


def test_an_archive_of_format_1_never_looked_at_the_setup_so_none_of_it_is_new(home, tmp_path):
    archive = shutil.copytree(Path(frozen.__file__).with_name("format-1") / "archive", tmp_path / "archive")
    home.write(SCRIPT, "date\n")
    home.plugin("desk")
    home.wait(days=30)
    setup = setup_of(home, archive=archive, home_moved=True)
    assert [part.file.changes for part in setup.values()] == [[]] * 4
