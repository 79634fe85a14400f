"""Builds ECharts options as plain JSON. A colour is the name of a CSS variable, which the page resolves."""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from caduceus_report.render.writer import as_embedded_json
from caduceus_report.wording.language import tr

_TOOLTIP = {
    "renderMode": "richText",  # an HTML tooltip needs inline styles
    "backgroundColor": "--card",
    "borderColor": "--rule",
    "textStyle": {"color": "--ink", "fontSize": 12},
}
_SOFT_TEXT = {"color": "--soft", "fontSize": 12}


class Day(NamedTuple):
    label: str
    sessions: int
    changes: int


class Domain(NamedTuple):
    name: str
    skills: int
    changed: int

    @property
    def summary(self) -> str:
        skills, changed = f"{self.skills:,}", f"{self.changed:,}"
        return tr("{skills} · {changed} changed", skills=skills, changed=changed) if self.changed else skills

    @property
    def shade(self) -> str:
        share = self.changed / self.skills
        return f"--tile-{math.ceil(share * 3)}" if share else "--tile"


class Bars(NamedTuple):
    """One series of a chart. None is a value that is unknown, or where there was nothing."""

    name: str
    values: Sequence[float | None]
    colour: str


def activity_chart(days: list[Day], with_sessions: bool) -> Markup:
    sessions = Bars(tr("sessions"), [day.sessions for day in days], "--bar")
    changes = Bars(tr("self-changes"), [day.changes for day in days], "--clay")
    series = [sessions, changes] if with_sessions else [changes]
    return _bar_chart([day.label for day in days], series, stack=None, least_step=1)


def stacked_chart(labels: list[str], series: list[Bars]) -> Markup:
    return _bar_chart(labels, series, stack="total", least_step=0)


def _bar_chart(labels: list[str], series: list[Bars], stack: str | None, least_step: int) -> Markup:
    from pyecharts.charts import Bar  # slow to import, and no worker needs it

    chart = Bar().add_xaxis(labels)
    for name, values, colour in series:
        look = {"label_opts": {"show": False}, "itemstyle_opts": {"color": colour}}
        chart.add_yaxis(name, list(values), stack=stack, category_gap="22%", gap="12%", bar_max_width=48, **look)
    line = {"lineStyle": {"color": "--rule"}}
    return as_embedded_json(
        {
            "series": _series(chart),
            "xAxis": {"data": labels, "axisLabel": _SOFT_TEXT, "axisLine": line},
            "yAxis": {"minInterval": least_step, "splitNumber": 4, "axisLabel": _SOFT_TEXT, "splitLine": line},
            "legend": {"left": 0, "top": 0, "itemWidth": 10, "itemHeight": 10, "textStyle": _SOFT_TEXT},
            "grid": {"left": 40, "right": 12, "top": 34, "bottom": 26},
            "tooltip": {**_TOOLTIP, "trigger": "axis"},
        }
    )


def domain_map(domains: list[Domain]) -> Markup:
    from pyecharts.charts import TreeMap

    tiles = [
        {"name": f"{d.name}\n{d.summary}", "value": d.skills, "domain": d.name, "itemStyle": {"color": d.shade}}
        for d in domains
    ]
    chart = TreeMap().add(
        "skills",
        tiles,
        width="100%",
        height="100%",
        roam=False,
        node_click=False,
        breadcrumb_opts={"show": False},
        label_opts={"position": "insideTopLeft", "color": "--ink", "fontSize": 12, "lineHeight": 18, "padding": 8},
        itemstyle_opts={"gapWidth": 3, "borderColor": "--paper"},
    )
    series = _series(chart)[0] | {"left": 0, "top": 0, "upperLabel": {"show": False}, "squareRatio": 2.4}
    return as_embedded_json({"series": [series], "tooltip": {**_TOOLTIP, "formatter": "{b}"}})


def _series(chart: Any) -> Any:
    """Take a chart's series as JSON, but not by `dump_options`, which can turn data into JavaScript."""
    return json.loads(chart.dump_options_with_quotes())["series"]
