"""A zip for a bug ticket: a report of a cut of the snapshot, that cut itself, and a summary."""

import os
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path

from caduceus_report.errors import CaduceusError, plain_errors
from caduceus_report.fs import outputs, private
from caduceus_report.fs.files import display
from caduceus_report.hermes.layout import find_home
from caduceus_report.masking import Masker, logins_in
from caduceus_report.model import Bundle, Key, Personal, Prompt, Snapshot, Transcript, all_text, load
from caduceus_report.pipeline.bundles import one_profile
from caduceus_report.pipeline.homes import Home, PathLike, as_path, reading
from caduceus_report.pipeline.outside import refuse_inside_its_home
from caduceus_report.pipeline.reports import DEFAULT_HOME, look_for
from caduceus_report.pipeline.results import Result, troubles
from caduceus_report.pipeline.stored import Location
from caduceus_report.progress import Progress, silently
from caduceus_report.render.output import write_file as write_page
from caduceus_report.render.site import Look, render_site
from caduceus_report.render.theme import check_theme
from caduceus_report.snapshot.mask import add_credentials, add_listed_values
from caduceus_report.store.file import write_file
from caduceus_report.store.spool import Spool, open_spool
from caduceus_report.ticket.anonymise import Scrubber
from caduceus_report.ticket.brief import brief_of, missing_from
from caduceus_report.ticket.extract import Cut
from caduceus_report.ticket.inventory import Inventory, inventory_of
from caduceus_report.ticket.select import Wanted, select
from caduceus_report.ticket.summary import summary_of
from caduceus_report.wording.language import speaking, tr
from caduceus_report.wording.phrases import text_of
from caduceus_report.wording.times import Times

NOTHING_WANTED = "say what to share: --skill, --session, --task, --job, --script, --since or --all"
_LOGIN_VARIABLES = ("USER", "LOGNAME", "USERNAME")


@dataclass(frozen=True, kw_only=True)
class Packed(Result):
    """What went in, for the command line to tell. `missing` says what the named jobs also use, and how to add it."""

    inventory: Inventory
    blanked_calls: int
    masks: Counter[str]
    missing: list[str]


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
    scripts: Iterable[str] = (),
    since: datetime | None = None,
    everything: bool = False,
    transcripts: bool = False,
    memory: bool = False,
    soul: bool = False,
    system_prompts: bool = False,
    note: str = "",
    theme: PathLike | None = None,
    tz: str | None = None,
    lang: str | None = None,
    progress: Progress = silently,
) -> Packed:
    """Write the zip `output` from the home, or from `snapshot` if one is given. Read it before you attach it."""
    allowed = {Personal.MEMORY: memory, Personal.SOUL: soul, Personal.SYSTEM_PROMPT: system_prompts}
    wanted = Wanted(
        skills=_names(skills),
        sessions=_names(sessions),
        tasks=_names(tasks),
        jobs=_names(jobs),
        scripts=_names(scripts),
        since=since.timestamp() if since else None,
        everything=everything and since is None,  # together they mean everything since then
        transcripts=transcripts,
        transcripts_since=home.transcripts_start,
        personal=frozenset(kind for kind, is_allowed in allowed.items() if is_allowed),
        note=note.strip().encode(errors="replace").decode(),  # an argument need not be valid text
    )
    if not wanted:
        raise CaduceusError(NOTHING_WANTED)
    if snapshot is None:
        home.refuse_inside(Path(output), "the file")
    if snapshot is not None and Path(snapshot).resolve() == Path(output).resolve():
        raise CaduceusError(f"the zip would take the place of the snapshot {snapshot}; give -o another name")
    outputs.check_output_file(Path(output), outputs.Kind.TICKET)
    check_theme(as_path(theme))
    with speaking(lang), _source(home, snapshot, progress) as (whole, spool, masker):
        refuse_inside_its_home(whole.snapshot, Path(output), "the file")
        look = look_for(whole, theme, tz)
        shown = one_profile(whole, home.profile) if snapshot is not None and home.profile else whole
        cut = Cut(wanted, select(shown.snapshot, wanted))
        exact = _cut_bundle(shown, cut, spool, progress)
        masker = masker or _masker_for_saved(whole, home)
        masker.learn([wanted.note])
        scrubber = Scrubber(whole.snapshot, wanted.personal, masker, _logins(whole.snapshot, exact))
        ticket = _scrubbed(exact, scrubber, spool, progress)
        _write(ticket, look, Path(output), progress)
        problems, warnings = troubles(shown.snapshot)
        return Packed(
            path=Path(output),
            problems=problems,
            warnings=warnings,
            inventory=inventory_of(ticket),
            blanked_calls=cut.blanked_calls,
            masks=scrubber.masks,
            missing=[text_of(line.text) for line in missing_from(ticket.snapshot)],
        )


