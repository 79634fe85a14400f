"""Histories in a terminal."""

from rich.cells import cell_len, set_cell_size

from caduceus_report.audit.file_lookup import status_of_file
from caduceus_report.audit.flags import Flag, flags_of
from caduceus_report.audit.revision_times import attempts_since, revisions_since
from caduceus_report.audit.timeline import time_to_list
from caduceus_report.cli.terminal import out, out_diff, out_indented
from caduceus_report.lineage.diff import TextDiff, base_of, step
from caduceus_report.model import (
    Action,
    FileHistory,
    FileKind,
    Place,
    Presence,
    Revision,
    TrackedFile,
    one_line,
    revision_label,
)
from caduceus_report.wording import hints, problems, words
from caduceus_report.wording import log as say
from caduceus_report.wording.times import Times

_LABEL_WIDTH = 9
_DIGEST_LENGTH = 12


def changes_since(file: FileHistory, since: float | None) -> list[tuple[int, Revision]]:
    return [(index, revision) for index, revision in revisions_since(file, since) if revision.is_change]


def print_table(files: list[TrackedFile], times: Times, since: float | None) -> None:
    """Print a line for each file that changed, the latest first, with the warnings that still stand."""
    rows = []
    for named in files:
        if changes := changes_since(named.file, since):
            last, flags = changes[-1][1], flags_of(named)
            at = time_to_list(last, times.now)
            warnings = dict.fromkeys(
                say.flag_label(f.rule, False) for i, _ in changes for f in flags[i] if f.is_warning
            )
            note = say.deed(named.file.path, last) + (f"  [{words.joined(warnings)}]" if warnings else "")
            rows.append((at or 0, (one_line(named.name, 200), f"{len(changes):,}", times.day(at), note)))
    table = [(*say.columns(), ""), *(row for _, row in sorted(rows, key=lambda row: -row[0]))] if rows else []
    width = max((cell_len(row[0]) for row in table), default=0)
    for name, count, day, note in table:
        out(f"{set_cell_size(name, width)}  {_to_the_right(count, 7)}  {_to_the_right(day, 11)}  {note}".rstrip())
    out(say.tally(len(rows), len(files)))


def _to_the_right(text: str, width: int) -> str:
    return " " * (width - cell_len(text)) + text


def print_history(
    named: TrackedFile, titles: dict[str, str], times: Times, since: float | None, with_diffs: bool
) -> None:
    file, flags = named.file, flags_of(named)
    has_status = not named.is_supporting and named.kind is not FileKind.SETTINGS
    status = words.status_name(status_of_file(named)) if has_status else ""
    title = f" {one_line(named.setup.title, 80)}" if named.setup and named.setup.title else ""
    problem = problems.cause(file.problem) or (say.not_text() if file.presence is Presence.BINARY else "")
    out(words.labelled(words.with_note(file.path + title, status), problem), bold=True)
    revisions = revisions_since(file, since)
    if since is not None and not revisions:
        out(say.nothing_since(times.full(since)))
    for index, revision in reversed(revisions):
        is_now = index == len(file.revisions) - 1 and file.presence in (Presence.PRESENT, Presence.BINARY)
        digest = (revision.sha256 or "")[:_DIGEST_LENGTH]
        out()
        out(" ".join(filter(None, (say.revision(revision_label(index)), digest, "(NOW)" if is_now else ""))), "yellow")
        _field("change", say.change(file.path, revision))
        _print_revision(revision, flags[index], titles, times)
        if with_diffs:
            _print_patch(file, index)
    for attempt in reversed(attempts_since(file, since)):
        out()
        out(say.attempt(attempt.setback), "yellow")
        _field("date", times.full(attempt.at))
        _print_session(attempt.place, titles)
        _field("error", one_line(attempt.error, 160))
    out()


def _field(name: str, value: str, colour: str | None = None) -> None:
    if value:
        label = say.FIELDS[name]
        out(f"{label}{' ' * max(_LABEL_WIDTH - cell_len(label), 1)}{value}".rstrip(), colour)


def _print_under_field(text: str) -> None:
    if text:
        out_indented(one_line(text, 240), " " * _LABEL_WIDTH)


def _print_session(place: Place | None, titles: dict[str, str]) -> None:
    if place:
        _field("session", f"{place.session_id} {one_line(titles.get(place.session_id, ''), 80)}")


def _print_revision(revision: Revision, flags: list[Flag], titles: dict[str, str], times: Times) -> None:
    if revision.action is not Action.SHIPPED:
        _field("date", times.full(revision.at) if revision.is_dated else times.of(revision))
    _print_session(revision.place, titles)
    _field("commit", revision.commit[:_DIGEST_LENGTH])
    if not revision.is_gone:
        _field("text", say.certainty(revision))
    for flag in flags:
        said = say.flag(flag.rule, flag.is_undone, flag.line, flag.detail)
        _field(flag.severity.code, said, "red" if flag.is_warning else None)
        _print_under_field(flag.text and f"{flag.side} {flag.text}")
    for hint in revision.hints:
        _field("hint", words.labelled(times.moment(hint.at) if hint.at else "", hints.hint(hint)))
        _print_under_field(hint.detail)
    if revision.rationale:
        _field("reason", words.VOICES[revision.rationale.voice])
        out()
        out_indented(revision.rationale.text)


def _print_patch(file: FileHistory, index: int) -> None:
    diff = step(file.revisions, index)
    if diff is None:
        for fragment in file.revisions[index].fragments:
            asked = TextDiff(fragment.old, fragment.new)
            lines = [line.sign + line.text for block in asked.blocks for line in asked.lines(block)]
            out_diff("\n".join(["", f"@@ {say.as_asked()} @@", *lines]))
    elif diff.added or diff.removed:
        base = base_of(file.revisions, index)
        old = f"a/{file.path}\t{revision_label(base)}" if diff.old and base is not None else "/dev/null"
        new = f"b/{file.path}\t{revision_label(index)}" if diff.new else "/dev/null"
        out(f"\n--- {old}\n+++ {new}", bold=True)
        out_diff(diff.unified())
