from collections import Counter


def test_plugins_have_their_tools_hooks_and_state(profile, truth):
    found = {plugin.key: (plugin.enabled, sorted(plugin.tools), sorted(plugin.hooks)) for plugin in profile.plugins}
    assert found == {
        key: (plugin["enabled"], sorted(plugin["tools"]), sorted(plugin["hooks"]))
        for key, plugin in truth["plugins"].items()
    }


def test_each_key_is_known_to_be_required_or_not_and_set_or_not(profile, truth):
    found = {
        plugin.key: {key.name: {"required": key.required, "set": key.configured} for key in plugin.env}
        for plugin in profile.plugins
    }
    assert found == {key: plugin["env"] for key, plugin in truth["plugins"].items()}


def test_calls_are_found_in_their_sessions_through_the_bridge_too(profile, truth):
    found = {
        (plugin.key, tool, session.id): session.tools[tool].calls
        for plugin in profile.plugins
        for session in profile.sessions
        for tool in session.tools.keys() & plugin.tools
    }
    assert found == Counter(
        (key, call["tool"], call["session_id"]) for key, plugin in truth["plugins"].items() for call in plugin["calls"]
    )
