"""Snapshot, render, build and diff."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from caduceus_report.audit.comparison import compare
from caduceus_report.audit.comparison_json import Changes
from caduceus_report.audit.review import Review, review_of
from caduceus_report.audit.review.selection import Judge
from caduceus_report.errors import CaduceusError, plain_errors
from caduceus_report.fs import outputs
from caduceus_report.model import Bundle
from caduceus_report.pipeline.homes import Home, PathLike, as_path, reading
from caduceus_report.pipeline.outside import refuse_inside_its_home
from caduceus_report.pipeline.results import Result, result_of
from caduceus_report.pipeline.review import archive_of, marks_in
from caduceus_report.pipeline.stored import Location
from caduceus_report.progress import Progress, silently
from caduceus_report.render.output import check_output, staged
from caduceus_report.render.site import Look, render_site
from caduceus_report.render.theme import ECHARTS, check_theme, static_files
from caduceus_report.store.file import write_file
from caduceus_report.store.spool import open_spool
from caduceus_report.wording.language import speaking
from caduceus_report.wording.reports import no_charts
from caduceus_report.wording.times import zone_named

DEFAULT_HOME = Home()


@plain_errors()
def take_snapshot(
    output: PathLike | None = None, home: Home = DEFAULT_HOME, *, progress: Progress = silently
) -> Result:
    """Write a snapshot of the home to the file `output`, add it to `home.archive`, or both."""
    file = as_path(output)
    if file:
        home.refuse_inside(file, "the file")
        outputs.check_output_file(file, outputs.Kind.SNAPSHOT)
    elif home.archive is None:
        raise CaduceusError("say where the snapshot goes: an output file, an archive, or both")
    with reading(home, progress, archives=True) as taken:
        if file:
            write_file(taken.bundle, file)
        return result_of(file or taken.entry or Path(), taken.bundle.snapshot)


@plain_errors()
def build_report(
    output: PathLike = "out",
    home: Home = DEFAULT_HOME,
    *,
    theme: PathLike | None = None,
    tz: str | None = None,
    lang: str | None = None,
    workers: int = 1,
    progress: Progress = silently,
) -> Result:
    """Take a snapshot and render it into the folder `output`. The result's path is that of `index.html`."""
    home.refuse_inside(Path(output), "the output folder")
    _check_before_working(Path(output), theme, tz)
    with speaking(lang), reading(home, progress, archives=True, workers=workers) as taken:
        look = look_for(taken.bundle, theme, tz)
        return _render(taken.bundle, taken.entry, home.profile, Path(output), look, workers, progress)


@plain_errors()
def render_report(
    snapshot: PathLike,
    output: PathLike = "out",
    *,
    theme: PathLike | None = None,
    tz: str | None = None,
    lang: str | None = None,
    workers: int = 1,
    progress: Progress = silently,
) -> Result:
    """Render a snapshot file, an archive's newest snapshot, or `ARCHIVE@DATE`."""
    _check_before_working(Path(output), theme, tz)
    location = Location.of(snapshot)
    with speaking(lang), open_spool() as spool:
        bundle = location.salvage(spool)
        refuse_inside_its_home(bundle.snapshot, Path(output), "the output folder")
        entry = location.entry.path if location.entry else None
        return _render(bundle, entry, None, Path(output), look_for(bundle, theme, tz), workers, progress)


def diff_snapshots(old: PathLike, new: PathLike | None = None) -> dict[str, Any]:
    """What `diff --json` prints. With one argument, an archive, its two newest snapshots are compared."""
    changes: dict[str, Any] = msgspec.to_builtins(changes_between(old, new))
    return changes


@plain_errors()
def changes_between(old: PathLike, new: PathLike | None) -> Changes:
    later = Location.of(old if new is None else new)
    if new is None and later.entry is None:
        raise CaduceusError(f"{old} is one snapshot; give two, or an archive")
    # On an archive's first day nothing has changed yet, and a scheduled diff should say just that.
    earlier = (later.previous() or later) if new is None else Location.of(old)
    with open_spool() as spool:
        return compare(earlier.read(spool).snapshot, later.read(spool).snapshot)


def look_for(bundle: Bundle, theme: PathLike | None, tz: str | None) -> Look:
    return Look(zone_named(tz or bundle.snapshot.timezone), as_path(theme))


def _check_before_working(output: Path, theme: PathLike | None, tz: str | None) -> None:
    check_output(output)
    check_theme(as_path(theme))
    if tz:
        zone_named(tz)


def _render(
    bundle: Bundle, entry: Path | None, profile: str | None, output: Path, look: Look, workers: int, progress: Progress
) -> Result:
    """Write the report. `entry` is the snapshot's file in an archive, and `profile` the one that was asked for."""
    marks, damage = marks_in(archive_of(entry))

    def reviewer(judge: Judge) -> Review:
        return replace(review_of(bundle, [marks.seen], judge=judge), profile=profile)

    with staged(output) as folder:
        render_site(bundle, folder, look, None if bundle.snapshot.ticket else reviewer, workers, progress)
    result = result_of(output.absolute() / "index.html", bundle.snapshot)
    result.warnings.extend(damage)
    if ECHARTS not in static_files(look.theme):
        result.warnings.append(no_charts())
    return result
