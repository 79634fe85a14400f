"""Questions that users bring, each answered in at most three clicks from the demo's Overview."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.running import run

pytestmark = pytest.mark.browser


def go_to(page, view):
    page.get_by_role("link", name=re.compile(rf"^{view}\b")).first.click()


def test_which_risky_commands_ran_unattended(visit):
    page = visit("index.html")
    go_to(page, "Actions")
    page.get_by_label("ran unattended").click()
    expect(page.locator("#flagged .action:not([data-ran=unattended])")).to_have_count(0)
    page.locator("#flagged .action", has_text="sudo rm -rf /var/log/shop/*").locator(".when a").click()
    expect(page.locator(":target")).to_contain_text("sudo rm -rf /var/log/shop/*")
    expect(page.locator(":target")).to_be_in_viewport()


def test_what_last_month_cost_by_job(visit):
    page = visit("index.html")
    go_to(page, "Usage")
    page.get_by_role("link", name="Aug 2026").click()
    expect(page.locator(".chart canvas").first).to_be_visible()
    shown = [row.split("\t") for row in page.locator("#by-job tbody tr:has(a)").all_inner_texts()]
    options = "--by job --profile default --since 2026-08-01 --until 2026-08-31".split()
    printed = run("usage", "--demo", *options, SOURCE_DATE_EPOCH=1_790_000_000).out
    assert {"Overnight summary", "Wholesale invoices"} <= {cells[0] for cells in shown}
    assert all(cells[-1].startswith("$") for cells in shown)
    assert [re.split(" {2,}", line) for line in printed.splitlines()[3 : 3 + len(shown)]] == shown


def test_which_change_came_before_a_jobs_first_failure(visit):
    page = visit("index.html")
    go_to(page, "Tasks")
    page.locator("#jobs").get_by_role("link", name="Price watch").click()
    page.get_by_role("dialog", name="Price watch").locator(".suspects a").click()
    expect(page.get_by_text("One feed is quicker than ninety pages.").locator("visible=true").first).to_be_visible()
    expect(page.locator("ins:visible", has_text="feed").first).to_be_visible()
