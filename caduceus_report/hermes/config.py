"""`config.yaml`. It can hold secrets anywhere, so only named settings leave this module."""

import os
import re
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

from caduceus_report.fs.errors import Unreadable
from caduceus_report.hermes.io.files import read_text
from caduceus_report.hermes.io.guard import Guard
from caduceus_report.hermes.io.records import Record, yaml_record
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.model import Cause, SourceKind, Topic, Why

AUDITED_SETTINGS = """
    model model.default model.provider timezone context.engine memory.memory_enabled memory.user_profile_enabled
    memory.memory_char_limit memory.user_char_limit memory.provider memory.write_approval memory.nudge_interval
    skills.write_approval skills.ledger skills.inline_shell skills.disabled skills.external_dirs
    skills.creation_nudge_interval curator.enabled curator.consolidate curator.prune_builtins approvals.mode
    approvals.cron_mode command_allowlist hooks_auto_accept security.redact_secrets terminal.backend
    sessions.auto_prune sessions.retention_days sessions.write_json_snapshots compression.in_place
    """.split()
_IN_A_PROJECT = (".hermes/skills", ".agents/skills")


class Config:
    def __init__(self, home: Path, log: SourceLog) -> None:
        self._home, self._log = home, log
        self.root = Record({})
        with log.whole():
            self.root = yaml_record(read_text(home / "config.yaml", log, guard=None), "config.yaml", log)
            log.found()
        self.is_readable = not log.is_lost

    def section(self, name: str) -> Record:
        return self.root.record(name)

    def settings(self) -> dict[str, str]:
        """Those that are set; any other has the default of the release in use."""
        found = {}
        for name in AUDITED_SETTINGS:
            section, _, key = name.rpartition(".")
            fields = self.root.value(section) if section else self.root.fields
            value = fields.get(key) if isinstance(fields, dict) else None
            if isinstance(value, list):
                found[name] = ", ".join(Record(fields).strings(key))
            elif name == "approvals.mode" and value is False:
                found[name] = "off"  # YAML reads a bare `off` as false
            elif isinstance(value, str | bool):
                found[name] = Record(fields).text(key)
        return found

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


def hermes_version(checkout: Path | None, guard: Guard) -> str:
    """As the checkout's source states it. The code is read as text, never imported."""
    if checkout:
        with suppress(Unreadable):
            source = read_text(
                checkout / "hermes_cli" / "__init__.py", SourceLog(SourceKind.SETTINGS, "", Topic.SETTINGS), guard
            )
            if match := re.search(r"""^__version__\s*=\s*["']([\w.+-]{1,32})["']""", source, re.M):
                return match[1]
    return ""
