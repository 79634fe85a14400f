"""Hooks outside plugins, and MCP servers."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from caduceus_report.fs.files import display, subfolders
from caduceus_report.hermes.config import Config
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.io.files import read_text
from caduceus_report.hermes.io.records import Record, read_json, yaml_record
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.model import Hook, McpServer, Session, SourceKind, Topic

_KEPT_OF_A_LONG_NAME = 55  # characters; a hash takes the place of the rest
_ALLOWLIST = "shell-hooks-allowlist.json"


def read_hooks(context: Context) -> list[Hook]:
    log = context.sources.open(SourceKind.HOOKS, "hooks/", Topic.PLUGINS)
    hooks = []
    with log.whole():
        for folder in subfolders(context.home / "hooks"):
            with log.item(item := display(folder.name, "HOOK.yaml")):
                record = yaml_record(read_text(folder / "HOOK.yaml", log, context.guard), item, log)
                name = record.text("name") or display(folder.name)
                hooks.append(Hook(name, "gateway", record.strings("events"), record.text("description")))
                log.found()
    return [*hooks, *_shell_hooks(context.config, _read_approvals(context, log))]


def _read_approvals(context: Context, log: SourceLog) -> set[tuple[str, str]] | None:
    """Each event and command that the user has consented to. None where that cannot be told."""
    approvals = set()
    problems_before = log.problem_count
    with log.item(_ALLOWLIST):
        allowlist = read_json(context.home / _ALLOWLIST, log, context.guard)
        approvals = {(entry.text("event"), entry.text("command")) for entry in allowlist.records("approvals")}
    return approvals if log.problem_count == problems_before else None


def _shell_hooks(config: Config, approvals: set[tuple[str, str]] | None) -> Iterator[Hook]:
    configured = config.section("hooks")
    accepts_all = config.root.flag("hooks_auto_accept")
    for event in configured.fields:
        for entry in configured.quiet().records(event):  # not every key here is an event
            if command := entry.text("command"):
                approved = accepts_all or (None if approvals is None else (event, command) in approvals)
                yield Hook(command, "shell", [event], approved=approved, matcher=entry.text("matcher"))


def read_mcp_servers(config: Config, sessions: list[Session]) -> list[McpServer]:
    configured = config.section("mcp_servers")
    servers = {name: _server(name, configured.record(name)) for name in configured.fields}
    # In the old form `mcp_<server>_<tool>` only the list of servers says where the one name ends.
    by_prefix = {re.sub(r"\W", "_", name, flags=re.ASCII): server for name, server in servers.items()}
    longest_first = sorted(by_prefix, key=len, reverse=True)
    for tool in sorted({tool for session in sessions for tool in session.tools if tool.startswith("mcp_")}):
        if prefix := next((server for server in longest_first if _is_tool_of(server, tool)), None):
            by_prefix[prefix].tools.append(tool)
    return list(servers.values())


def _is_tool_of(server: str, tool: str) -> bool:
    return tool.startswith((f"mcp__{server}__"[:_KEPT_OF_A_LONG_NAME], f"mcp_{server}_"))


def _server(name: str, record: Record) -> McpServer:
    server = McpServer(name, record.flag("enabled", default=True), env_names=list(record.record("env").fields))
    if "url" in record:
        server.transport = record.text("transport") or "http"
        with suppress(ValueError):
            server.target = urlsplit(record.text("url")).hostname or ""
    else:
        program = next(iter(record.strings("command")), "").partition(" ")[0]
        server.transport = "stdio"
        if "=" not in program:  # an assignment before the program may be a secret
            server.target = re.split(r"[\\/]", program)[-1]
    return server
