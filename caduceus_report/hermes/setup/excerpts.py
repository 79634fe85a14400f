"""Evidence about definitions that are excerpts of one file: the settings of `config.yaml`, the jobs of `jobs.json`.

Calls are replayed on the whole file, but only the excerpts leave this module, since the rest can hold secrets.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import msgspec

from caduceus_report.fs.decoding import Decoded, decode
from caduceus_report.fs.errors import Missing, Unreadable
from caduceus_report.fs.files import subfolders
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.edits.field_edits import FieldEdit
from caduceus_report.hermes.evidence.notes import Fact, Facts
from caduceus_report.hermes.file_evidence import ABSENT, FileCopy
from caduceus_report.hermes.io.clock import stamp_in
from caduceus_report.hermes.io.files import LARGEST_RECORDS, read_bytes
from caduceus_report.lineage.edits import GONE, Write
from caduceus_report.lineage.engine import trace
from caduceus_report.lineage.evidence import NOW, Change, Clue, Evidence, Fidelity, Witness, finite
from caduceus_report.model import Action, Attempt, Cause, Hint, HintKind, Presence, Proof, plain

Excerpts = dict[str, str]  # the text of each definition, by its path


def copy_of(file: Path, at: float | None, proof: Proof) -> Witness:
    """The whole file as a witness. Raises `Unreadable`."""
    data, modified_at = read_bytes(file, guard=None, limit=LARGEST_RECORDS)
    return Witness(at or modified_at or NOW, decode(data).text, proof, modified_at=modified_at)


class ExcerptedFile:
    """A file that holds definitions.

    `excerpts_of` gives the definitions in a text of the file, or raises `Unreadable`.
    """

    def __init__(self, path: str, context: Context, excerpts_of: Callable[[str], Excerpts], facts: list[Fact]) -> None:
        self._path = path
        self._excerpts_of = lru_cache(maxsize=4)(lambda text: excerpts_of(plain(text)))
        self._whole = Evidence([fact for fact in facts if isinstance(fact, Change)])
        self._is_replayed = bool(self._whole.records)
        self._whole.clues = [fact for fact in facts if isinstance(fact, Clue)]
        self._whole.attempts = [fact for fact in facts if isinstance(fact, Attempt)]
        self._sightings: list[tuple[Witness, Excerpts]] = []
        self._changes: Facts = defaultdict(list)
        self._today: Excerpts = {}
        self._problem: Cause | None = None
        self._modified_at: float | None = None
        for witness in (*(fact for fact in facts if isinstance(fact, Witness)), *_before_updates(context.home, path)):
            self._see(witness)
        for version in context.git.versions(path):
            for witness in version.witnesses(version.copy):
                self._see(witness)
        self._read_disk(context.home / path)
        self._replay(context.now)

    @property
    def paths(self) -> set[str]:
        """The path of every definition that the file is known to have held."""
        return {*self._today, *self._changes, *(path for _, excerpts in self._sightings for path in excerpts)}

    def on_disk(self, path: str) -> FileCopy:
        if self._problem:
            return FileCopy(Presence.UNREADABLE, problem=self._problem)
        if path not in self._today:
            return ABSENT
        return FileCopy(Presence.PRESENT, Decoded(self._today[path]), modified_at=self._own(path, self._modified_at))

    def facts_about(self, path: str) -> Iterator[Fact]:
        in_time = sorted(self._sightings, key=lambda sighting: sighting[0].at)
        for text, run in groupby(in_time, key=lambda sighting: sighting[1].get(path)):
            first, *later = (witness for witness, _ in run)
            for seen in (first, *later[-1:]):
                yield replace(seen, state=GONE if text is None else text, modified_at=self._own(path, seen.modified_at))
        yield from self._changes.get(path, ())
        yield from self._whole.clues
        if path == self._path:
            yield from (msgspec.structs.replace(call, error="", fragments=[]) for call in self._whole.attempts)

    def _own(self, path: str, modified_at: float | None) -> float | None:
        """The file's time says nothing about one job of many, all the less as every run rewrites the file."""
        return modified_at if path == self._path else None

    def _excerpts(self, state: object) -> Excerpts | None:
        with suppress(Unreadable):
            return self._excerpts_of(state) if isinstance(state, str) else {} if state is GONE else None
        return None

    def _see(self, witness: Witness) -> None:
        if self._is_replayed:
            self._whole.records.append(witness)
        if witness.fidelity is not Fidelity.ALTERED and (excerpts := self._excerpts(witness.state)) is not None:
            self._sightings.append((replace(witness, state="", encoding="utf-8", executable=None), excerpts))

    def _read_disk(self, file: Path) -> None:
        try:
            witness = copy_of(file, NOW, Proof.DISK)
            self._whole.records.append(witness)
            self._today, self._modified_at = self._excerpts_of(witness.state), witness.modified_at
        except Missing:
            pass
        except Unreadable as error:
            self._problem = error.cause

    def _replay(self, now: float) -> None:
        """Turn each call on the whole file into its changes to the definitions, or into a hint if those are unknown."""
        if not self._is_replayed:
            return
        calls = {change.keys[0]: change for change in self._whole.changes}
        revisions, self._whole.attempts, _ = trace(self._whole, now)
        before = None
        for revision in revisions:
            after = self._excerpts(GONE if revision.is_gone else revision.text)
            if call := next((calls[key] for key in revision.keys if key in calls), None):
                if after is None or (before is None and call.edit.needs_base):
                    hint = Hint(HintKind.CALL_WROTE_FILE, at=finite(call.at), place=call.place)
                    self._whole.clues.append(Clue(call.at, hint, writes=True))
                else:
                    for path, change in _changes(replace(call, doubt=None, before=None), before, after):
                        self._changes[path].append(change)
            before = after


def _changes(call: Change, before: Excerpts | None, after: Excerpts) -> Iterator[tuple[str, Change]]:
    for path in (before or {}) | after:
        old, new = (before or {}).get(path), after.get(path)
        if new is None:
            yield path, replace(call, action=Action.DELETED, edit=Write(GONE))
        elif old is None:
            action = call.action if before is None else Action.CREATED
            yield path, replace(call, action=action, edit=Write(new))
        elif old != new:
            yield path, replace(call, action=Action.PATCHED, edit=FieldEdit.between(old, new))


def _before_updates(home: Path, path: str) -> Iterator[Witness]:
    """The copies in `state-snapshots/`. The reader of their sessions reports what is wrong with that folder."""
    with suppress(Unreadable):
        for folder in subfolders(home / "state-snapshots"):
            with suppress(Unreadable):
                yield copy_of(folder / path, stamp_in(folder.name), Proof.BACKUP)
