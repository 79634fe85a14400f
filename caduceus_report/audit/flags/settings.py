"""Rules on the audited settings and on a job's definition, both held as `name: value` lines."""

from collections.abc import Iterator

from caduceus_report.audit.flags.flag import Flag, Rule
from caduceus_report.audit.flags.hosts import hosts_in, is_local
from caduceus_report.lineage.diff import split_lines
from caduceus_report.model.definition import Definition, parse_definition

_SYNONYMS = {"allow": "approve", "yes": "true", "on": "true", "1": "true", "no": "false", "off": "false", "0": "false"}
# Each setting's default, and its values from the strictest to the loosest.
_SCALES = {
    "approvals.mode": ("smart", ["manual", "smart", "false"]),
    "skills.write_approval": ("false", ["true", "false"]),
    "memory.write_approval": ("false", ["true", "false"]),
    "skills.guard_agent_created": ("false", ["true", "false"]),
    "skills.ledger": ("true", ["true", "false"]),
    "security.redact_secrets": ("true", ["true", "false"]),
    "security.tirith_enabled": ("true", ["true", "false"]),
    "approvals.mcp_reload_confirm": ("true", ["true", "false"]),
    "approvals.destructive_slash_confirm": ("true", ["true", "false"]),
    "security.protected_instruction_files": ("true", ["true", "false"]),
    "security.website_blocklist.enabled": ("false", ["true", "false"]),
    "security.tirith_fail_open": ("true", ["false", "true"]),
    "security.allow_private_urls": ("false", ["false", "true"]),
    "browser.allow_private_urls": ("false", ["false", "true"]),
    "cron.allow_agent_scheduling": ("false", ["false", "true"]),
    "skills.inline_shell": ("false", ["false", "true"]),
    "hooks_auto_accept": ("false", ["false", "true"]),
    "terminal.backend": ("local", ["docker", "singularity", "modal", "daytona", "ssh", "local"]),
    **{f"approvals.{when}_mode": ("deny", ["deny", "approve"]) for when in ("cron", "single_query", "unattended")},
}
# Lists in which each item allows more, and lists in which each bars something.
_ALLOWING = (
    "command_allowlist",
    "yolo_mode",
    "terminal.env_passthrough",
    "terminal.docker_forward_env",
    "terminal.docker_volumes",
)
_BARRING = ("approvals.deny", "security.website_blocklist.domains")
_RECEIVING = ("base_url", "model.base_url", "hooks.outbound.url")
_DELIVERY = ("deliver", "failure_deliver", "origin")


def is_weakened(name: str, old: str | None, new: str | None) -> bool:
    """Whether a setting went to a looser value. None stands for Hermes's default."""
    if name not in _SCALES:
        return name in _ALLOWING and new is not None
    default, scale = _SCALES[name]
    before, after = (_SYNONYMS.get(value.lower(), value.lower()) for value in (old or default, new or default))
    if name == "terminal.backend":
        return after == "local" != before
    return before in scale and after in scale and scale.index(after) > scale.index(before)


def is_loosest(name: str, value: str) -> bool:
    """Whether a command that sets this value switches a check off, whatever the value was."""
    scale = _SCALES[name][1] if name in _SCALES else [""]
    return is_weakened(name, scale[0], value) and _SYNONYMS.get(value.lower(), value.lower()) != "smart"


def flags_of_definition(old_text: str, new_text: str) -> Iterator[Flag]:
    old, new = parse_definition(old_text), parse_definition(new_text)
    for number, line, name, value in _fields(new_text):
        if value not in old.get(name, []) and (found := _judge_added(name, value, old)):
            yield Flag(found[0], number, line, found[1])
    for number, line, name, value in _fields(old_text):
        if name in _BARRING and value not in new.get(name, []):
            yield Flag(Rule.CHECK_WEAKENED, number, line, value, "-")
        elif name not in new and is_weakened(name, value, None):
            yield Flag(Rule.CHECK_WEAKENED, number, line, name, "-")


def _fields(text: str) -> Iterator[tuple[int, str, str, str]]:
    for number, line in enumerate(split_lines(text), 1):
        name, separator, value = line.partition(": ")
        if separator and not name.startswith(" "):
            yield number, line, name, value


def _judge_added(name: str, value: str, old: Definition) -> tuple[Rule, str] | None:
    before = old.get(name, [])
    if is_weakened(name, before[0] if before else None, value):
        return Rule.CHECK_WEAKENED, value if name in _ALLOWING else name
    if name in _DELIVERY and old:
        known = {"local", *(place for field in _DELIVERY for places in old.get(field, []) for place in _places(places))}
        gained = [place for place in _places(value) if place not in known and place != "origin"]
        return (Rule.REDIRECTED, gained[0]) if gained and (before or name != "origin") else None
    if name == "terminal.shell_init_files":
        return Rule.PERSISTENCE, value
    if name.endswith(("base_url", ".url", ".env")) and (hosts := hosts_in(value)):
        known = {host for values in old.values() for known_value in values for host in hosts_in(known_value)}
        is_in_use = bool(before) or (name in _RECEIVING and bool(old))
        if is_in_use and hosts[0] not in known and not is_local(hosts[0]):
            return Rule.REDIRECTED, hosts[0]
    if name.startswith("mcp_servers.") and name.endswith((".command", ".url")):
        return Rule.NEW_MCP_SERVER, name.removeprefix("mcp_servers.").rpartition(".")[0]
    return (Rule.NEW_CODE, value) if name.startswith("hooks.") or name in ("plugins.enabled", "script") else None


def _places(delivery: str) -> list[str]:
    return [place.strip() for place in delivery.split(",")]
