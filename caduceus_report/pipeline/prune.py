"""Thinning an archive out, making it forget, and taking a missed secret out of what is left."""

from collections.abc import Sequence
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from caduceus_report.audit.lookup import no_such
from caduceus_report.errors import CaduceusError, plain_errors
from caduceus_report.masking import Masker
from caduceus_report.model import Bundle, Cause, Key, Snapshot, Stored
from caduceus_report.model.home import Forgotten
from caduceus_report.pipeline.moments import now
from caduceus_report.snapshot.catch_up import take_in
from caduceus_report.snapshot.forget import forget
from caduceus_report.snapshot.mask import add_listed_values, conceal
from caduceus_report.snapshot.secret_scan import SecretScan
from caduceus_report.store.archive import Archive, Opened, SnapshotName
from caduceus_report.store.objects import Damaged
from caduceus_report.store.retention import Policy, Reason, reasons_to_keep
from caduceus_report.store.spool import Spool, open_spool
from caduceus_report.wording.pruning import damaged


@dataclass(frozen=True, kw_only=True)
class Pruning:
    """What `prune` is asked to do. Each field is the option of the same name."""

    policy: Policy = field(default_factory=Policy)
    mask_from: Sequence[Path] = ()
    forget_before: float | None = None
    forget_sessions: Sequence[str] = ()
    dry_run: bool = False

    @property
    def forgets(self) -> bool:
        return self.forget_before is not None or bool(self.forget_sessions)


@dataclass
class Pruned:
    """What `prune` did.

    `reasons` has every snapshot; one with no reason is removed. `remasked` are those that held a listed value. The
    counts of what is forgotten are the newest snapshot's. While a kept one has `damage`, no object is deleted.
    """

    reasons: dict[SnapshotName, list[Reason]]
    remasked: list[SnapshotName] = field(default_factory=list)
    damage: dict[SnapshotName, Cause] = field(default_factory=dict)
    has_taken_in: bool = False
    forgotten_transcripts: int = 0
    forgotten_outputs: int = 0
    freed: int = 0


@plain_errors()
def prune_archive(folder: Path, asked: Pruning) -> Pruned:
    archive = Archive(folder)
    archive.entries()  # so that a folder that is no archive is refused, not made into one
    masker = Masker()
    for path in asked.mask_from:
        add_listed_values(masker, path)
    with nullcontext() if asked.dry_run else archive.locked(), open_spool() as spool:
        pruned = Pruned(reasons_to_keep(archive.entries(), asked.policy))
        if not pruned.reasons:
            return pruned
        newest = _gather(archive, pruned, spool)
        kept = [entry for entry, reasons in pruned.reasons.items() if reasons]
        if pruned.damage and (asked.mask_from or asked.forgets):
            first = next(damaged(entry.path, cause) for entry, cause in pruned.damage.items())
            raise CaduceusError(f"nothing was changed, since a damaged snapshot cannot be rewritten: {first}")
        rewriter = _Rewriter(archive, asked, masker, _to_forget(newest.bundle.snapshot, asked), spool, pruned)
        rewriter.rewrite(kept[-1], newest, is_newest=True)  # first, for it alone must know all
        for entry in kept[:-1] if asked.mask_from or asked.forgets else ():
            rewriter.rewrite(entry, archive.open(entry))
        if not asked.dry_run:
            removed = [entry for entry, reasons in pruned.reasons.items() if not reasons]
            pruned.freed = archive.remove(removed, None if pruned.damage else archive.needed_by(kept))
    return pruned


def _gather(archive: Archive, pruned: Pruned, spool: Spool) -> Opened:
    """The newest snapshot, with whatever any other holds and it lacks. One that it could not learn from is kept."""
    *older, last = pruned.reasons
    try:
        stored, newest = archive.read(last), archive.open(last)
    except Damaged as error:
        raise CaduceusError(f"{error}; nothing was removed: take a new snapshot, then prune again") from error
    unread = set()
    for entry in reversed(older):
        faults = _take_in_from(archive, entry, newest.bundle, spool)
        if faults and (entry.number in newest.unread or newest.format == 1):
            pruned.reasons[entry].append(Reason.DAMAGED)
            unread.add(entry.number)
        if faults and pruned.reasons[entry]:
            pruned.damage[entry] = faults[0]
    stored.snapshot.masked_by = newest.bundle.snapshot.masked_by  # which is cleared whether or not any text came
    pruned.has_taken_in = newest.bundle != stored
    return newest._replace(unread=sorted(unread))


