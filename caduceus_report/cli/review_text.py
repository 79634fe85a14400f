"""The review in a terminal."""

from itertools import groupby

from caduceus_report.audit.review import JudgedChange, Review
from caduceus_report.audit.review.cards import ReviewCard, byline_of, card_of
from caduceus_report.audit.review.rows import ReviewRow, rows_of
from caduceus_report.audit.review.summary import done_command, summary_of
from caduceus_report.cli.terminal import out, out_diff
from caduceus_report.model import one_line, revision_label
from caduceus_report.wording import flags, review_rows, words
from caduceus_report.wording import review as say
from caduceus_report.wording.phrases import Phrase, text_of
from caduceus_report.wording.times import Times

_COLOURS = {"+": "green", "-": "red"}


def print_review(review: Review, times: Times, with_diffs: bool, offers_done: bool) -> None:
    headings = say.headings()
    out(_plain(summary_of(review, times)), bold=True)
    if review.flagged:
        out(f"\n{headings['flagged']}", "yellow")
    for are_earlier, items in groupby(review.flagged, review.is_earlier):
        if are_earlier:
            out(f"\n{say.earlier_heading(times.day(review.period.start))}", "yellow")
        for item in items:
            _print_card(card_of(item, review, times), with_diffs)
    if rows := rows_of(review):
        out(f"\n{headings['other']}\n", "yellow")
    for row in rows:
        _print_row(row, times, with_diffs, "  ")
    if review.undated:
        out(f"\n{say.undated(review.undated)}")
    for name, findings in (("work", review.work), ("upkeep", review.upkeep)):
        if findings:
            out(f"\n{headings[name]}\n", "yellow")
        for found in findings:
            out(f"  {one_line(str(found), 400)}")
    if offers_done and (command := done_command(review, times)):
        out(f"\n{say.seen_it_all(command)}")


def _plain(said: Phrase) -> str:
    return text_of(said).replace("\n", " ")


def _print_card(card: ReviewCard, with_diff: bool) -> None:
    out(f"\n  {_plain(card.headline)}", bold=True)
    for said in filter(None, (card.byline, card.reach)):
        out(f"  {_plain(said)}")
    if card.rationale:
        out(f"  {review_rows.with_reason(words.VOICES[card.rationale.voice], card.rationale.text, 300)}")
    for line in card.excerpt.lines:
        if line.follows_gap:
            out("    ...")
        labels = f"   [{words.joined(flags.label(flag.rule) for flag in line.flags)}]" if line.flags else ""
        out(f"    {line.sign} {line.text}{labels}".replace("\n", "\n      "), _COLOURS.get(line.sign))
    out(f"  {card.why}")
    if with_diff and isinstance(card.item, JudgedChange):
        _print_diff(card.item, "    ")
    if card.way_back:
        out(f"  {words.labelled(*card.way_back)}")


def _print_row(row: ReviewRow, times: Times, with_diffs: bool, indent: str) -> None:
    counts = f"  +{row.added} -{row.removed}" if row.has_counts else ""
    out(f"{indent}{_plain(row.title)}{counts}  {words.aside(words.clauses([row.authors, times.day(row.at)]))}")
    if not (with_diffs and row.is_sweep):
        out(f"{indent}    {one_line(row.summary, 300)}")
    if not with_diffs:
        return
    for part in row.parts:
        _print_row(part, times, with_diffs, f"{indent}  ")
    for change in [] if row.parts else row.changes:
        out(f"{indent}    {revision_label(change.index)} {_plain(byline_of(change, times))}")
        _print_diff(change, f"{indent}    ")


def _print_diff(change: JudgedChange, indent: str) -> None:
    if change.diff and (hunks := change.diff.unified()):
        out_diff(hunks, indent)
    else:
        out(indent + review_rows.no_diff(change.revision))
