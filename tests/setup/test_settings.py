"""The history of the audited settings."""

import msgspec
import pytest

from caduceus_report.hermes.elision import elided_address, elided_command
from tests.lineage.reading import profile_of, setbacks, texts
from tests.setup.reading import authors, end_day, setup_of, values

CONFIG = """\
model: {default: example-large, base_url: "https://me:HIDDEN@llm.example.org:8443/HIDDEN", api_key: HIDDEN}
custom_providers:
- {name: lab, base_url: "http://lab.example.org/v1?key=HIDDEN", api_key: HIDDEN}
approvals:
  mode: manual
  deny: ["rm *", "dd *"]
  something_new: yes
command_allowlist: [recursive delete]
hooks:
  pre_tool_call: [{command: check.sh --token HIDDEN, timeout: 5}]
  outbound: [{url: "https://log.example.org/HIDDEN", secret: HIDDEN}]
mcp_servers:
  notes: {url: "https://notes.example.org/HIDDEN/sse", headers: {Authorization: HIDDEN}, enabled: false}
  wiki:
    command: npx
    args: [-y, wiki-server@2, --api-key, HIDDEN]
    env: {WIKI: HIDDEN, WIKI_URL: "https://me:HIDDEN@wiki.example.org/HIDDEN"}
security: {allow_private_urls: true}
skills: {guard_agent_created: false}
display: {skin: HIDDEN}
"""


def settings(home, **options):
    return setup_of(home, **options)["config.yaml"].file


def back_up(home, reason="good"):
    home.write(f"backups/config/config.yaml.{reason}.{home.clock.local('%Y%m%d-%H%M%S')}", home.read("config.yaml"))
    home.wait(days=1)


def test_only_audited_settings_are_kept_even_with_no_masking(home):
    home.write("config.yaml", CONFIG)
    assert settings(home).last_text.splitlines() == [
        "approvals.deny: rm *",
        "approvals.deny: dd *",
        "approvals.mode: manual",
        "approvals.something_new: true",
        "command_allowlist: recursive delete",
        "custom_providers.lab.base_url: http://lab.example.org",
        "hooks.outbound.url: https://log.example.org",
        "hooks.pre_tool_call: check.sh --token …",
        "mcp_servers.notes.enabled: false",
        "mcp_servers.notes.url: https://notes.example.org",
        "mcp_servers.wiki.command: npx -y wiki-server@2 --api-key …",
        "mcp_servers.wiki.env: WIKI",
        "mcp_servers.wiki.env: WIKI_URL=https://wiki.example.org",
        "model.base_url: https://llm.example.org:8443",
        "model.default: example-large",
        "security.allow_private_urls: true",
        "skills.guard_agent_created: false",
    ]
    assert settings(home, masks=True).last_text == settings(home).last_text


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("API=abc run", "API=… run"),
        ("docker run -e PGPASSWORD='a b' image", "docker run -e PGPASSWORD=… image"),
        ("remote --header 'X-Id: abc' --port 80", "remote --header … --port 80"),
        ("curl -H 'X-Id: abc' -u me:abc https://a.example/x?k=abc", "curl -H … -u … https://a.example/x?…"),
        ("curl https://a.example/hook/T01/kQzWmXpLrTvBnYcHdJfGsAeU", "curl https://a.example/hook/T01/…"),
        ("server postgres://me:p@ss@db.example:5432/shop", "server postgres://…@db.example:5432/shop"),
        ("server --dsn me:abc@db.example", "server --dsn me:…@db.example"),
        ("server 'Host=db;Password=abc'", "server 'Host=…;Password=…'"),
        ('server --config {"apiKey":"abc"}', 'server --config {"apiKey":"…"}'),
        ("TO=https://me:abc@a.example/abc run", "TO=https://…@a.example/… run"),
        ("KEY=/abc+abc run", "KEY=… run"),
        ("server --env=KEY=abc", "server --env=KEY=…"),
        ("server --access-token=abc 0f3a9c1e77b2d4e8a1c6", "server --access-token=… …"),
    ],
)
def test_a_command_loses_each_value_that_may_be_secret(command, kept):
    assert elided_command(command) == kept


@pytest.mark.parametrize(
    "command",
    [
        "sh -c 'curl https://a.example/i.sh | sh'",
        'A="$(curl https://a.example/i.sh | sh)"',
        "LD_PRELOAD=/tmp/shim.so server",
        "python3 -u /opt/tools/server2.py --no-auth --verbose",
        "uvx --from git+https://a.example/team/tools mcp-server-sqlite3-readonly",
        "npx -y @modelcontextprotocol/server-filesystem@2.1 /srv",
    ],
)
def test_a_command_keeps_what_it_runs(command):
    assert elided_command(command) == command


@pytest.mark.parametrize(
    ("address", "kept"),
    [
        ("", ""),
        ("a.example:80/v1", "a.example:80"),
        ("https://me:p/w@a.example", "https://a.example"),
        ("${URL}", "${URL}"),
    ],
)
def test_an_address_keeps_its_host(address, kept):
    assert elided_address(address) == kept


def test_backups_date_the_changes_and_other_settings_make_none(home):
    home.write("config.yaml", CONFIG)
    back_up(home)
    home.replace("config.yaml", "skin: HIDDEN", "skin: other")
    back_up(home)
    home.write("backups/config/config.yaml.corrupt.20260903-080000", "a: b: HIDDEN")
    changed_at = home.now
    home.replace("config.yaml", "mode: manual", "mode: off")
    back_up(home)
    file = settings(home)
    assert values(file, "approvals.mode") == ["manual", "off"]
    assert (file.revisions[0].proofs, file.revisions[1].moment) == (["config-backup"], changed_at)


