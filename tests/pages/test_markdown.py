import random
import re

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from caduceus_report.render import markdown, plain_markdown
from caduceus_report.render.markdown import LONGEST, MOST_BRACKETS, render_markdown

STOCK = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")


def html_of(text, **options):
    return BeautifulSoup(render_markdown(text, **options), "html.parser")


def texts_from(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=14).map("".join)


INLINE_PIECES = [
    *(
        "word",
        "é",
        "字",
        "7",
        " ",
        " ",
        "`",
        "**",
        "*",
        "_",
        ".",
        ":",
        "(",
        ")",
        "<",
        ">",
        "&",
        "&lt;",
        "\n",
        "\\",
        '"',
    ),
    *("!", "~", "[", "]", "@", "✅", "**bold**", "**Note:**", "*so*", "`a*b`", "[here](https://example.com/a_b)"),
]


def test_the_shortcut_for_simple_text_agrees_with_the_parser():
    chance, taken = random.Random(1), 0
    for _ in range(20_000):
        text = f"Say {''.join(chance.choices(INLINE_PIECES, k=chance.randrange(1, 9)))}".strip()
        if (html := plain_markdown.inline(text)) is not None:
            assert html.replace(' rel="noreferrer"', "") == STOCK.renderInline(text).replace("&quot;", '"'), text
            taken += 1
    assert taken > 5000


BLOCK_PIECES = [
    *("Plain words", "\n", "\n\n", "\n\n", "\n\n", " ", "    ", "\t", "\xa0", "`", "`code`", "**bold**", "_", "\\"),
    *(
        "```",
        "```py\n",
        "\n```",
        "~~~",
        "- ",
        "- item",
        "✅",
        "\n- item",
        "1. one",
        "\n2. two",
        "* ",
        "> ",
        "## Head",
        "#",
    ),
    *("---", "===", "|", "| a | b |\n|---|:-:|", "|a|\n| --: |", "\n| 1 | `x` |", "\n|2|", "\n||"),
]


def test_the_shortcut_for_plain_blocks_agrees_with_the_parser():
    chance = random.Random(1)
    for _ in range(20_000):
        text = "".join(chance.choices(BLOCK_PIECES, k=chance.randrange(1, 12)))
        whole = markdown._parsed(text, {"resolve": None, "keep_breaks": False})
        assert render_markdown(text) == whole or 'class="plain"' in whole, text


def test_it_agrees_on_real_skills_too(public_files):
    for path in public_files.rglob("SKILL.md"):
        text = path.read_text("utf-8")
        whole = markdown._parsed(text, {"resolve": None, "keep_breaks": False})
        assert render_markdown(text) == whole or 'class="plain"' in whole, path


@settings(max_examples=500)
@given(texts_from("alpha ", "[", "](", ")", "![", "|", "\n", "\n\n", "- ", "> ", "# ", "```", "---", "<b>", ": ", "~~"))
def test_no_word_is_lost_and_no_tag_gets_through(text):
    html = html_of(text)
    assert html.get_text().count("alpha") >= text.count("alpha")
    assert not html.find(["b", "img"])


@pytest.mark.parametrize(
    "text",
    [
        "".join("  " * depth + f"- word{depth}\n" for depth in range(80)),
        "> " * 200 + "word0",
        "| a |\n|---|\n| word0 | word1 |\n",
        "[word0]: https://example.com/word1",
        "[" * (MOST_BRACKETS + 1) + "word0",
        "word0 *a*\n" * (LONGEST // 10 + 1),
    ],
    ids=["deep list", "deep quote", "extra cell", "unused definition", "brackets", "long"],
)
def test_what_the_parser_would_drop_or_choke_on_stays_whole(text):
    assert re.findall(r"word\d+", html_of(text).get_text()) == re.findall(r"word\d+", text)


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", "data:text/html,x", "file:///etc/passwd", "//example.com", "a.md"]
)
def test_only_web_and_mail_links_can_be_followed(url):
    html = html_of(f"[there]({url}) and [here](https://example.com/)")
    assert [link["href"] for link in html("a")] == ["https://example.com/"]
    assert url in html.get_text()


def test_an_image_is_named_and_not_loaded():
    assert html_of("![a cat](https://example.com/cat.png)").get_text().strip() == (
        "[image: a cat, https://example.com/cat.png]"
    )


def test_a_relative_link_leads_where_the_caller_says():
    assert (
        html_of("[notes](notes.md)", resolve={"notes.md": "lineage/notes.html"}.get).a["href"] == "lineage/notes.html"
    )


def test_alignment_is_a_class_since_the_policy_blocks_styles():
    assert html_of("| a |\n|--:|\n| 1 |").td.attrs == {"class": ["right"]}
