"""The histories of SOUL.md and of the files in `memories/`."""

import re

from caduceus_report.fs.files import children, display, is_folder
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.notes import MEMORY_PATHS, SOUL_PATH, Fact, Facts
from caduceus_report.hermes.evidence.review_log import FILE_TOOLS
from caduceus_report.hermes.file_evidence import read_copy
from caduceus_report.hermes.io.clock import as_time
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.hermes.stock_souls import stock_name
from caduceus_report.hermes.traced_file import earlier_files, traced
from caduceus_report.lineage.evidence import Change, Clue
from caduceus_report.model import (
    ENTRY_SEPARATOR,
    Action,
    Actor,
    Cause,
    FileHistory,
    FileKind,
    Memory,
    Presence,
    Proof,
    Soul,
    SourceKind,
    Tool,
    Topic,
    TrackedFile,
    Why,
    split_entries,
)

_TARGETS = {path: target for target, path in MEMORY_PATHS.items()}
_MEMORY_TOOLS = (Tool.MEMORY, *FILE_TOOLS)
_LOOSE_SEPARATOR = re.compile(r"^(?:[ \t]+§[ \t]*|§[ \t]+)\r?$", re.M)
_LIMITS = {"memory": ("memory_char_limit", 2200), "user": ("user_char_limit", 1375)}


def read_soul(context: Context, facts: Facts, review_calls: list[Clue]) -> Soul | None:
    log = context.sources.open(SourceKind.SOUL, SOUL_PATH, Topic.SOUL)
    known = [*facts.get(SOUL_PATH, ()), *(clue for clue in review_calls if clue.tool in FILE_TOOLS)]
    if not (history := _history(SOUL_PATH, known, earlier_files(context, FileKind.SOUL), context, log)):
        return None
    for index, revision in enumerate(history.revisions):
        if revision.action in (Action.FIRST_SEEN, Action.UNEXPLAINED) and stock_name(revision.text or ""):
            if not index:
                revision.action, revision.actor = Action.SHIPPED, Actor.HERMES
            elif history.revisions[index - 1].actor is Actor.HERMES:  # it replaces an old stock text itself
                revision.action, revision.actor, revision.inferred = Action.UPDATED, Actor.HERMES, True
    return Soul(history, stock_name(history.last_text) if history.presence is Presence.PRESENT else None)


def read_memories(context: Context, facts: Facts, review_calls: list[Clue]) -> list[Memory]:
    log = context.sources.open(SourceKind.MEMORY, "memories/", Topic.MEMORY)
    earlier = earlier_files(context, FileKind.MEMORY)
    known: dict[str, list[Fact]] = {path: [] for path in (*earlier, *_committed(context))}
    for path in _TARGETS:
        known[path] = [*facts.get(path, ()), *(clue for clue in review_calls if clue.tool in _MEMORY_TOOLS)]
    _survey(known, context, log)
    memories = []
    for path in sorted(known, key=lambda path: (path not in _TARGETS, path)):
        if history := _history(path, known[path], earlier, context, log):
            _keep_requests(history, known[path])
            memories.append(_memory(history, context))
    return memories


def _survey(known: Facts, context: Context, log: SourceLog) -> None:
    """Add the files in `memories/`. Dated backups are evidence about their originals."""
    with log.whole():
        for file in children(context.home / "memories"):
            path = display("memories", file.name)
            original, _, stamp = path.partition(".bak.")
            if original in _TARGETS and (at := as_time(stamp)):
                copy, _ = read_copy(file, path, context.guard, log)
                known[original] += filter(None, [copy.witness(at, Proof.BACKUP)])
            elif _is_memory(path) and not is_folder(file):
                known.setdefault(path, [])


def _committed(context: Context) -> list[str]:
    paths = context.git.paths("memories", enters=lambda folder: False)
    return [path for path in paths if _is_memory(path) and path.partition(".bak.")[0] not in _TARGETS]


def _is_memory(path: str) -> bool:
    return not path.startswith("memories/.") and not path.endswith((".lock", ".tmp"))


def _history(
    path: str, known: list[Fact], earlier: dict[str, TrackedFile], context: Context, log: SourceLog
) -> FileHistory | None:
    copy, _ = read_copy(context.home / path, path, context.guard, log)
    if copy.decoded:
        log.found(copy.modified_at)
        if path in _TARGETS and _LOOSE_SEPARATOR.search(copy.text):
            log.warn(path, Cause(Why.LOOSE_SEPARATOR))
    elif copy.presence in (Presence.BINARY, Presence.WITHHELD) and path in (SOUL_PATH, *_TARGETS):
        log.problem(path, copy.problem or Cause(Why.BINARY))
    return traced(path, copy, [*known, *context.git.witnesses(path)], earlier, context)


def _keep_requests(history: FileHistory, known: list[Fact]) -> None:
    """A diff cannot show which entry took the place of which, so each revision keeps what its call asked for."""
    edits = {fact.keys[0]: fact.edit for fact in known if isinstance(fact, Change) and fact.tool is Tool.MEMORY}
    for revision in history.revisions:
        if edit := next((edits[key] for key in revision.keys if key in edits), None):
            revision.fragments = edit.fragments()


def _memory(history: FileHistory, context: Context) -> Memory:
    memory = Memory(_TARGETS.get(history.path, history.path.removeprefix("memories/")), history)
    if history.presence is Presence.PRESENT:
        memory.used = len(ENTRY_SEPARATOR.join(split_entries(history.last_text)))
    if history.path in _TARGETS:
        setting, default = _LIMITS[memory.target]
        memory.limit = context.config.section("memory").count(setting) or default
    return memory
