"""The results as Markdown: what was measured, and each ratio beside its target."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bench.browser import LONG_SESSION, PAGES, SEARCH
from bench.costs import Cost
from bench.trial import ALERT, BUILD, DAILY, EXPORT, FLOOR, LOG, LOG_OF_NEWS, RESTORE, SHOW, Results

_MIB = 2**20
_TIMES_THE_FLOOR = {DAILY: 6, EXPORT: None, ALERT: 4, LOG: 3, SHOW: 3, RESTORE: 3, LOG_OF_NEWS: 3, BUILD: 18}


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    target: float | None = None

    def cells(self) -> list[str]:
        measured = f"{self.value:,.{0 if self.value >= 100 else 1}f}{self.unit}"
        if self.target is None:
            return [self.name, measured, "", ""]
        return [self.name, measured, f"{self.target:,g}{self.unit}", "met" if self.value <= self.target else "MISSED"]


def report(usual: Results, large: Results | None, chains: dict[int, Cost], grew: bool) -> str:
    """`chains` has the cost of `log` by the number of revisions. `grew` says that the second day had new activity."""
    figures = list(_usual_figures(usual, grew))
    parts = [_costs("Usual", usual)]
    if large:
        figures += _large_figures(large, usual)
        parts.append(_costs("Large", large))
    (few, short), (many, long) = chains.items()
    figures.append(Figure(f"log of {many:,} revisions, against {few:,}", long.wall / short.wall, " ×", 11))
    return "\n\n".join([*parts, _table(["Figure", "Measured", "At most", ""], [figure.cells() for figure in figures])])


def _usual_figures(usual: Results, grew: bool) -> Iterator[Figure]:
    for name, target in _TIMES_THE_FLOOR.items():
        if name in usual.costs:
            yield Figure(f"usual: {name}", usual.costs[name].wall / usual.costs[FLOOR].wall, " ×", target)
    yield Figure(f"usual: {BUILD}, peak memory", usual.costs[BUILD].peak / _MIB, " MiB", 200)
    if grew:
        growth = usual.second_day_size / usual.first_day_size - 1
        yield Figure("usual: archive growth for 1% new activity", 100 * growth, "%", 5)
    yield from _output_figures("usual", usual, {SEARCH: 200})


def _large_figures(large: Results, usual: Results) -> Iterator[Figure]:
    yield Figure(f"large: {BUILD}, against the usual", large.costs[BUILD].wall / usual.costs[BUILD].wall, " ×", 11)
    yield Figure(f"large: {BUILD}, peak memory", large.costs[BUILD].peak / _MIB, " MiB", 300)
    if large.text_size:
        yield from _output_figures("large", large, dict.fromkeys(PAGES, 1000) | {LONG_SESSION: 1500})


def _output_figures(size: str, results: Results, page_targets: dict[str, int]) -> Iterator[Figure]:
    yield Figure(f"{size}: output against the text shown", results.report_size / results.text_size, " ×", 2)
    names = {LONG_SESSION: f"a session of {results.long_session:,} messages", SEARCH: "the slowest search query"}
    for page, seconds in results.pages.items():
        yield Figure(f"{size}: {names.get(page, page)} in Chromium", 1000 * seconds, " ms", page_targets.get(page))


def _costs(size: str, results: Results) -> str:
    floor = results.costs[FLOOR]
    rows = (
        [name, f"{cpu:.2f}", f"{cpu / floor.cpu:.1f}", f"{wall:.2f}", f"{wall / floor.wall:.1f}", f"{peak / _MIB:,.0f}"]
        for name, (cpu, wall, peak) in results.costs.items()
    )
    weights = (
        f": {results.sessions:,} sessions, {results.messages:,} messages, "
        f"{results.text_size / _MIB:,.1f} MiB of text, {results.report_size / _MIB:,.1f} MiB of output"
    )
    return f"{size}{weights if results.text_size else ''}\n\n" + _table(
        ["Command", "cpu, s", "× floor", "wall, s", "× floor", "peak, MiB"], rows
    )


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heading, *rows]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    return "\n".join(
        f"| {' | '.join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])])} |" for line in lines
    )
