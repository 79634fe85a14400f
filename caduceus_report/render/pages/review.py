"""The Review: a page of the report, or one file that needs no other."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from caduceus_report.audit.review import JudgedChange, Review
from caduceus_report.audit.review.cards import byline_of, card_of
from caduceus_report.audit.review.excerpt import FlaggedLine
from caduceus_report.audit.review.rows import ReviewRow, rows_of
from caduceus_report.audit.review.summary import done_command, spending_of, summary_of
from caduceus_report.audit.scope import Scope
from caduceus_report.model import Ref
from caduceus_report.render.diffs import diff_view
from caduceus_report.render.markup import finished
from caduceus_report.render.theme import environment, static_files
from caduceus_report.render.writer import Writer
from caduceus_report.wording import review as say
from caduceus_report.wording.language import language
from caduceus_report.wording.phrases import Phrase
from caduceus_report.wording.times import Times

PAGE = "review.html"
_MOST_STEPS_IN_A_ROW = 10
_MOST_LINES_OF_A_DIFF = 150
_MOST_LINES_OF_ALL_DIFFS = 8000
_STYLES = ("theme", "layout", "parts", "review")
_DARK_THEME = re.compile(r':root\[data-theme="console"\]\s*(\{.*?\})', re.S)

Finder = Callable[[Scope, Ref], str | None]


class ChangeView(NamedTuple):
    """One change in an opened row. `left_out` counts the lines of its diff that are not shown."""

    change: JudgedChange
    byline: Phrase
    lines: list[FlaggedLine]
    left_out: int


@dataclass
class _Diffs:
    """The diffs of one page, which get shorter once it has many."""

    times: Times
    room: int = _MOST_LINES_OF_ALL_DIFFS

    def steps(self, row: ReviewRow) -> list[ChangeView]:
        """Give a row's latest changes, the newest first."""
        return [self.step(change) for change in reversed(row.changes[-_MOST_STEPS_IN_A_ROW:])]

    def step(self, change: JudgedChange) -> ChangeView:
        diff = change.diff
        changed = diff.added + diff.removed if diff else 0
        lines = list(_lines(change))[:_MOST_LINES_OF_A_DIFF] if changed and self.room > 0 else []
        self.room -= len(lines)
        return ChangeView(
            change, byline_of(change, self.times), lines, changed - sum(line.sign != " " for line in lines)
        )


def _lines(change: JudgedChange) -> Iterator[FlaggedLine]:
    follows_gap = False
    for position, stretch in enumerate(diff_view(change.diff).stretches if change.diff else []):
        follows_gap |= stretch.is_folded and position > 0
        for line, html, *_ in stretch.rows:
            numbers = {("+", line.new_number), ("-", line.old_number)}
            flags = [flag for flag in change.flags if flag.line and (flag.side, flag.line) in numbers]
            yield FlaggedLine(line.sign, html, flags, follows_gap)
            follows_gap = False


def _context(review: Review, times: Times, url: Finder) -> dict[str, object]:
    return {
        "review": review,
        "summary": summary_of(review, times),
        "headings": say.headings(),
        "cards": [card_of(item, review, times) for item in review.flagged],
        "rows": rows_of(review),
        "diffs": _Diffs(times),
        "spending": spending_of(review, times),
        "done": done_command(review, times),
        "first": Scope(review.snapshot, review.snapshot.profiles[0]),
        "url": url,
    }


def write(writers: Mapping[str, Writer], review: Review) -> None:
    """Write the one page that covers all profiles."""
    writer = writers[review.snapshot.profiles[0].name]

    def url(scope: Scope, ref: Ref) -> str | None:
        return writers[scope.profile.name].links.to(ref)

    writer.page(PAGE, "review.html", "review", **_context(review, writer.times, url))


def as_one_file(review: Review, times: Times, theme: Path | None) -> bytes:
    """Render the review with its styles inside it. It has no script, so the system chooses its theme."""

    def url(_: Scope, ref: Ref) -> str | None:
        return ref.id.removeprefix("review") if ref.kind == "view" and ref.id.startswith("review#") else None

    files = static_files(theme)
    styles = "".join(files[f"{name}.css"].read_text("utf-8") for name in _STYLES)
    styles += "".join(
        f"@media screen and (prefers-color-scheme: dark) {{ :root {d} }}" for d in _DARK_THEME.findall(styles)
    )
    template = environment(theme, t=times).get_template("review-file.html")
    context = _context(review, times, url)
    return finished(template.render(context, styles=Markup(styles), lang=language().replace("_", "-")))
