import re

import pytest
from playwright.sync_api import expect

from examples.home_writer import skill_text
from tests.support.reports import report_of

pytestmark = pytest.mark.browser


@pytest.fixture
def out(home):
    home.skills.ship("a/deploy", skill_text("deploy", "Ask the zebra.\n"))
    home.soul("Be a zebra.")
    home.board().task("Feed the zebra")
    home.job("Count", "Count each zebra.")
    with home.session("The zebra talk") as chat:
        chat.patch_skill("deploy", "zebra", "keeper")
        chat.remember("The zebra bites.")
        chat.call("terminal", {"command": "grep (a+b) notes"}, {"output": "giraffe", "exit_code": 0})
        for number in range(1500):
            chat.user(f"Filler {number}.\n\n" * 3 if number != 1321 else "请检查斑马的数量 of the Zebras")
    return report_of(home)


def searched(page, query):
    page.locator("#query").fill(query)
    expect(page.locator("#search-status")).to_have_attribute("data-state", "done")
    return page.locator("#results section:visible h2").all_text_contents()


def test_it_finds_every_kind_by_part_of_a_word_and_keeps_the_query_in_the_url(visit, out):
    page = visit("index.html", out)
    page.keyboard.press("/")
    expect(page.locator("#query")).to_be_focused()
    kinds = "Past revisions,Memory,Soul,Code and settings,Tasks,Jobs,Sessions,Messages,Tool calls".split(",")
    assert searched(page, "EBR") == kinds
    expect(page).to_have_url(re.compile("#q=EBR$"))
    page.reload()
    expect(page.locator("#results section:visible h2")).to_have_text(kinds)
    assert searched(page, "(a+b)") == ["Tool calls"]
    assert searched(page, '"the keeper" ask') == ["Skills"]
    assert searched(page, "giraffe") == []
    expect(page.locator("main")).to_contain_text("Tool results are not searched")


def test_chinese_is_found_and_the_hit_jumps_to_the_exact_message(visit, out):
    page = visit("search.html", out)
    assert searched(page, "斑马") == ["Messages"]
    expect(page.locator(".hit mark")).to_have_text("斑马")
    page.locator(".hit a").click()
    expect(page.locator("article:target")).to_contain_text("请检查斑马的数量")
    expect(page.locator("article:target")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ('"run make test before the push"', "Run make test before the push"),
        ("“before the push”", "before the push"),
        ("don't", "Don’t"),
        ('"see the guide first"', "see the guide first"),
    ],
)
def test_a_phrase_is_found_as_it_reads(visit, home, query, marked):
    advice = "Run `make test` **before** the push. Don’t guess: see [the guide](https://example.org) first."
    home.session("Advice").user(advice)
    page = visit("search.html", report_of(home))
    assert searched(page, query) == ["Messages"]
    page.locator(".hit a").click()
    expect(page.locator("mark.found").first).to_be_visible()
    assert "".join(page.locator("mark.found").all_text_contents()) == marked


def test_the_name_of_an_env_key_is_found(visit, home):
    home.env(WEATHER_REGION="eu")
    page = visit("search.html", report_of(home))
    assert searched(page, "weather_region") == ["Code and settings"]
    page.locator(".hit a").click()
    expect(page.locator("#env mark.found")).to_have_text("WEATHER_REGION")


def test_a_hit_in_a_tool_call_unfolds_it(visit, out):
    page = visit("search.html#q=grep", out)
    page.locator(".hit a").click()
    expect(page.get_by_text("giraffe")).to_be_visible()


def test_its_data_loads_on_first_use(visit, out):
    page, loaded = visit("index.html", out), []
    page.on("request", lambda request: "/search/" in request.url and loaded.append(request.url))
    page.get_by_role("link", name="Search").click()
    expect(page.locator("#search-status")).to_have_attribute("data-state", "idle")
    assert loaded == []
    searched(page, "zebra")
    assert loaded
