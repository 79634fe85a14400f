"""The Plugins view, with MCP servers and hooks."""

from collections import defaultdict
from typing import NamedTuple

from caduceus_report.audit.refs import Ref
from caduceus_report.audit.scope import Scope
from caduceus_report.model import Session, ToolUse, Topic
from caduceus_report.render.names import slug
from caduceus_report.render.writer import Writer

_MOST_CALLERS = 25


class Caller(NamedTuple):
    session: Session
    tool: str
    use: ToolUse


class Calls(NamedTuple):
    latest: list[Caller]
    call_count: int
    session_count: int
    page: str | None


def write(writer: Writer, scope: Scope) -> None:
    profile, callers = scope.profile, defaultdict(list)
    for session in profile.sessions:
        for tool, use in session.tools.items():
            callers[tool].append(Caller(session, tool, use))

    def calls(kind: str, name: str, tools: list[str]) -> Calls:
        own = sorted((caller for tool in tools for caller in callers[tool]), key=lambda c: -(c.session.started_at or 0))
        page = None
        if len(own) > _MOST_CALLERS:
            stem, back = f"{kind}-calls/{slug(name)}", Ref("view", "plugins")
            page = writer.overflow(stem, "caller_row", own, "plugins", f"Calls to {name}", back)
        return Calls(own[:_MOST_CALLERS], sum(c.use.calls for c in own), len({c.session.id for c in own}), page)

    plugins = [(plugin, calls("plugin", plugin.key, plugin.tools)) for plugin in profile.plugins]
    chosen = sorted((pair for pair in plugins if not pair[0].is_built_in), key=lambda pair: not pair[0].enabled)
    writer.page(
        "plugins.html",
        "plugins.html",
        "plugins",
        chosen=chosen,
        built_in=[pair for pair in plugins if pair[0].is_built_in],
        enabled_count=sum(bool(plugin.enabled) for plugin, _ in chosen),
        incomplete_count=sum(bool(plugin.enabled and plugin.missing_keys) for plugin, _ in chosen),
        servers=[(server, calls("server", server.name, server.tools)) for server in profile.mcp_servers],
        hooks=profile.hooks,
        faults=scope.faults(Topic.PLUGINS, Topic.SETTINGS),
    )
