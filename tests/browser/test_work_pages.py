import pytest
from playwright.sync_api import expect

from tests.support.reports import report_of

pytestmark = pytest.mark.browser


def test_sorting_sessions_by_cost_finds_a_scheduled_run(visit):
    page = visit("sessions.html")
    page.get_by_role("button", name="Cost").click()
    expect(page.locator("[data-rows] tr").first).to_contain_text("$4.20")
    expect(page.locator("[data-rows] tr").first).to_have_attribute("data-source", "cron")


def test_filtering_sessions_finds_a_jobs_failed_run_by_the_jobs_name(visit, home):
    home.session("Chat").user("Hello.")
    job = home.job("Tide table", "Go.")
    for error in (None, "No."):
        home.wait(days=1)
        session = job.run("Done.", error=error)
        home.state.update("sessions", session.id, title=None)
    page = visit("sessions.html", report_of(home))
    page.get_by_label("Filter sessions").fill("tide failed")
    expect(page.locator("[data-rows] tr")).to_have_attribute("data-id", session.id)


def test_the_timeline_lands_on_a_run_that_the_drawer_does_not_reach(visit):
    page = visit("timeline.html")
    page.get_by_label("Filter events").fill("Overnight summary ran")
    expect(page.locator("output")).to_contain_text(" of ")
    page.locator(".event .audit").nth(25).click()
    expect(page.locator(".job-history > :target")).to_be_in_viewport()
    expect(page.locator(".job-history > :target")).to_contain_text("tokens, cost $")
