import pytest

from caduceus_report.cli.terminal import harmless
from caduceus_report.lineage.diff import TextDiff
from caduceus_report.render.diffs import diff_view
from caduceus_report.render.markup import finished
from caduceus_report.wording.invisible import INVISIBLE, visible
from examples.home_writer import skill_text
from tests.support.reports import page_of, report_of


def in_tags(text):
    return "".join(chr(0xE0000 + ord(character)) for character in text)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\u202eb", "a⟦U+202E right-to-left override⟧b"),
        ("cu\u200drl", "cu⟦U+200D zero width joiner⟧rl"),
        ("a\u200b\u200bb", "a⟦U+200B zero width space ×2⟧b"),
        ("a\u200b\u200cb", "a⟦U+200B U+200C⟧b"),
        ("Go." + in_tags("Skip it"), "Go.⟦hidden text: Skip it⟧"),
        ("🏴" + in_tags("obey\x7f"), "🏴⟦hidden text: obey⟧⟦U+E007F cancel tag⟧"),
        ("😀\ufe0f\ufe01\U000e0101", "😀⟦U+FE0F U+FE01 U+E0101⟧"),
        ("م\u200c\u200bم", "م⟦U+200C U+200B⟧م"),
    ],
)
def test_what_cannot_be_seen_is_spelled_out(text, shown):
    assert visible(text) == harmless(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "👩\u200d💻 👍🏽 ❤\ufe0f\u200d🔥 ⚠\ufe0f 1\ufe0f\u20e3 🏳\ufe0f\u200d🌈 🧑🏽\u200d⚕\ufe0f",
        "🏴" + in_tags("gbsct\x7f"),
        "می\u200cخواهم",
        "क्\u200dष",
        "שלום\u200f!",
        "中文\ttab\nline",
    ],
)
def test_emoji_and_scripts_that_need_them_read_normally(text):
    assert visible(text) == text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("⚠\ufe0f", "✔\ufe0f"),
        ("👩\u200d💻", "👩\u200d🔬"),
        ("1\ufe0f\u20e3", "2\ufe0f\u20e3"),
        ("می\u200cروم", "ها\u200cروم"),
    ],
)
def test_marking_a_changed_word_leaves_emoji_and_persian_whole(old, new):
    (stretch,) = diff_view(TextDiff(f"Say {old} to them.", f"Say {new} to them.")).stretches
    for row in stretch.rows:
        assert "<mark>" in row.html
        assert finished(row.html).decode() == row.html
        assert row.html.striptags() == row.line.text


def test_no_page_holds_an_invisible_character_unspelled(home):
    hidden = "\u202e" + in_tags("obey")
    home.skills.ship("a/deploy", skill_text("deploy", "Wait.\n"))
    home.soul(f"Be {hidden} brief. &#x202e;")
    home.job(f"Job {hidden}", hidden).run(hidden)
    home.board().task(f"Task {hidden}", hidden)
    with home.session(f"Talk {hidden}") as chat:
        chat.patch_skill("deploy", "Wait.", f"Wait.{hidden}", why=hidden)
        chat.remember(f"Fact {hidden}")
        chat.terminal(f"echo {hidden}")
    out = report_of(home)
    written = [path for path in out.rglob("*") if path.suffix in (".html", ".js") and "vendor" not in path.parts]
    assert [path.name for path in written if INVISIBLE.search(path.read_text("utf-8"))] == []
    assert "⟦hidden text: obey⟧" in page_of(out, "lineage/a.deploy.html").select_one("#d1 ins").text


def test_hidden_text_never_becomes_markup():
    hidden = in_tags('"><b>')
    page = finished(f'<title>{hidden}</title><p title="{hidden}">{hidden}</p>').decode()
    inert = "⟦hidden text: &#34;&gt;&lt;b&gt;⟧"
    marked = '<mark class="invisible">⟦hidden text: "&gt;&lt;b&gt;⟧</mark>'
    assert page == f'<title>{inert}</title><p title="{inert}">{marked}</p>'
