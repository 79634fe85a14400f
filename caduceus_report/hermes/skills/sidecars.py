"""The files that Hermes keeps beside the skills: the manifest, the hub's lock and the usage counters."""

import re
from dataclasses import dataclass

from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.paths import normalised
from caduceus_report.hermes.io.files import read_text
from caduceus_report.hermes.io.records import Record, read_json
from caduceus_report.model import Cause, Counters, SourceKind, Why

_MANIFEST_LINE = re.compile(r"([^\0-\x1f]+?)(?:\s*:\s*([0-9a-fA-F]{32})?)?")


@dataclass(frozen=True)
class HubEntry:
    source: str
    content_hash: str
    installed_at: float | None


def parse_manifest(text: str) -> dict[str, str]:
    """Frontmatter name to hash. Old lines have no hash."""
    lines = (_MANIFEST_LINE.fullmatch(line.strip()) for line in text.split("\n"))
    return {line[1]: (line[2] or "").lower() for line in lines if line}


def read_manifest(context: Context) -> dict[str, str]:
    log = context.sources.open(SourceKind.MANIFEST, "skills/.bundled_manifest")
    with log.whole():
        text = read_text(context.home / "skills" / ".bundled_manifest", log, context.guard)
        entries = parse_manifest(text)
        # In a file of hashed lines, one without a hash is damage and not the name of a skill.
        manifest = {name: digest for name, digest in entries.items() if digest or re.fullmatch(r"\w[\w .-]*", name)}
        if len(manifest) < len({line.strip() for line in text.split("\n")} - {""}):
            log.problem(".bundled_manifest", Cause(Why.BAD_MANIFEST_LINES))
        log.found(count=len(manifest))
        return manifest
    return {}


def read_hub(context: Context) -> dict[str, HubEntry]:
    """Read what the hub installed, by each skill's path in the home."""
    log = context.sources.open(SourceKind.HUB, "skills/.hub/lock.json")
    entries = {}
    with log.whole():
        installed = read_json(context.home / "skills" / ".hub" / "lock.json", log, context.guard).record("installed")
        for name in installed.fields:
            record = installed.record(name)
            installed_at = None if record.text("scan_verdict") == "backfilled" else record.time("installed_at")
            source = " ".join(filter(None, (record.text("source"), record.text("identifier"))))
            path = "skills/" + normalised(record.text("install_path") or name)
            entries[path] = HubEntry(source, record.text("content_hash"), installed_at)
            log.found(installed_at)
    return entries


def read_counters(context: Context) -> dict[str, Counters]:
    log = context.sources.open(SourceKind.COUNTERS, "skills/.usage.json")
    counters = {}
    with log.whole():
        usage = read_json(context.home / "skills" / ".usage.json", log, context.guard)
        for name, fields in usage.fields.items():
            with log.item(name):
                counters[name] = counters_of(Record.of(fields, name, log))
                log.found(counters[name].created_at)
    return counters


def counters_of(record: Record) -> Counters:
    created_by = "agent" if record.flag("agent_created") else record.text("created_by")
    # From 0.20.3, which added `patch_generation`, `hermes curator adopt` can put "agent" on anyone's skill.
    is_adoptable = created_by == "agent" and "patch_generation" in record
    return Counters(
        views=record.count("view_count"),
        uses=record.count("use_count"),
        patches=record.count("patch_count"),
        last_used_at=record.time("last_used_at") or record.time("last_viewed_at"),
        last_patched_at=record.time("last_patched_at"),
        created_at=record.time("created_at"),
        created_by="agent or adopted" if is_adoptable else created_by,
        archived_at=record.time("archived_at"),
        state=record.text("state"),
        pinned=record.flag("pinned"),
    )


def combined(records: list[Counters]) -> Counters | None:
    """A skill whose two names differ has a record under each."""
    if len(records) < 2:
        return next(iter(records), None)
    return Counters(
        views=sum(record.views or 0 for record in records),
        uses=sum(record.uses or 0 for record in records),
        patches=sum(record.patches or 0 for record in records),
        last_used_at=max(filter(None, (record.last_used_at for record in records)), default=None),
        last_patched_at=max(filter(None, (record.last_patched_at for record in records)), default=None),
        created_at=min(filter(None, (record.created_at for record in records)), default=None),
        created_by=max(record.created_by for record in records),
        archived_at=max(filter(None, (record.archived_at for record in records)), default=None),
        state=records[-1].state,
        pinned=any(record.pinned for record in records),
    )
