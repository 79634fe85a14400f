"""A zip for a bug ticket: a report of a cut of the snapshot, that cut itself, and a summary."""

import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from caduceus_report.audit.lookup import no_such
from caduceus_report.errors import CaduceusError, plain_errors
from caduceus_report.fs import private
from caduceus_report.masking import Masker
from caduceus_report.model import Bundle, Key, Personal, Prompt, Snapshot, Transcript, load
from caduceus_report.pipeline.homes import Home, PathLike, as_path, reading
from caduceus_report.pipeline.reports import DEFAULT_HOME, check_output_file, look_for, refuse_inside_its_home
from caduceus_report.pipeline.results import Result, troubles
from caduceus_report.pipeline.stored import Location
from caduceus_report.progress import Progress, silently
from caduceus_report.render.site import render_site
from caduceus_report.render.theme import check_theme
from caduceus_report.render.writer import write_file as write_page
from caduceus_report.snapshot.mask import add_listed_values
from caduceus_report.store.file import write_file
from caduceus_report.store.spool import Spool, open_spool
from caduceus_report.ticket.anonymise import Scrubber
from caduceus_report.ticket.extract import Cut
from caduceus_report.ticket.inventory import Inventory, inventory_of
from caduceus_report.ticket.select import Wanted, select
from caduceus_report.ticket.summary import summary_of, tool_errors

NOTHING_WANTED = "say what to share: --skill, --session, --task, --job, --since or --all"


@dataclass(frozen=True, kw_only=True)
class Packed(Result):
    """What went in, for the command line to tell."""

    inventory: Inventory
    blanked_calls: int
    masks: Counter[str]


@plain_errors()
def share_ticket(
    output: PathLike,
    home: Home = DEFAULT_HOME,
    *,
    snapshot: PathLike | None = None,
    skills: Iterable[str] = (),
    sessions: Iterable[str] = (),
    tasks: Iterable[str] = (),
    jobs: Iterable[str] = (),
    since: datetime | None = None,
    everything: bool = False,
    transcripts: bool = False,
    memory: bool = False,
    soul: bool = False,
    system_prompts: bool = False,
    theme: PathLike | None = None,
    tz: str | None = None,
    progress: Progress = silently,
) -> Packed:
    """Write the zip `output` from the home, or from `snapshot` if one is given. Read it before you attach it."""
    allowed = {Personal.MEMORY: memory, Personal.SOUL: soul, Personal.SYSTEM_PROMPT: system_prompts}
    wanted = Wanted(
        skills=_names(skills),
        sessions=_names(sessions),
        tasks=_names(tasks),
        jobs=_names(jobs),
        since=since.timestamp() if since else None,
        everything=everything and since is None,  # together they mean everything since then
        transcripts=transcripts,
        transcripts_since=home.transcripts_start,
        personal=frozenset(kind for kind, is_allowed in allowed.items() if is_allowed),
    )
    if not wanted:
        raise CaduceusError(NOTHING_WANTED)
    check_output_file(Path(output), home if snapshot is None else None)
    if snapshot is not None and Path(snapshot).resolve() == Path(output).resolve():
        raise CaduceusError(f"the zip would take the place of the snapshot {snapshot}; give -o another name")
    check_theme(as_path(theme))
    with _source(home, snapshot, progress) as (whole, spool):
        refuse_inside_its_home(whole, Path(output), "the file")
        look = look_for(whole, theme, tz)
        scrubber = Scrubber(whole.snapshot, wanted.personal, _masker(whole.snapshot, home))
        if snapshot is not None and home.profile:
            _keep_profile(whole.snapshot, home.profile)
        cut = Cut(wanted, select(whole.snapshot, wanted))
        ticket, failed_calls = _cut_bundle(whole, cut, scrubber, spool, progress)
        with private.scratch_folder() as folder:
            render_site(ticket, folder, look, progress=progress)
            write_file(ticket, folder / "snapshot.json")
            write_page(folder, "summary.md", summary_of(ticket.snapshot, failed_calls, look.zone).encode())
            _zip(folder, Path(output))
    problems, warnings = troubles(whole.snapshot)
    return Packed(
        path=Path(output),
        problems=problems,
        warnings=warnings,
        inventory=inventory_of(ticket.snapshot, len(ticket.transcripts), len(ticket.prompts)),
        blanked_calls=cut.blanked_calls,
        masks=scrubber.masks,
    )


def _names(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


@contextmanager
def _source(home: Home, snapshot: PathLike | None, progress: Progress) -> Iterator[tuple[Bundle, Spool]]:
    if snapshot is None:
        with reading(home, progress) as taken:
            yield taken.bundle, taken.spool
        return
    with open_spool() as spool:
        yield Location.of(snapshot).read(spool), spool


def _keep_profile(snapshot: Snapshot, name: str) -> None:
    if (profile := snapshot.profile(name)) is None:
        raise no_such("profile", name, [profile.name for profile in snapshot.profiles])
    snapshot.profiles = [profile]


def _masker(snapshot: Snapshot, home: Home) -> Masker:
    """The snapshot is masked already, but perhaps by an older release, or without `--mask-from`."""
    masker = Masker({key for profile in snapshot.profiles for key in profile.env_keys})
    for path in home.mask_files:
        add_listed_values(masker, path)
    return masker


def _cut_bundle(
    whole: Bundle, cut: Cut, scrubber: Scrubber, spool: Spool, progress: Progress
) -> tuple[Bundle, list[str]]:
    """The ticket, and a line for the summary on each tool call in it that failed."""
    snapshot = cut.snapshot(whole.snapshot)
    ticket = Bundle(snapshot)
    failed_calls = []
    for profile in snapshot.profiles:
        prompt_ids: dict[str, str] = {}
        for done, session in enumerate(profile.sessions):
            progress("Cutting the ticket", done, len(profile.sessions))
            key, prompt_key = Key(profile.name, session.id), Key(profile.name, session.prompt_id or "")
            if session.id in cut.selection.profiles[profile.name].transcripts and key in whole.transcripts:
                transcript = scrubber.scrub(cut.transcript(load(whole.transcripts[key], Transcript)))
                ticket.transcripts[Key(transcript.profile, transcript.id)] = spool.add(transcript)
                failed_calls += tool_errors(transcript)
            if prompt_key in whole.prompts and prompt_key.id not in prompt_ids:
                prompt_ids[prompt_key.id] = session.id  # its own id may be that of a session that stays behind
                prompt = scrubber.scrub(cut.prompt(load(whole.prompts[prompt_key], Prompt), session.id))
                ticket.prompts[Key(prompt.profile, prompt.id)] = spool.add(prompt)
            session.prompt_id = prompt_ids.get(prompt_key.id)
    ticket.snapshot = scrubber.snapshot(snapshot)
    return ticket, failed_calls


def _zip(folder: Path, output: Path) -> None:
    with (
        private.replacing(output) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            archive.write(path, path.relative_to(folder).as_posix())
