"""The whole report. Worker processes write the transcripts while this one writes the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

import jinja2
import msgspec

from caduceus_report.audit.review import Review
from caduceus_report.audit.review.selection import Judge
from caduceus_report.audit.scope import Scope, scopes
from caduceus_report.audit.timeline import Event, events_of
from caduceus_report.errors import CaduceusError
from caduceus_report.model import Bundle
from caduceus_report.progress import Progress, silently
from caduceus_report.render import search
from caduceus_report.render.batches import batches_of
from caduceus_report.render.frame import counts_of, frame_of
from caduceus_report.render.kept_flags import KeptFlags
from caduceus_report.render.links import Index, Links
from caduceus_report.render.output import Output
from caduceus_report.render.pages import (
    actions,
    lineage,
    overview,
    plugins,
    sessions,
    skills,
    soul_and_memory,
    sources,
    tasks,
    ticket,
    timeline,
    usage,
)
from caduceus_report.render.pages.review import write as write_review
from caduceus_report.render.script_words import script_catalogue
from caduceus_report.render.theme import ECHARTS, static_files
from caduceus_report.render.workers import running
from caduceus_report.render.writer import Writer
from caduceus_report.wording.language import tr
from caduceus_report.wording.times import Times

VIEWS = (
    skills.write,
    soul_and_memory.write,
    sessions.write,
    usage.write,
    tasks.write,
    plugins.write,
    sources.write,
    lineage.write_setup,
)


@dataclass(frozen=True)
class Look:
    zone: ZoneInfo
    theme: Path | None = None


def render_site(
    bundle: Bundle,
    output: Output | Path,
    look: Look,
    reviewer: Callable[[Judge], Review] | None = None,
    workers: int = 1,
    progress: Progress = silently,
) -> None:
    """Write every file of the report.

    `reviewer` makes the review, and is called while the workers write. A ticket has none, and a first page of its own.
    """
    profiles = scopes(bundle.snapshot)
    if not profiles:
        raise CaduceusError("the snapshot holds no profile, so there is nothing to render")
    output = output if isinstance(output, Output) else Output(output)
    events = [events_of(scope) for scope in profiles]
    writers = _writers(bundle, profiles, output, look, has_review=reviewer is not None)
    batches = [batch for scope, own in zip(profiles, events, strict=True) for batch in batches_of(scope, own, bundle)]
    try:
        with running(batches, writers, workers, progress) as finish:
            review = reviewer(KeptFlags(writers[profiles[0].profile.name])) if reviewer else None
            shards = []
            for scope, own in zip(profiles, events, strict=True):
                writer = writers[scope.profile.name]
                writer.daily.update(counts_of(scope, len(own), review))
                _write_views(writer, scope, own, review)
                shards += search.write_catalogue(writer, scope)
            if review:
                write_review(writers, review)
            else:
                ticket.write(writers, bundle)
            written = finish()
        shards += (batch.shard for batch in written)
        for scope in profiles:
            name = scope.profile.name
            packs = [batch.actions for batch in reversed(written) if batch.profile == name]
            actions.write(writers[name], scope, bundle, packs)
            search.write_page(writers[name], shards)
    except jinja2.TemplateError as error:
        if look.theme is None:
            raise
        raise CaduceusError(f"a template in --theme {look.theme} is faulty: {error}") from error
    for name, path in static_files(look.theme).items():
        output.write(f"static/{name}", path.read_bytes())
    output.write("static/words.js", b"const catalogue = %s;\n" % msgspec.json.encode(script_catalogue(look.theme)))
    output.paths()


def _write_views(writer: Writer, scope: Scope, events: list[Event], review: Review | None) -> None:
    writer.write("frame.js", b"caduceus.showDaily(%s);\n" % msgspec.json.encode(writer.daily))
    if review:
        overview.write(writer, scope, events, review)
    timeline.write(writer, scope, events)
    for write in VIEWS:
        write(writer, scope)


def _writers(bundle: Bundle, profiles: list[Scope], output: Output, look: Look, has_review: bool) -> dict[str, Writer]:
    snapshot = bundle.snapshot
    times = Times(look.zone, snapshot.taken_at)
    indexes = tuple(Index.of(scope, bundle) for scope in profiles)
    folders = {scope.profile.name: index.folder for scope, index in zip(profiles, indexes, strict=True)}
    taken = tr("Snapshot {time}", time=times.full(times.now))
    has_charts = ECHARTS in static_files(look.theme)
    return {
        scope.profile.name: Writer(
            output,
            look.theme,
            frame_of(scope, folders, has_review, has_charts),
            Links(index, indexes, has_folders=snapshot.ticket is None and not snapshot.is_demo),
            times,
            {"taken": taken},
        )
        for scope, index in zip(profiles, indexes, strict=True)
    }
