"""From a home to a masked snapshot."""

import hashlib
import platform
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec

from caduceus_report.fs.files import display
from caduceus_report.hermes.home import HomeReader
from caduceus_report.hermes.layout import Layout
from caduceus_report.masking import Masker
from caduceus_report.model import (
    FORMAT,
    Bundle,
    FileHistory,
    Key,
    Prompt,
    PromptPart,
    Session,
    Snapshot,
    Stored,
    Transcript,
    one_line,
    shorten,
)
from caduceus_report.processes import helper_pool
from caduceus_report.progress import Progress, silently
from caduceus_report.snapshot import mask, merge
from caduceus_report.snapshot.secret_scan import SecretScan
from caduceus_report.store.spool import Spool
from caduceus_report.version import __version__
from caduceus_report.wording.language import tr

GENERATOR = f"caduceus-report {__version__}"
LONGEST_RATIONALE = 1500
LONGEST_OPENING = 120
LOG_TAIL_LINES = 60


@dataclass(frozen=True)
class Request:
    """What to read, and how. Sessions last active before `transcripts_since` count, but their messages are not kept."""

    layout: Layout
    now: float
    zone: ZoneInfo
    profile: str | None = None
    baseline: Path | None = None
    mask_from: tuple[Path, ...] = ()
    keys_only: bool = False
    transcripts_since: float | None = None
    keeps_transcripts: bool = True
    skips_unchanged_sessions: bool = False
    masks: bool = True
    workers: int = 1


def take(
    request: Request,
    spool: Spool,
    previous: Bundle | None = None,
    progress: Progress = silently,
    masker: Masker | None = None,
) -> Bundle:
    """Read the home, mask what was read, and merge it with the `previous` snapshot of the archive.

    A caller with more text to mask brings the `masker`, which afterwards knows all of the home's secrets.
    """
    reader = _reader(request, request.profile)
    masker = masker or masker_for(request)
    with helper_pool(1) if request.workers > 1 else nullcontext() as helper:
        scan = SecretScan(masker, previous, helper) if request.masks else None
        bundle = _read(request, reader, scan, spool, previous, progress)

    profiles_in_home = set(request.layout.profiles)
    conceal = partial(mask.conceal, masker=masker, spool=spool, suspects=scan.suspects) if scan else None
    if conceal:
        masker.keep_apart(profiles_in_home)
        profiles_in_home |= set(map(masker.mask, profiles_in_home))  # as the archive may name them
        bundle = conceal(bundle, progress=progress)
    _abridge(bundle.snapshot)

    if previous:
        if not request.keeps_transcripts:
            previous = Bundle(previous.snapshot, binaries=previous.binaries)
        merge.merge(previous, bundle, profiles_in_home, spool, conceal)
    if scan:
        scan.seal(bundle.snapshot)
    return bundle


def _reader(request: Request, profile: str | None) -> HomeReader:
    return HomeReader(request.layout, profile, request.baseline, request.zone, request.now)


def masker_for(request: Request) -> Masker:
    """A masker that knows the values in the credential files of every profile, and those that the user listed."""
    masker = Masker(_reader(request, request.profile).env_keys)
    if request.masks and not request.keys_only:
        mask.add_credentials(masker, request.layout)
    for path in request.mask_from:
        mask.add_listed_values(masker, path)
    return masker


def _read(
    request: Request,
    reader: HomeReader,
    scan: SecretScan | None,
    spool: Spool,
    previous: Bundle | None,
    progress: Progress,
) -> Bundle:
    """The home in its exact words. By the end, `scan` has seen all of it, the profiles that are not shown too."""
    intake = _Intake(request, scan, spool, progress)
    earlier, skips = previous.snapshot if previous else None, request.skips_unchanged_sessions
    reading = reader.read(intake, earlier, skips)
    if scan:
        scan.add_reading(reading)
        for name in sorted(request.layout.profiles.keys() - request.layout.select(request.profile)):
            unkept = _Intake(replace(request, keeps_transcripts=False), scan, spool, progress)
            scan.add_reading(_reader(request, name).read(unkept, earlier if skips else None, skips))
        scan.finish()
    snapshot = Snapshot(
        format=FORMAT,
        generator=GENERATOR,
        taken_at=request.now,
        timezone=request.zone.key,
        home=display(request.layout.root),
        system=f"{platform.system()} {platform.machine()}",
        transcripts_since=request.transcripts_since,
        profiles=reading.profiles,
        boards=reading.boards,
        sources=reading.sources,
    )
    binaries: dict[str, Stored] = {digest: spool.add_bytes(data) for digest, data in reading.binaries.items()}
    return Bundle(snapshot, intake.transcripts, intake.prompts, binaries)


class _Intake:
    """Takes each session as it is read: shows it to the scan, and sets it aside until all secrets are known."""

    def __init__(self, request: Request, scan: SecretScan | None, spool: Spool, progress: Progress) -> None:
        self._request = request
        self._scan = scan
        self._spool = spool
        self._progress = progress
        self._prompt_ids: dict[tuple[str, bytes], str] = {}
        self._done: Counter[str] = Counter()
        self.transcripts: dict[Key, Stored] = {}
        self.prompts: dict[Key, Stored] = {}

    def __call__(self, session: Session, transcript: Transcript, parts: list[PromptPart], total: int) -> None:
        key = Key(transcript.profile, session.id)
        self._done[key.profile] += 1
        self._progress(tr("Reading sessions ({profile})", profile=key.profile), self._done[key.profile], total)
        is_wanted = not session.is_older_than(self._request.transcripts_since) and not session.unreadable
        is_kept = is_wanted and self._request.keeps_transcripts
        self._take(transcript, key, self.transcripts if is_kept else None)
        if not parts:
            return
        identity = (key.profile, hashlib.sha256(msgspec.json.encode(parts)).digest())
        if identity not in self._prompt_ids:
            self._take(Prompt(*key, parts), key, self.prompts if is_kept else None)
        if is_wanted:
            self._prompt_ids.setdefault(identity, session.id)
        if is_kept:
            session.prompt_id = self._prompt_ids[identity]

    def _take(self, body: Transcript | Prompt, key: Key, into: dict[Key, Stored] | None) -> None:
        stored = None
        if into is not None:
            stored = into[key] = self._spool.add(body)
        if self._scan:
            self._scan.add(body, stored)


def _abridge(snapshot: Snapshot) -> None:
    """Cut long texts short. This comes after masking, which would not know the half of a secret."""
    for profile in snapshot.profiles:
        for session in profile.sessions:
            session.opening = one_line(session.opening, LONGEST_OPENING)
        for file, *_ in profile.files():
            _abridge_history(file)
    for task in (task for board in snapshot.boards for task in board.tasks):
        task.log_tail = "\n".join(task.log_tail.split("\n")[-LOG_TAIL_LINES:])


def _abridge_history(file: FileHistory) -> None:
    rationales = [revision.rationale for revision in file.revisions] + [attempt.rationale for attempt in file.attempts]
    for rationale in filter(None, rationales):
        rationale.text = shorten(rationale.text, LONGEST_RATIONALE)
    for hint in (hint for revision in file.revisions for hint in revision.hints):
        hint.detail = shorten(hint.detail, LONGEST_RATIONALE)
    for attempt in file.attempts:
        attempt.error = shorten(attempt.error, LONGEST_RATIONALE)
