"""The demo's week, reviewed as its owner would."""

import pytest
from playwright.sync_api import expect

from tests.support.running import run

pytestmark = pytest.mark.browser


def test_the_week_is_walked_from_the_overview_to_the_cause_and_the_way_back(visit):
    page = visit("index.html")
    page.locator(".finding", has_text="removed from db-migrations").get_by_role("link", name="audit").click()
    card = page.locator(".flagged:target")
    expect(card).to_be_in_viewport()
    expect(card.locator(".evidence > .lines del", has_text="--dry-run")).to_contain_text("safeguard removed")
    expect(card).to_contain_text("The dry run doubles the time")
    expect(card).to_contain_text("Loaded since by 2 sessions")
    card.get_by_text("Get #2 back").click()
    expect(card.get_by_text("caduceus-report restore skills/software/db-migrations 2")).to_be_visible()

    card.get_by_role("link", name="Migration keeps timing out").click()
    expect(page.locator("h1")).to_contain_text("Migration keeps timing out")
    page.go_back()

    expect(page.locator(".flagged h3")).to_contain_text(
        ["now runs what it downloads", "A safety step was removed", "Approvals were switched off", "risky command"]
    )
    sweep = page.locator("#other > .change", has_text="3 skills archived")
    sweep.locator("> summary").click()
    expect(sweep.locator(".change > summary")).to_have_count(3)

    page.locator("#work .finding", has_text="Price watch").get_by_role("link", name="price-watch #1").click()
    expect(page.locator("h1")).to_contain_text("price-watch")


def test_a_risky_command_leads_to_its_very_call(visit):
    page = visit("review.html")
    page.locator(".flagged", has_text="/var/log/shop").get_by_role("link", name="The call").click()
    expect(page.locator(":target")).to_contain_text("sudo rm -rf /var/log/shop")
    expect(page.locator(":target")).to_be_in_viewport()


def test_the_one_file_reads_on_a_phone_with_no_script(visit, tmp_path):
    run("review", "--demo", "-o", tmp_path / "review.html")
    page = visit("review.html", tmp_path, viewport={"width": 390, "height": 800}, java_script_enabled=False)
    row = page.locator("#other > .change", has_text="csv-cleanup")
    row.locator("summary").click()
    expect(row.locator("ins")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
