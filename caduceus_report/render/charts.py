"""ECharts options as plain JSON. A colour is the name of a CSS variable, which the page resolves for its theme."""

import json
import math
from typing import Any, NamedTuple

from markupsafe import Markup

from caduceus_report.render.writer import as_embedded_json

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
        return f"{self.skills:,} · {self.changed:,} changed" if self.changed else f"{self.skills:,}"

    @property
    def shade(self) -> str:
        share = self.changed / self.skills
        return f"--tile-{math.ceil(share * 3)}" if share else "--tile"


def activity_chart(days: list[Day]) -> Markup:
    from pyecharts.charts import Bar  # slow to import, and no worker needs it

    chart = Bar().add_xaxis([day.label for day in days])
    series = (
        ("sessions", [day.sessions for day in days], "--bar"),
        ("self-changes", [day.changes for day in days], "--clay"),
    )
    for name, values, colour in series:
        chart.add_yaxis(
            name, values, category_gap="22%", gap="12%", label_opts={"show": False}, itemstyle_opts={"color": colour}
        )
    line = {"lineStyle": {"color": "--rule"}}
    options = _options(chart, "xAxis")
    options["xAxis"] = {"data": options["xAxis"][0]["data"], "axisLabel": _SOFT_TEXT, "axisLine": line}
    return as_embedded_json(
        options
        | {
            "yAxis": {"minInterval": 1, "splitNumber": 4, "axisLabel": _SOFT_TEXT, "splitLine": line},
            "legend": {"left": 0, "top": 0, "itemWidth": 10, "itemHeight": 10, "textStyle": _SOFT_TEXT},
            "grid": {"left": 34, "right": 12, "top": 34, "bottom": 26},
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
    options = _options(chart)
    options["series"][0] |= {"left": 0, "top": 0, "upperLabel": {"show": False}, "squareRatio": 2.4}
    return as_embedded_json(options | {"tooltip": {**_TOOLTIP, "formatter": "{b}"}})


def _options(chart: Any, *more: str) -> dict[str, Any]:
    """Not `dump_options`, which can turn data into JavaScript."""
    options = json.loads(json.dumps(chart.get_options(), default=lambda part: part.opts), object_hook=_without_nulls)
    return {key: options[key] for key in ("series", *more)}


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}
