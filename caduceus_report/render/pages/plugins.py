"""The Plugins view, with MCP servers and hooks."""

from collections import defaultdict
from typing import NamedTuple

from caduceus_report.audit.scope import Scope
from caduceus_report.model import FileKind, Ref, Session, ToolUse, Topic
from caduceus_report.model.definition import SETTINGS_PATH
from caduceus_report.render.writer import Excerpt, Writer
from caduceus_report.wording import plugins as say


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
    knows_calls = not scope.is_unknown(0, Topic.SESSIONS)
    code = defaultdict(list)
    for part in profile.setup:
        code[part.kind, part.owner].append(part.file)

    def calls(name: str, tools: list[str], owner: Ref) -> Calls:
        callers = [caller for tool in tools for caller in by_tool[tool]]
        callers.sort(key=lambda caller: -(caller.session.started_at or 0))
        total, sessions = sum(caller.use.calls for caller in callers), {caller.session.id for caller in callers}
        listed = writer.excerpt("plugins.caller_row", callers, say.calls_to(name), owner, name)
        return Calls(listed, total, say.calls(total, len(sessions), knows_calls))

    plugins = [(plugin, calls(plugin.key, plugin.tools, Ref("plugin", plugin.key))) for plugin in profile.plugins]
    chosen = sorted((pair for pair in plugins if not pair[0].is_built_in), key=lambda pair: not pair[0].enabled)
    writer.page(
        "plugins.html",
        "plugins.html",
        "plugins",
        sentence=say.summary([plugin for plugin, _ in chosen]),
        chosen=chosen,
        built_in=[pair for pair in plugins if pair[0].is_built_in],
        servers=[
            (server, calls(server.name, server.tools, Ref("view", "plugins#mcp"))) for server in profile.mcp_servers
        ],
        hooks=[(hook, code[FileKind.HOOK, hook.name]) for hook in profile.hooks],
        code={plugin.key: code[FileKind.PLUGIN, plugin.key] for plugin in profile.plugins},
        settings_path=SETTINGS_PATH,
        faults=scope.faults(Topic.PLUGINS, Topic.SETTINGS),
    )