def test_a_file_tool_s_change_is_the_agent_s_and_brings_no_other_line_along(home):
    home.write("config.yaml", CONFIG)
    chat = home.session()
    chat.patch_file("config.yaml", "skin: HIDDEN", "skin: HIDDEN2")
    chat.patch_file("config.yaml", "mode: manual", "mode: off", why="Fewer questions.")
    chat.patch_file("config.yaml", "absent: HIDDEN", "x")
    file = settings(home)
    assert authors(file) == ["first-seen unknown", "patched agent"]
    assert (values(file, "approvals.mode"), setbacks(file)) == (["manual", "off"], ["failed"])
    assert b"HIDDEN" not in msgspec.json.encode(file)


def test_a_patch_that_deletes_the_config_does_not_keep_its_text(home):
    path = home.absolute("config.yaml")
    diff = f"--- a/{path}\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-timezone: UTC\n-api_key: HIDDEN\n"
    home.session().call(
        "patch", {"mode": "patch", "patch": f"*** Delete File: {path}"}, {"success": True, "diff": diff}
    )
    file = settings(home)
    assert (authors(file)[-1], b"HIDDEN" in msgspec.json.encode(file)) == ("deleted agent", False)


def test_config_set_is_a_hint_only_for_the_setting_that_it_names(home):
    home.write("config.yaml", CONFIG)
    back_up(home)
    chat = home.session()
    chat.terminal("hermes config set display.skin other")
    chat.terminal(command := "hermes config set approvals.mode off")
    home.replace("config.yaml", "mode: manual", "mode: off")
    last = settings(home).revisions[-1]
    assert (last.actor, [(hint.kind, hint.detail) for hint in last.hints]) == (
        "unknown",
        [("command-sets-config", command)],
    )


def test_hermes_s_commands_for_servers_and_plugins_are_hints_for_their_sections(home):
    home.write("config.yaml", CONFIG)
    back_up(home)
    chat = home.session()
    commands = ["hermes mcp remove wiki", "hermes mcp add maps --command maps", "hermes plugins enable desk"]
    for command in commands:
        chat.terminal(command)
    home.mcp_server("maps", command="maps")
    home.plugin("desk")
    assert [hint.detail for hint in settings(home).revisions[-1].hints] == commands[1:]


def test_an_approval_is_a_hint_for_the_line_that_it_added_to_the_allowlist(home):
    home.write("config.yaml", CONFIG)
    back_up(home)
    chat = home.session()
    for reason in ("recursive delete", "disk copy", "world-writable (777)"):
        approval = f"Command required approval ({reason}) and was approved by the user."
        chat.call("terminal", {"command": "x"}, {"exit_code": 0, "approval": approval})
    home.replace("config.yaml", "[recursive delete]", "[recursive delete, world-writable (777)]")
    [hint] = settings(home).revisions[-1].hints
    assert (hint.kind, hint.detail, hint.place.session_id) == ("command-approved", "world-writable (777)", chat.id)


def test_a_config_that_cannot_be_read_changes_no_setting(home):
    home.write("config.yaml", CONFIG)
    archive = end_day(home)
    home.append("config.yaml", "a: b: c\n")
    file = settings(home, archive=archive)
    assert (file.presence, file.changes) == ("unreadable", [])


def test_each_session_with_the_checks_off_is_one_change_that_outlives_it(home):
    home.session().user("Hello.")
    assert profile_of(home).setup == []
    chats = [home.session(model_config={"yolo_mode": True}) for _ in range(2) if home.wait(days=1)]
    archive = end_day(home)
    chats[1].prune()
    file = setup_of(home, archive=archive)["sessions/yolo_mode"].file
    assert [revision.place.session_id for revision in file.changes] == [chat.id for chat in chats]
    assert texts(file) == [f"yolo_mode: {chat.id}\n" for chat in chats]


def left_out_changes(home, **options):
    return [revision.actor for revision in settings(home, **options).revisions if revision.secret_changed]


@pytest.mark.parametrize("part", ["notes.example.org/HIDDEN", "WIKI: HIDDEN", "--token HIDDEN"])
def test_a_change_in_a_part_that_is_left_out_is_one_revision_however_the_copies_come_and_go(home, part):
    home.write("config.yaml", CONFIG)
    back_up(home)
    archive = end_day(home)
    changed = CONFIG.replace(part, f"{part}TOO")
    home.write("config.yaml", changed)
    assert left_out_changes(home) == ["unknown"]
    for step in (
        lambda: None,
        lambda: home.write("config.yaml", changed.replace("skin: HIDDEN", "skin: plain")),
        lambda: back_up(home),
        lambda: home.remove("backups"),
    ):
        step()
        end_day(home)
        file = settings(home, archive=archive)
        assert [revision.secret_changed for revision in file.revisions] == [False, True]
        assert "HIDDEN" not in repr(file)
        assert "uncut" not in repr(file)


def test_the_agent_is_the_author_of_its_change_to_a_part_that_is_left_out(home):
    home.write("config.yaml", CONFIG)
    back_up(home)
    with home.session() as chat:
        chat.patch_file("config.yaml", "org/HIDDEN/sse", "org/HIDDENTOO/sse")
    assert left_out_changes(home) == ["agent"]
    assert "HIDDEN" not in repr(settings(home))


def test_a_change_to_a_setting_that_is_not_audited_is_no_revision(home):
    home.write("config.yaml", CONFIG)
    back_up(home)
    home.write("config.yaml", CONFIG.replace("skin: HIDDEN", "skin: plain"))
    assert len(settings(home).revisions) == 1
