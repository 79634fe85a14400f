import re

import pytest
from playwright.sync_api import expect

from tests.support.reports import report_of

pytestmark = pytest.mark.browser
FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"


def theme_of(page):
    return page.evaluate("getComputedStyle(document.body).backgroundColor")


def test_a_tile_of_the_domain_map_filters_the_grid(visit):
    page = visit("skills.html")
    everything = page.locator(".card").count()
    page.locator("[data-tile=devops]").click()
    expect(page.locator(".card:not([data-domain=devops])")).to_have_count(0)
    assert page.locator(".card").count() == 6
    page.locator("[data-tile=devops]").click()
    expect(page.locator(".card")).to_have_count(everything)


@pytest.mark.parametrize("scripts", [True, False])
def test_a_drawer_opens_and_back_closes_it(visit, scripts):
    page = visit("skills.html", java_script_enabled=scripts, reduced_motion="reduce")
    drawer = page.get_by_role("dialog", name="deploy-checklist")
    page.locator(".card", has_text="deploy-checklist").click()
    drawer.get_by_text("Read SKILL.md").click()
    expect(drawer.locator("div.prose")).to_be_in_viewport()
    page.go_back()
    page.go_back()
    expect(drawer).to_be_hidden()


def test_a_drawer_works_by_keyboard_and_gives_the_focus_back(visit):
    page = visit("skills.html")
    card = page.locator(".card a").last
    card.focus()
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Close ✕")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(card).to_be_focused()
    expect(card).to_be_in_viewport()


def test_the_timeline_filters_by_kind_and_jumps_to_the_drawer(visit):
    page = visit("timeline.html")
    page.get_by_role("radio", name="task").check()
    expect(page.locator(".event:not([data-kind=task])")).to_have_count(0)
    expect(page.locator(".timeline > li").first).to_have_class("heading")
    page.locator(".event.failed", has_text="Reindex the catalogue").first.get_by_text("→ audit").click()
    expect(page.get_by_role("dialog", name="Reindex the catalogue")).to_be_visible()
    page.go_back()
    expect(page.locator(".event[data-kind=cron]")).to_have_count(0)


def test_the_theme_persists_from_page_to_page_and_redraws_the_charts(visit):
    page = visit("index.html")
    light, chart = theme_of(page), page.locator(".chart canvas").first
    drawn = chart.evaluate("canvas => canvas.toDataURL()")
    page.get_by_role("button", name="◐ edition").click()
    assert theme_of(page) == "rgb(12, 12, 11)" != light
    assert chart.evaluate("canvas => canvas.toDataURL()") != drawn
    page.get_by_role("navigation").get_by_text("Sessions").click()
    expect(page.get_by_role("button", name="◑ console")).to_be_visible()
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(23, 23, 21)"


def test_the_theme_travels_in_links_where_files_share_no_storage(visit):
    page = visit("index.html", user_agent=FIREFOX)
    page.add_init_script("localStorage.clear()")
    page.get_by_role("button", name="◐ edition").click()
    page.get_by_role("navigation").get_by_text("Memory").click()
    expect(page.get_by_role("button", name="◑ console")).to_be_visible()
    expect(page).to_have_url(re.compile(r"/memory\.html$"))


def test_sorting_and_filtering_reach_rows_on_other_pages(visit, home):
    for number in range(230):
        home.session(f"Chat {number}").spend(10_000 - number, 0)
        home.wait(minutes=1)
    page = visit("sessions.html", report_of(home))
    titles = page.locator("[data-rows] a")
    page.get_by_role("button", name="Tokens").click()
    expect(titles.first).to_have_text("Chat 0")
    page.get_by_role("button", name="Show more").click()
    expect(titles).to_have_count(230)
    page.get_by_role("button", name="Tokens").click()
    expect(titles.first).to_have_text("Chat 229")
    titles.first.click()
    page.go_back()
    expect(page.locator("[aria-sort=ascending]")).to_have_text("Tokens")
    page.get_by_role("searchbox").fill("nothing like it")
    expect(page.locator("output")).to_have_text("Nothing matches")


def test_markup_from_the_home_stays_text(visit, home):
    markup = "</script></title><img src=x onerror=alert(1)><script>alert(1)</script>\"'"
    home.skills.add("web/markup", f"---\nname: markup\ndescription: >\n  {markup}\n---\n{markup}\n")
    home.soul(markup)
    home.board().task(markup, markup).run("crashed", markup)
    with home.session(markup, source=markup) as chat:
        chat.user(f"{markup} [a](javascript:alert(1)) ![b](https://example.com/b.png)")
        chat.call(markup, {markup: markup}, markup, why=markup)
        chat.remember(markup)
    out = report_of(home)
    page = visit("index.html", out)
    for name in [*(path.as_uri() for path in out.rglob("*.html")), f"{out.as_uri()}/search.html#q=onerror"]:
        page.goto(name)
        assert page.locator("img, body script:not([type]), a[href^=javascript]").count() == 0, name
    expect(page.locator(".hit").first).to_contain_text("<img src=x")
