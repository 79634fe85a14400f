"""The Plugins view, with MCP servers and hooks."""

from collections import defaultdict
from typing import NamedTuple

from caduceus_report.audit.scope import Scope
from caduceus_report.model import Plugin, Ref, Session, ToolUse, Topic
from caduceus_report.render.writer import Excerpt, Writer
from caduceus_report.wording.counts import counted


class Caller(NamedTuple):
    session: Session
    tool: str
    use: ToolUse


class Calls(NamedTuple):
    callers: Excerpt
    total: int
    in_words: str


def write(writer: Writer, scope: Scope) -> None:
    profile, by_tool = scope.profile, defaultdict(list)
    for session in profile.sessions:
        for tool, use in session.tools.items():
            by_tool[tool].append(Caller(session, tool, use))
    no_calls = "calls unknown" if scope.faults(Topic.SESSIONS) else "no call on record"

    def calls(name: str, tools: list[str], owner: Ref) -> Calls:
        callers = [caller for tool in tools for caller in by_tool[tool]]
        callers.sort(key=lambda caller: -(caller.session.started_at or 0))
        total, sessions = sum(caller.use.calls for caller in callers), {caller.session.id for caller in callers}
        in_words = f"{counted(total, 'call')} in {counted(len(sessions), 'session')}" if total else no_calls
        return Calls(writer.excerpt("plugins.caller_row", callers, f"Calls to {name}", owner), total, in_words)

    plugins = [(plugin, calls(plugin.key, plugin.tools, Ref("plugin", plugin.key))) for plugin in profile.plugins]
    chosen = sorted((pair for pair in plugins if not pair[0].is_built_in), key=lambda pair: not pair[0].enabled)
    writer.page(
        "plugins.html",
        "plugins.html",
        "plugins",
        sentence=_sentence([plugin for plugin, _ in chosen]),
        chosen=chosen,
        built_in=[pair for pair in plugins if pair[0].is_built_in],
        servers=[
            (server, calls(server.name, server.tools, Ref("view", "plugins#mcp"))) for server in profile.mcp_servers
        ],
        hooks=profile.hooks,
        faults=scope.faults(Topic.PLUGINS, Topic.SETTINGS),
    )


def _sentence(plugins: list[Plugin]) -> str:
    if not plugins:
        return "What extends the agent: plugins, MCP servers and hooks."
    if any(plugin.enabled is None for plugin in plugins):
        return f"{counted(len(plugins), 'plugin')}; which are on could not be read."
    enabled = [plugin for plugin in plugins if plugin.enabled]
    sentence = f"{len(enabled):,} of {counted(len(plugins), 'plugin')} {'is' if len(enabled) == 1 else 'are'} on"
    if lacking := sum(plugin.is_unconfigured for plugin in plugins):
        sentence += f"; {lacking:,} of those {'lacks' if lacking == 1 else 'lack'} a required key"
    return f"{sentence}."
