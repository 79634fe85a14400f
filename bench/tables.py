"""The results as Markdown: what was measured, and each ratio beside its target."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bench.browser import LONG_SESSION, PAGES, SEARCH
from bench.trial import BUILD, DAILY, FLOOR, RENDER, SNAPSHOT, Results

_MIB = 2**20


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


def report(usual: Results, large: Results | None, grew: bool) -> str:
    """`grew` says that the usual home had 1% of new activity before its second snapshot."""
    figures = list(_usual_figures(usual, grew))
    parts = [_costs("Usual", usual)]
    if large:
        figures += _large_figures(large, usual)
        parts.append(_costs("Large", large))
    return "\n\n".join([*parts, _table(["Figure", "Measured", "At most", ""], [figure.cells() for figure in figures])])


def _usual_figures(usual: Results, grew: bool) -> Iterator[Figure]:
    floor, build = usual.costs[FLOOR], usual.costs[BUILD]
    yield Figure("usual: build, cpu against the floor", build.cpu / floor.cpu, " ×", 30)
    yield Figure("usual: build, wall against the floor", build.wall / floor.wall, " ×", 18)
    yield Figure("usual: build, peak memory", build.peak / _MIB, " MiB", 200)
    yield Figure("usual: daily snapshot, cpu against the floor", usual.costs[DAILY].cpu / floor.cpu, " ×", 12)
    if grew:
        growth = usual.second_day_size / usual.first_day_size - 1
        yield Figure("usual: archive growth for 1% new activity", 100 * growth, "%", 5)
    yield from _output_figures("usual", usual, {SEARCH: 200})


def _large_figures(large: Results, usual: Results) -> Iterator[Figure]:
    for name in (BUILD, SNAPSHOT, RENDER):
        yield Figure(f"large: {name}, wall against usual", large.costs[name].wall / usual.costs[name].wall, " ×", 12)
        yield Figure(f"large: {name}, peak memory", large.costs[name].peak / _MIB, " MiB", 500)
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
    return (
        f"{size}: {results.sessions:,} sessions, {results.messages:,} messages, "
        f"{results.text_size / _MIB:,.1f} MiB of text, {results.report_size / _MIB:,.1f} MiB of output\n\n"
    ) + _table(["Command", "cpu, s", "× floor", "wall, s", "× floor", "peak, MiB"], rows)


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heading, *rows]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    return "\n".join(
        f"| {' | '.join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])])} |" for line in lines
    )