def _names(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


@contextmanager
def _source(home: Home, snapshot: PathLike | None, progress: Progress) -> Iterator[tuple[Bundle, Spool, Masker | None]]:
    """With a live home comes its masker, which knows the secrets that the reporter's note may repeat."""
    if snapshot is None:
        with reading(home, progress) as taken:
            yield taken.bundle, taken.spool, taken.masker
        return
    with open_spool() as spool:
        yield Location.of(snapshot).read(spool), spool, None


def _cut_bundle(whole: Bundle, cut: Cut, spool: Spool, progress: Progress) -> Bundle:
    """The ticket, before it is anonymised."""
    ticket = Bundle(cut.snapshot(whole.snapshot))
    for profile in ticket.snapshot.profiles:
        prompt_ids: dict[str, str] = {}
        for done, session in enumerate(profile.sessions):
            progress(tr("Cutting the ticket"), done, len(profile.sessions))
            key, prompt_key = Key(profile.name, session.id), Key(profile.name, session.prompt_id or "")
            if session.id in cut.selection.profiles[profile.name].transcripts and key in whole.transcripts:
                ticket.transcripts[key] = spool.add(cut.transcript(load(whole.transcripts[key], Transcript)))
            if prompt_key in whole.prompts and prompt_key.id not in prompt_ids:
                prompt_ids[prompt_key.id] = session.id  # its own id may be that of a session that stays behind
                ticket.prompts[key] = spool.add(cut.prompt(load(whole.prompts[prompt_key], Prompt), session.id))
            session.prompt_id = prompt_ids.get(prompt_key.id)
    return ticket


def _masker_for_saved(whole: Bundle, home: Home) -> Masker:
    """A masker for the reporter's note, and for a saved snapshot, which an older release may have masked less."""
    masker = Masker({key for profile in whole.snapshot.profiles for key in profile.env_keys})
    for path in home.mask_files:
        add_listed_values(masker, path)
    if not (home.keys_only or home.demo):
        with suppress(CaduceusError):  # a saved snapshot needs no home
            layout = find_home(as_path(home.path))
            if display(layout.root) == whole.snapshot.home:
                add_credentials(masker, layout)
    masker.learn(_texts_of(whole))
    return masker


def _logins(whole: Snapshot, ticket: Bundle) -> set[str]:
    """The user's own login, and those that the snapshot or the ticket's messages give away."""
    found = {login for text in chain(set(all_text(whole)), _texts_of(ticket)) for login in logins_in(text)}
    return found | set(filter(None, map(os.environ.get, _LOGIN_VARIABLES)))


def _texts_of(bundle: Bundle) -> Iterator[str]:
    yield from set(all_text(bundle.snapshot))
    for stored in bundle.transcripts.values():
        with suppress(CaduceusError):  # damage matters only in what goes on the ticket, and that has been read
            yield from all_text(load(stored, Transcript))


def _scrubbed(exact: Bundle, scrubber: Scrubber, spool: Spool, progress: Progress) -> Bundle:
    ticket = Bundle(scrubber.snapshot(exact.snapshot))
    for done, stored in enumerate(exact.transcripts.values()):
        progress(tr("Anonymising"), done, len(exact.transcripts))
        transcript = scrubber.scrub(load(stored, Transcript))
        ticket.transcripts[Key(transcript.profile, transcript.id)] = spool.add(transcript)
    for stored in exact.prompts.values():
        prompt = scrubber.scrub(load(stored, Prompt))
        ticket.prompts[Key(prompt.profile, prompt.id)] = spool.add(prompt)
    return ticket


def _write(ticket: Bundle, look: Look, output: Path, progress: Progress) -> None:
    summary = summary_of(ticket.snapshot, brief_of(ticket), Times(look.zone, ticket.snapshot.taken_at))
    with private.scratch_folder() as folder:
        render_site(ticket, folder, look, progress=progress)
        write_file(ticket, folder / "snapshot.json")
        write_page(folder, "summary.md", summary.encode())
        _zip(folder, output)


def _zip(folder: Path, output: Path) -> None:
    with (
        outputs.writing(output, outputs.Kind.TICKET) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            archive.write(path, path.relative_to(folder).as_posix())
