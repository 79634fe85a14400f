"""SOUL.md and the files in `memories/`."""

import re
from collections import defaultdict

from caduceus_report.fs.files import children, display, is_folder
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.notes import MEMORY_PATHS, SOUL_PATH, Fact
from caduceus_report.hermes.file_evidence import FileEvidence, read_copy
from caduceus_report.hermes.io.clock import as_time
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.hermes.stock_souls import stock_name
from caduceus_report.lineage.evidence import Clue
from caduceus_report.model import (
    ENTRY_SEPARATOR,
    Action,
    Actor,
    Cause,
    FileHistory,
    Memory,
    Presence,
    Proof,
    Soul,
    SourceKind,
    Tool,
    Topic,
    Why,
    split_entries,
)

_OWN_PATHS = (SOUL_PATH, *MEMORY_PATHS.values())
_LOOSE_SEPARATOR = re.compile(r"^(?:[ \t]+§[ \t]*|§[ \t]+)\r?$", re.M)
_LIMITS = {"memory": ("memory_char_limit", 2200), "user": ("user_char_limit", 1375)}


class SoulAndMemory:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._tracked: dict[str, FileEvidence] = defaultdict(FileEvidence)
        if previous := context.previous:
            for file in previous.soul_and_memory():
                self._tracked[file.path].remember(file, previous.read_at)

    def add(self, path: str, fact: Fact) -> None:
        if path in _OWN_PATHS:
            self._tracked[path].add(fact)

    def soul(self) -> Soul | None:
        history = self._history(SOUL_PATH, self._context.sources.open(SourceKind.SOUL, SOUL_PATH, Topic.SOUL))
        for index, revision in enumerate(history.revisions):
            if revision.action in (Action.FIRST_SEEN, Action.UNEXPLAINED) and stock_name(revision.text or ""):
                if not index:
                    revision.action, revision.actor = Action.SHIPPED, Actor.HERMES
                elif history.revisions[index - 1].actor is Actor.HERMES:  # it replaces an old stock text itself
                    revision.action, revision.actor, revision.inferred = Action.UPDATED, Actor.HERMES, True
        stock = stock_name(history.last_text) if history.presence is Presence.PRESENT else None
        return Soul(history, stock) if _is_worth_keeping(history) else None

    def memories(self, review_calls: list[Clue]) -> list[Memory]:
        log = self._context.sources.open(SourceKind.MEMORY, "memories/", Topic.MEMORY)
        targets = {path: target for target, path in MEMORY_PATHS.items()}
        paths = {*targets, *(path for path in self._tracked if path != SOUL_PATH), *self._survey(log)}
        for path in targets:
            self._tracked[path].evidence.clues += [clue for clue in review_calls if clue.tool is Tool.MEMORY]
        memories = []
        for path in sorted(paths, key=lambda path: (path not in targets, path)):
            memory = Memory(targets.get(path, path.removeprefix("memories/")), self._history(path, log))
            if memory.file.presence is Presence.PRESENT:
                memory.used = len(ENTRY_SEPARATOR.join(split_entries(memory.file.last_text)))
            if path in targets:
                setting, default = _LIMITS[memory.target]
                memory.limit = self._context.config.section("memory").count(setting) or default
            if _is_worth_keeping(memory.file):
                memories.append(memory)
        return memories

    def _survey(self, log: SourceLog) -> list[str]:
        """The files in `memories/`. Dated backups are evidence about their originals."""
        paths = []
        with log.whole():
            for file in children(self._context.home / "memories"):
                path = display("memories", file.name)
                original, _, stamp = path.partition(".bak.")
                if original in MEMORY_PATHS.values() and (at := as_time(stamp)):
                    copy, _ = read_copy(file, path, self._context.guard, log)
                    self._tracked[original].add(copy.witness(at, Proof.BACKUP))
                elif not file.name.startswith(".") and file.suffix not in (".lock", ".tmp") and not is_folder(file):
                    paths.append(path)
        return paths

    def _history(self, path: str, log: SourceLog) -> FileHistory:
        copy, _ = read_copy(self._context.home / path, path, self._context.guard, log)
        if copy.decoded:
            log.found(copy.modified_at)
            if path in MEMORY_PATHS.values() and _LOOSE_SEPARATOR.search(copy.text):
                log.warn(path, Cause(Why.LOOSE_SEPARATOR))
        elif copy.presence in (Presence.BINARY, Presence.WITHHELD) and path in _OWN_PATHS:
            log.problem(path, copy.problem or Cause(Why.BINARY))
        return self._tracked[path].history(path, copy, self._context.now)


def _is_worth_keeping(history: FileHistory) -> bool:
    return history.presence is not Presence.ABSENT or bool(history.revisions or history.attempts)
