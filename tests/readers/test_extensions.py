"""Plugins, hooks and MCP servers."""

import pytest

from caduceus_report.hermes.plugin_code import registered
from tests.readers.homes import read


def test_a_plugin_has_what_it_declares_and_what_its_code_registers(home):
    home.plugin("desk", ["open_ticket"], ["pre_tool_call"])
    home.write("plugins/desk/plugin.yaml", "name: desk\nversion: 1.10\nprovides_tools: [close]\nhooks: on_session_end")
    home.write("plugins/desk/README.md", "Tickets.")
    [plugin] = read(home).profile.plugins
    assert (plugin.version, plugin.readme) == ("1.10", "Tickets.")
    assert (plugin.tools, plugin.hooks) == (["close", "open_ticket"], ["on_session_end", "pre_tool_call"])


@pytest.mark.parametrize(
    "code",
    [
        "ctx.register_tool('a')\nctx.register_tool(name='b')",
        "NAMES = ['a', 'b']\nfor name in NAMES:\n    ctx.register_tool(name)",
        "for name, schema in (('a', {}), ('b', {})):\n    ctx.register_tool(name, schema)",
        "def register(ctx):\n    for n, f in TOOLS.items():\n        ctx.register_tool(n, f)\nTOOLS = {'a': f, 'b': g}",
        "ctx.register_tool('a')\nctx.register_tool(compute())\nB = 'b'\nctx.register_tool(B)",
    ],
)
def test_tool_names_are_found_in_code_without_running_it(code):
    assert registered(code)["register_tool"] == ["a", "b"]


@pytest.mark.parametrize(
    ("folder", "kind", "config", "enabled"),
    [
        ("plugins", "standalone", {}, False),
        ("plugins", "standalone", {"plugins": {"enabled": ["desk"]}}, True),
        ("plugins", "standalone", {"plugins": {"enabled": ["desk"], "disabled": ["desk"]}}, False),
        ("plugins", "exclusive", {"plugins": {"enabled": ["desk"]}}, False),
        ("plugins", "exclusive", {"memory": {"provider": "desk"}}, True),
        ("plugins", "model-provider", {}, True),
        ("plugins", "backend", {}, False),
        ("hermes-agent/plugins", "backend", {}, True),
    ],
)
def test_a_plugin_is_on_by_hermess_rules(home, folder, kind, config, enabled):
    home.write(f"{folder}/desk/plugin.yaml", f"kind: {kind}")
    home.config(**config)
    assert [plugin.enabled for plugin in read(home).profile.plugins] == [enabled]


def test_plugins_are_found_in_categories_and_outside_the_home(home):
    home.write("hermes-agent/plugins/desk/plugin.yaml", "name: desk")
    home.write("plugins/desk/plugin.yml", "name: desk")
    home.write_json("plugins/web/search/plugin.json", {"name": "finder"})
    home.write("plugins/too/deep/down/plugin.yaml", "name: unseen")
    home.config(plugins={"enabled": ["from-pip"]})
    found = {plugin.key: plugin.origin for plugin in read(home).profile.plugins}
    assert found == {"desk": "user", "from-pip": "elsewhere", "web/search": "user"}


def test_a_plugins_keys_are_looked_up_in_env(home):
    home.plugin("desk", requires_env=["DESK_TOKEN", {"name": "DESK_URL"}], optional_env=["DESK_THEME"])
    home.write("plugins/desk/.env.template", "# Required\nDESK_TEAM=\n# Optional\nDESK_LIMIT=5\n")
    home.env(DESK_TOKEN="invented", DESK_URL='""')
    [plugin] = read(home).profile.plugins
    assert [key.name for key in plugin.env if key.configured] == ["DESK_TOKEN"]
    assert plugin.missing_keys == ["DESK_URL", "DESK_TEAM"]


def test_what_unreadable_settings_would_decide_stays_unknown(home):
    home.plugin("desk", requires_env=["DESK_TOKEN"])
    home.write("config.yaml", "[")
    (home.root / ".env").mkdir()
    [plugin] = read(home).profile.plugins
    assert (plugin.enabled, plugin.env[0].configured) == (None, None)


def test_every_published_manifest_is_read(home, public_files):
    manifests = sorted(public_files.rglob("plugin.yaml"))
    for number, manifest in enumerate(manifests):
        home.write(f"plugins/published/{number}/plugin.yaml", manifest.read_bytes())
    seen = read(home)
    assert sum(bool(plugin.description) for plugin in seen.profile.plugins) == len(manifests) > 0
    assert seen.problems + seen.warnings == []


