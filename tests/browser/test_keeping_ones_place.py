"""Back, a reload and closing a drawer, on a home of real size."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.big_home import DOMAINS, GONE, NEEDLE, STEPS

pytestmark = pytest.mark.browser
PHONE = {"viewport": {"width": 390, "height": 800}}


@pytest.fixture
def open_page(visit, big_report):
    return lambda name, **options: visit(name, big_report, reduced_motion="reduce", **options)


def centred(element):
    """Scroll to an element, and give its distance from the window's top."""
    return element.evaluate("e => (e.scrollIntoView({block: 'center'}), e.getBoundingClientRect().top)")


def expect_at(element, top):
    element.evaluate(
        """(e, top) => new Promise((done, fail) => {
            setInterval(() => Math.abs(e.getBoundingClientRect().top - top) < 2 && done(), 20);
            setTimeout(() => fail(new Error(`it is at ${e.getBoundingClientRect().top}, not ${top}`)), 20_000);
        })""",
        top,
    )


def title_of_pane(page):
    return page.locator(".panel:visible h2")


@pytest.mark.parametrize(("which", "drawer_page"), [("first", "skills.html"), ("last", "skills.p2.html")])
def test_closing_a_card_leaves_the_same_cards_at_the_same_place(open_page, which, drawer_page):
    page = open_page("skills.html")
    page.locator("[data-tile=software-development]").click()
    cards = page.locator(".card a")
    expect(cards).to_have_count(DOMAINS["software-development"])
    card = getattr(cards, which)
    top = centred(card)
    card.click()
    expect(page).to_have_url(re.compile(f"/{drawer_page}#skill-"))
    page.get_by_role("link", name="Close ✕").click()
    expect(page).to_have_url(re.compile(r"/skills\.html$"))
    expect(cards).to_have_count(DOMAINS["software-development"])
    expect_at(card, top)
    expect(card).to_be_focused()


def test_the_timeline_is_as_it_was_left(open_page):
    page = open_page("timeline.html")
    page.get_by_role("searchbox").fill("errand")
    page.get_by_role("button", name="Show more").click()
    rows = page.locator(".event")
    expect(rows).to_have_count(260)
    top = centred(rows.nth(230))
    rows.nth(230).locator("a").first.click()
    expect(page.locator("h1")).to_contain_text("Errand")
    page.go_back()
    expect(rows).to_have_count(260)
    expect(page.get_by_role("searchbox")).to_have_value("errand")
    expect_at(rows.nth(230), top)


def test_search_is_as_it_was_left(open_page):
    page = open_page("search.html#q=please+errand")
    page.get_by_role("button", name="Show more").click()
    hits = page.locator(".hit a")
    expect(hits).to_have_count(58)
    top = centred(hits.nth(40))
    hits.nth(40).click()
    expect(page.locator("h1")).to_contain_text("Errand")
    page.go_back()
    expect(hits).to_have_count(58)
    expect_at(hits.nth(40), top)


def test_a_scrolled_drawer_is_as_it_was_left(open_page):
    page = open_page("skills.html#skill-devops.steps")
    link = page.get_by_role("dialog").get_by_role("link", name="Revise step 9").first
    top = centred(link)
    link.click()
    expect(page.locator("h1")).to_contain_text("Revise step 9")
    page.go_back()
    expect_at(link, top)


def test_an_opened_list_is_as_it_was_left(open_page):
    page = open_page("skills.html")
    page.get_by_text(f"{GONE} skills that were archived or deleted").click()
    link = page.locator("#gone li").last.get_by_role("link", name="deleted")
    top = centred(link)
    link.click()
    expect(page.locator("h1")).to_contain_text("passing-")
    page.go_back()
    expect(link).to_be_visible()
    expect_at(link, top)


@pytest.mark.parametrize("moves_inside", [False, True])
@pytest.mark.parametrize("comes_by_a_link", [False, True])
def test_back_after_closing_a_drawer_is_the_page_before(open_page, comes_by_a_link, moves_inside):
    page = open_page(STEPS)
    if comes_by_a_link:
        page.locator(".crumbs").get_by_role("link", name="steps").click()
    else:
        page.locator(".crumbs").get_by_role("link", name="Skills").click()
        page.wait_for_load_state()
        page.locator(".card[data-name=steps] a").click()
    if moves_inside:
        page.get_by_role("dialog").get_by_text("Read SKILL.md").click()
    page.get_by_role("link", name="Close ✕").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page).to_have_url(re.compile(r"/skills\.html(#_)?$"))
    page.go_back()
    expect(page).to_have_url(re.compile(f"{STEPS}$"))


def test_a_compared_pair_outlasts_other_modes_a_jump_and_a_reload(open_page):
    page = open_page(STEPS)
    page.get_by_role("button", name="Diff base: #2", exact=True).click()
    page.get_by_role("button", name="Diff target: #9").click()
    pair = "Diff #2 → #9 +7 −7"
    expect(title_of_pane(page)).to_have_text(pair)
    for mode, title in [("Text", "Text of #9"), ("Blame", "Who wrote each line")]:
        page.get_by_role("button", name=mode, exact=True).click()
        expect(title_of_pane(page)).to_have_text(title)
        page.reload()
        page.get_by_role("button", name="Diff", exact=True).click()
        expect(title_of_pane(page)).to_have_text(pair)
    page.get_by_role("link", name="To NOW").click()
    page.reload()
    expect(title_of_pane(page)).to_have_text(pair)


def test_on_a_phone_a_pairs_address_opens_on_its_diff(open_page):
    page = open_page(f"{STEPS}#base=2&target=9", **PHONE)
    expect(title_of_pane(page)).to_be_in_viewport()
    expect(page.locator("#pane")).to_be_focused()


def test_on_a_phone_choosing_a_target_by_keyboard_leads_to_the_diff_and_back_to_the_chain(open_page):
    page = open_page(STEPS, **PHONE)
    target = page.get_by_role("button", name="Diff target: #4")
    target.press("Enter")
    expect(title_of_pane(page)).to_have_text("Diff V0 → #4 +4 −4")
    expect(title_of_pane(page)).to_be_in_viewport()
    expect(page.locator("#pane")).to_be_focused()
    page.go_back()
    expect(target).to_be_in_viewport()


@pytest.mark.parametrize("options", [{}, PHONE])
def test_each_tile_has_its_whole_name_its_grids_count_and_a_key(open_page, options):
    page = open_page("skills.html", **options)
    tiles = page.locator("[data-tile]")
    expect(tiles).to_have_count(len(DOMAINS))
    assert page.locator(".on-tile").count() > 4
    for tile in tiles.all():
        assert tile.evaluate("e => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight")
    for name in ("devops", "red-teaming"):
        tile = page.locator(f"[data-tile={name}]")
        tile.press("Enter")
        expect(page.locator(".card")).to_have_count(int(tile.locator("small").inner_text().split()[0]))


def test_skills_that_are_gone_leave_the_edits_in_sight(open_page):
    page = open_page("skills.html")
    expect(page.locator(".tags li:visible")).to_have_count(1)
    expect(page.locator(".tags li:visible")).to_be_in_viewport()


def test_a_hit_deep_in_a_long_message_is_marked_and_in_view(open_page):
    page = open_page("search.html#q=%22quartz+heron%22")
    page.locator(".hit a").click()
    expect(page.locator("mark.found")).to_have_text(NEEDLE.removeprefix("the "))
    expect(page.locator("mark.found")).to_be_in_viewport()