def _take_in_from(archive: Archive, entry: SnapshotName, newest: Bundle, spool: Spool) -> list[Cause]:
    """Add to the newest snapshot what an older one holds, and list the damage that was met."""
    try:
        opened = archive.open(entry)
    except Damaged as error:
        return [error.cause]
    return [error.cause for error in opened.damage] + [lost.cause for lost in take_in(opened.bundle, newest, spool)]


def _to_forget(newest: Snapshot, asked: Pruning) -> Forgotten | None:
    if not asked.forgets:
        return None
    already = newest.forgotten or Forgotten()
    ids = [session.id for profile in newest.profiles for session in profile.sessions]
    if unknown := sorted(set(asked.forget_sessions).difference(ids, already.sessions)):
        raise no_such("session", unknown[0], ids)
    if asked.forget_before is not None and asked.forget_before > now():
        raise CaduceusError("--forget-before is in the future, so it would forget what has not happened yet")
    before = max((time for time in (already.before, asked.forget_before) if time is not None), default=None)
    return Forgotten(before, sorted({*already.sessions, *asked.forget_sessions}))


@dataclass
class _Rewriter:
    """Masks and forgets in one snapshot after another. They share most bodies, so it notes those that are `clean`."""

    archive: Archive
    asked: Pruning
    masker: Masker
    forgotten: Forgotten | None
    spool: Spool
    pruned: Pruned
    clean: set[Stored] = field(default_factory=set)

    def rewrite(self, entry: SnapshotName, opened: Opened, is_newest: bool = False) -> None:
        before = bundle = opened.bundle
        if self.forgotten:
            bundle = Bundle(deepcopy(before.snapshot), before.transcripts, before.prompts, before.binaries)
            forget(bundle, self.forgotten)
        if is_newest:
            self.pruned.forgotten_transcripts = len(before.transcripts) - len(bundle.transcripts)
            self.pruned.forgotten_outputs = _count_outputs(before.snapshot) - _count_outputs(bundle.snapshot)
        if self.asked.mask_from and (masked := self._masked(bundle)):
            self.pruned.remasked.append(entry)
            bundle = masked
        if not self.asked.dry_run and (bundle != before or (is_newest and self.pruned.has_taken_in)):
            self.archive.write(entry.path, bundle, unread=opened.unread)

    def _masked(self, whole: Bundle) -> Bundle | None:
        """Mask a bundle, or give None if it holds nothing to mask."""
        suspect = Bundle(whole.snapshot, self._unseen(whole.transcripts), self._unseen(whole.prompts), whole.binaries)
        scan = SecretScan(self.masker, suspect)
        if not whole.snapshot.masked_by:  # as in format 1, whose rules missed more
            scan.finish()
        masked = conceal(suspect, self.masker, self.spool, scan.suspects)
        for before, after in ((suspect.transcripts, masked.transcripts), (suspect.prompts, masked.prompts)):
            self.clean.update(body for key, body in before.items() if _is_same(body, after.get(key)))
        is_clean = self.clean.issuperset((*suspect.transcripts.values(), *suspect.prompts.values()))
        if is_clean and (masked.snapshot, masked.binaries) == (whole.snapshot, whole.binaries):
            return None
        masked.transcripts |= {key: body for key, body in whole.transcripts.items() if body in self.clean}
        masked.prompts |= {key: body for key, body in whole.prompts.items() if body in self.clean}
        return masked

    def _unseen(self, bodies: dict[Key, Stored]) -> dict[Key, Stored]:
        return {key: body for key, body in bodies.items() if body not in self.clean}


def _is_same(body: Stored, masked: Stored | None) -> bool:
    return masked is not None and (masked == body or masked.digest == body.digest)


def _count_outputs(snapshot: Snapshot) -> int:
    outputs = [run.output for profile in snapshot.profiles for job in profile.jobs for run in job.runs]
    return sum(map(bool, outputs + [task.log_tail for board in snapshot.boards for task in board.tasks]))
