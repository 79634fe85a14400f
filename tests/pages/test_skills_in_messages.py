"""A skill that Hermes put into a message."""

from bs4 import BeautifulSoup

from caduceus_report.render.markdown import render_markdown


def test_its_frontmatter_is_no_heading():
    sent = '[The user invoked "kiln".]\n\n---\nname: kiln\ndescription: Fire pots\n---\n# Kiln\n'
    html = BeautifulSoup(render_markdown(sent, keep_breaks=True), "html.parser")
    assert "name: kiln\ndescription: Fire pots" in html.pre.text
    assert [heading.text for heading in html.select("h1, h2, h3, h4")] == ["Kiln"]
