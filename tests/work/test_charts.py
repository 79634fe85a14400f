import json

from caduceus_report.render.charts import Bars, stacked_chart


def test_pyecharts_gives_the_series_as_plain_data():
    """Its mark for JavaScript, in a name from the home, must not end the string."""
    name = "--x_x--0_0--alert(1)--x_x--0_0--"
    [series] = json.loads(stacked_chart(["1 Sep", "2 Sep"], [Bars(name, [None, 2], "--bar")]))["series"]
    assert (series["type"], series["data"], series["stack"]) == ("bar", [None, 2], "total")
    assert (series["itemStyle"], "alert(1)" in series["name"]) == ({"color": "--bar"}, True)
