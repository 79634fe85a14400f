"""Reading a home, real or invented, with whatever its archive remembers."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from caduceus_report.errors import CaduceusError
from caduceus_report.fs import private
from caduceus_report.fs.files import display, real
from caduceus_report.hermes.layout import Layout, find_home
from caduceus_report.hermes.package import unpacked_home
from caduceus_report.lineage.altered_text import could_be
from caduceus_report.masking import Masker
from caduceus_report.model import (
    Bundle,
    Cause,
    Item,
    Problem,
    Snapshot,
    Source,
    SourceKind,
    SourceState,
    Topic,
    Why,
    map_text,
)
from caduceus_report.pipeline import demo
from caduceus_report.pipeline.moments import local_zone, now
from caduceus_report.progress import Progress, silently
from caduceus_report.snapshot.build import Request, masker_for, take
from caduceus_report.snapshot.catch_up import Knowledge, correct_clock, knowledge_of
from caduceus_report.snapshot.forget import active_since, keep_messages_of
from caduceus_report.snapshot.glance import Question, glance
from caduceus_report.store.archive import Archive
from caduceus_report.store.damage import damage_in, note_damage
from caduceus_report.store.spool import Spool, open_spool

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Home:
    """Which home to read and how. Each field is the command-line option of the same name; `path` is `--home`."""

    path: PathLike | None = None
    demo: bool = False
    profile: str | None = None
    baseline: PathLike | None = None
    archive: PathLike | None = None
    home_moved: bool = False
    mask_from: PathLike | Sequence[PathLike] = ()
    keys_only: bool = False
    transcripts_since: datetime | None = None

    @property
    def mask_files(self) -> tuple[Path, ...]:
        listed = [self.mask_from] if isinstance(self.mask_from, str | os.PathLike) else self.mask_from
        return tuple(map(Path, listed))

    @property
    def transcripts_start(self) -> float | None:
        return max(self.transcripts_since.timestamp(), 0) if self.transcripts_since else None

    def refuse_inside(self, path: Path, what: str) -> None:
        if not self.demo and (layout := find_home(as_path(self.path))).contains(path):
            raise CaduceusError(
                f"{what} {path} is inside the Hermes home {layout.root}, which is only read; choose another place"
            )


@dataclass(frozen=True)
class Taken:
    """A snapshot that was just read. `previous` is the snapshot before it, and `entry` its own file in the archive."""

    bundle: Bundle
    previous: Snapshot | None
    entry: Path | None
    spool: Spool
    masker: Masker | None = None  # if every session was read


def as_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)


@contextmanager
def reading(
    home: Home,
    progress: Progress = silently,
    *,
    archives: bool = False,
    about: Question | None = None,
    masks: bool = True,
    workers: int = 1,
) -> Iterator[Taken]:
    """Read the home. With `archives` the snapshot is added to the archive.

    With a question `about` some files, it has one profile and no messages, and only those files are sure to be whole.
    """
    archive = None if home.archive is None else Archive(Path(home.archive))
    if archive:
        home.refuse_inside(archive.folder, "the archive")
    with ExitStack() as stack:
        layout = _layout(home, stack)
        stack.enter_context(private.scratch_outside(layout.contains))
        spool = stack.enter_context(open_spool())
        with ExitStack() as writing:
            if archive and archives:
                writing.enter_context(archive.locked())
            request = _request(home, layout, about is not None, masks, workers)
            known = knowledge_of(archive, spool) if archive else Knowledge()
            previous = known.bundle
            if home.demo:
                request = demo.at_the_time_of(previous, request)
                previous = demo.play(request, spool, previous)
            elif archive and previous:
                _check_same_home(previous.snapshot, layout, archive, home.home_moved)
                correct_clock(previous.snapshot, request.now)
            masker = None
            bundle = glance(request, spool, previous, about) if about and previous else None
            if bundle is None:
                masker = masker_for(request)
                bundle = take(request, spool, previous, progress, masker)
            _label(bundle, home, layout, archive)
            note_damage(bundle.snapshot, known.problems)
            entry = _add(bundle, archive, known, progress) if archive and archives else None
        yield Taken(_only(bundle, request), previous.snapshot if previous else None, entry, spool, masker)


def _label(bundle: Bundle, home: Home, layout: Layout, archive: Archive | None) -> None:
    """Say in the snapshot where it came from."""
    if home.demo:
        demo.relabel(bundle, layout)
    elif layout.package:  # where it was unpacked means nothing to anyone
        unpacked, place = display(layout.root), layout.place_of(layout.root)
        bundle.snapshot = map_text(bundle.snapshot, lambda text: text.replace(unpacked, place))
        bundle.snapshot.home = bundle.snapshot.package = place
    snapshot = bundle.snapshot
    snapshot.sources += _remarks(archive, layout)
    snapshot.archive = archive.place if archive else ""
    snapshot.baseline = display(Path(home.baseline).absolute()) if home.baseline else ""


def _add(bundle: Bundle, archive: Archive, known: Knowledge, progress: Progress) -> Path:
    """If a body of the last snapshot was damaged, that snapshot is to be tried again too."""
    has_lost_bodies = any(problem not in known.problems for problem in damage_in(bundle.snapshot))
    return archive.add(bundle, progress, known.unread | ({archive.find().number} if has_lost_bodies else set()))


def _layout(home: Home, stack: ExitStack) -> Layout:
    if home.demo:
        return Layout(stack.enter_context(private.scratch_folder()))
    found = find_home(as_path(home.path))
    return stack.enter_context(unpacked_home(found.home)) if found.home.is_file() else found


def _request(home: Home, layout: Layout, for_history: bool, masks: bool, workers: int) -> Request:
    return Request(
        layout=layout,
        now=now(),
        zone=local_zone(),
        profile=home.profile or (layout.own_profile if for_history else None),
        baseline=layout.root / "hermes-agent" if home.demo else as_path(home.baseline),
        mask_from=home.mask_files,
        keys_only=home.keys_only,
        transcripts_since=home.transcripts_start,
        keeps_transcripts=not for_history,
        masks=masks,
        workers=workers,
    )


def _check_same_home(previous: Snapshot, layout: Layout, archive: Archive, has_moved: bool) -> None:
    if previous.is_demo:
        raise CaduceusError(f"the archive {archive.folder} is of the demo; give your home an archive of its own")
    place = layout.place_of(layout.root)
    is_same = could_be(previous.home, place)  # a part of its path may have been masked
    if not (has_moved or is_same or real(Path(previous.home.replace("\0", ""))) == real(Path(place))):
        raise CaduceusError(
            f"the archive {archive.folder} was made from {previous.home}, not {place}; "
            "if this is the same home, moved, pass --home-moved"
        )


def _remarks(archive: Archive | None, layout: Layout) -> list[Source]:
    notes = []
    if archive and not archive.exists:
        notes.append(Problem(Item(display(archive.folder)), Cause(Why.NOT_AN_ARCHIVE_YET)))
    if not layout.looks_like_a_home:
        notes.append(Problem(Item(layout.place_of(layout.home)), Cause(Why.NOT_A_HOME)))
    return [Source(SourceKind.HOME, "", Topic.HISTORY, SourceState.ABSENT, warnings=notes)] if notes else []


def _only(bundle: Bundle, request: Request) -> Bundle:
    """Leave out the profiles and the older messages that were not asked for, but that the archive keeps."""
    if request.transcripts_since is not None:
        keep_messages_of(bundle, active_since(bundle.snapshot, request.transcripts_since))
    if request.profile is None and request.layout.home == request.layout.root:
        return bundle
    left_out = request.layout.profiles.keys() - request.layout.select(request.profile)
    # The name that was asked for may be masked by now.
    return bundle.with_profiles({profile.name for profile in bundle.snapshot.profiles_read} - left_out)
