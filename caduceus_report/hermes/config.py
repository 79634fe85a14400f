"""`config.yaml`. It can hold secrets anywhere, so only named settings leave this module."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

from caduceus_report.fs.decoding import decode
from caduceus_report.fs.errors import Unreadable
from caduceus_report.hermes.elision import elided_address, elided_command, elided_variable
from caduceus_report.hermes.io.credential_files import Guard
from caduceus_report.hermes.io.files import read_bytes, read_text
from caduceus_report.hermes.io.records import Record, yaml_record
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.hermes.redaction import with_marks_quoted
from caduceus_report.model import Cause, Why, plain
from caduceus_report.model.definition import Definition

# These hold no address and no command, so a ticket may show them too.
PLAIN_SETTINGS = """
    model model.default model.provider timezone context.engine memory.memory_enabled memory.user_profile_enabled
    memory.memory_char_limit memory.user_char_limit memory.provider memory.write_approval memory.nudge_interval
    skills.write_approval skills.ledger skills.inline_shell skills.disabled skills.external_dirs
    skills.creation_nudge_interval curator.enabled curator.consolidate curator.prune_builtins approvals.mode
    approvals.cron_mode approvals.single_query_mode approvals.unattended_mode command_allowlist hooks_auto_accept
    security.redact_secrets security.tirith_enabled terminal.backend
    sessions.auto_prune sessions.retention_days sessions.write_json_snapshots compression.in_place
    """.split()
_LISTED_AS_WRITTEN = frozenset(PLAIN_SETTINGS).union(
    """
    plugins.enabled plugins.disabled skills.create_dir skills.guard_agent_created cron.allow_agent_scheduling
    security.allow_private_urls security.tirith_fail_open security.protected_instruction_files
    security.website_blocklist.enabled security.website_blocklist.domains browser.allow_private_urls
    terminal.env_passthrough terminal.docker_forward_env terminal.docker_volumes terminal.shell_init_files
    """.split()
)
_MODEL_SECTIONS = (
    "model",
    "providers",
    "custom_providers",
    "fallback_model",
    "fallback_providers",
    "auxiliary",
    "delegation",
)
_VERSION_MARKS = {"hermes_cli/__init__.py": r"^__version__\s*=", "install-stamp.json": r'"baseVersion"\s*:'}
_COMMAND_KEYS = (("command",), ("args",))
_PATH = re.compile(r"""(?<![^\s'"=])[^\s'";|&=/\\]*[/\\][^\s'";|&]+""")
_IN_A_PROJECT = (".hermes/skills", ".agents/skills")


class Config:
    def __init__(self, home: Path, log: SourceLog, is_packed: bool = False) -> None:
        self._home, self._log = home, log
        self.root = Record({})
        with log.whole():
            text = read_text(home / "config.yaml", log, guard=None)
            self.root = yaml_record(with_marks_quoted(text) if is_packed else text, "config.yaml", log)
            log.found()
        self.is_readable = not log.is_lost

    def section(self, name: str) -> Record:
        return self.root.record(name)

    def settings(self) -> dict[str, str]:
        """Those that are set; any other has the default of the release in use."""
        audited = audited_settings(self.root)
        return {name: ", ".join(audited[name]) for name in PLAIN_SETTINGS if name in audited}

    def paths_run(self, section: str) -> list[str]:
        """The paths in the commands of a section, such as `hooks`."""
        commands = (value for keys, value in _leaves(self.root.value(section)) if keys[-1:] in _COMMAND_KEYS)
        return [path for command in commands for path in _PATH.findall(command)]

    def zone(self) -> tzinfo | None:
        if name := self.root.text("timezone").strip():
            with suppress(ValueError, KeyError, OSError):
                return ZoneInfo(name)
            self._log.warn("config.yaml", Cause(Why.UNKNOWN_ZONE))
        return None

    def extra_skill_folders(self) -> list[Path]:
        skills = self.section("skills")
        names = skills.strings("external_dirs") + skills.strings("create_dir")
        names += [f"{project}/{place}" for project in skills.strings("trusted_project_dirs") for place in _IN_A_PROJECT]
        expanded = (os.path.expanduser(os.path.expandvars(name)) for name in names if "\0" not in name)  # noqa: PTH111
        return [self._home / name for name in dict.fromkeys(expanded)]


def audited_settings(config: Record, cuts: bool = True) -> Definition:
    """The settings that decide what the agent may do, what code it runs and where its requests go.

    Unless it `cuts` out the parts in which a secret may stand, the result is only for comparing.
    """
    audited: Definition = {}
    for keys, whole in _leaves(config.fields):
        name, value = ".".join(keys), whole
        match keys:
            case ("approvals", "mode") if value == "false":
                value = "off"  # YAML reads a bare `off` as false
            case ("command_allowlist",) | ("hooks", _, "command"):
                name, value = name.removesuffix(".command"), elided_command(value)
            case ("mcp_servers", _, "url") | ("hooks", "outbound", "url"):
                value = elided_address(value)
            case ("mcp_servers", server, "env", variable):
                name, value = f"mcp_servers.{server}.env", elided_variable(variable, value)
            case (section, *_, "base_url" | "api" | "url") if section in _MODEL_SECTIONS:
                value = elided_address(value)
            case ("approvals", *_) | ("mcp_servers", _, "enabled"):
                pass
            case _ if name not in _LISTED_AS_WRITTEN:
                continue
        audited.setdefault(name, []).append(value if cuts else whole)
    servers = config.quiet().record("mcp_servers")
    for name in servers.fields:
        if words := servers.record(name).strings("command") + servers.record(name).strings("args"):
            command = " ".join(map(_quoted, words))
            audited[f"mcp_servers.{name}.command"] = [elided_command(command) if cuts else command]
    return audited


def _leaves(value: object, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each single value, with the keys that lead to it. A list adds none, unless it lists named providers."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, (*keys, key))
    elif isinstance(value, list):
        for item in value:
            name = item.get("name") if isinstance(item, dict) and keys == ("custom_providers",) else None
            yield from _leaves(item, (*keys, str(name)) if name else keys)
    elif isinstance(value, str | bool):
        yield keys, plain(value).strip() if isinstance(value, str) else str(value).lower()


def _quoted(word: str) -> str:
    return shlex.quote(word) if " " in word else word


def hermes_version(checkout: Path | None, guard: Guard) -> str:
    """Read the version from the checkout's source or, from 0.22, its stamp.

    The code is read as text, never imported.
    """
    if not checkout:
        return ""
    for file, assignment in _VERSION_MARKS.items():
        with suppress(Unreadable):
            text = decode(read_bytes(checkout / file, guard).data).text
            if match := re.search(rf"""{assignment}\s*["']([\w.+-]{{1,32}})["']""", text, re.M):
                return match[1]
    return ""