def test_hooks_say_whether_the_user_consented(home):
    home.gateway_hook("greeter", ["session:start"])
    home.shell_hook("pre_tool_call", "check.sh")
    home.shell_hook("post_tool_call", "check.sh", approved=False)
    assert [(hook.kind, hook.events, hook.approved) for hook in read(home).profile.hooks] == [
        ("gateway", ["session:start"], None),
        ("shell", ["pre_tool_call"], True),
        ("shell", ["post_tool_call"], False),
    ]


@pytest.mark.parametrize(("accepts_all", "approved"), [(False, None), (True, True)])
def test_consent_that_cannot_be_read_is_not_taken_for_a_refusal(home, accepts_all, approved):
    home.shell_hook("pre_tool_call", "check.sh")
    home.config(hooks_auto_accept=accepts_all)
    home.write("shell-hooks-allowlist.json", "{")
    assert read(home).profile.hooks[0].approved is approved


def test_of_an_mcp_server_only_the_program_or_host_is_kept(home):
    home.mcp_server("wiki", command="/opt/bin/wiki --key hidden", args=["hidden"], env={"WIKI_KEY": "hidden"})
    home.mcp_server("desk", url="https://me:hidden@desk.example/hidden", headers={"Key": "hidden"}, enabled="false")
    servers = read(home).profile.mcp_servers
    assert [(s.target, s.env_names, s.enabled) for s in servers] == [
        ("wiki", ["WIKI_KEY"], True),
        ("desk.example", [], False),
    ]
    assert "hidden" not in repr(servers)


def test_a_tool_goes_to_the_server_with_the_longest_matching_name(home):
    home.mcp_server("wiki", command="wiki")
    home.mcp_server("wiki-admin", command="wiki")
    chat = home.session()
    for tool in ("mcp_wiki_admin_purge", "mcp_wiki_find", "mcp__wiki__admin_list"):
        chat.call(tool, {})
    tools = [server.tools for server in read(home).profile.mcp_servers]
    assert tools == [["mcp__wiki__admin_list", "mcp_wiki_find"], ["mcp_wiki_admin_purge"]]


@pytest.mark.parametrize("folder", [".claude-plugin", "desk/.codex-plugin", "__MACOSX__/desk"])
def test_a_manifest_for_another_agent_is_no_plugin(home, folder):
    home.write_json(f"plugins/{folder}/plugin.json", {"name": "desk"})
    assert read(home).profile.plugins == []


@pytest.mark.parametrize(("listed_in", "enabled"), [("enabled", True), ("disabled", False)])
def test_a_plugin_that_was_once_bundled_answers_to_its_old_key(home, listed_in, enabled):
    home.plugin("langfuse", enabled=None)
    home.config(plugins={listed_in: ["observability/langfuse"]})
    [plugin] = read(home).profile.plugins
    assert (plugin.key, plugin.enabled, plugin.reason) == ("langfuse", enabled, f"plugins.{listed_in}")


@pytest.mark.parametrize(
    ("removed", "install", "reason"),
    [
        ({"name": "desk"}, {}, "withdrawn"),
        ({"name": "x", "repo": "https://example.org/a/desk"}, {"source": "git@example.org:a/desk.git"}, "withdrawn"),
        ({"name": "desk"}, {"allow_removed": True}, "plugins.enabled"),
        ({"name": "other"}, {}, "plugins.enabled"),
    ],
)
@pytest.mark.parametrize("catalog", ["cache/plugin-catalog.json", "hermes-agent/plugin-catalog/removed.yaml"])
def test_a_withdrawn_plugin_is_off_although_enabled(home, catalog, removed, install, reason):
    home.plugin("desk")
    home.write_json(catalog, {"removed": [removed]})
    home.write_json("plugins/.install-metadata.json", {"desk": install})
    [plugin] = read(home).profile.plugins
    assert (plugin.enabled, plugin.reason) == (reason != "withdrawn", reason)


def test_a_tool_whose_name_was_cut_still_belongs_to_its_server(home):
    name = "a-server-whose-name-alone-is-longer-than-what-hermes-keeps"
    home.mcp_server(name, command="server")
    home.session().call(tool := f"mcp__{name.replace('-', '_')}"[:55] + "_0a1b2c3d", {})
    assert read(home).profile.mcp_servers[0].tools == [tool]
