import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.needs import need
from tests.support.reports import page_of

pytestmark = pytest.mark.browser
KINDS = [
    "index.html",
    "timeline.html",
    "skills.html",
    "skills.html#skill-devops.deploy-checklist",
    "lineage/devops.deploy-checklist.html",
    "lineage/devops.deploy-checklist.html#blame",
    "memory.html",
    "soul.html",
    "sessions.html",
    "sessions/2*.html",
    "prompts/*.html",
    "tasks.html",
    "tasks.html#task-",
    "tasks.html#job-",
    "profiles/*/index.html",
    "lists/*.html",
    "plugins.html",
    "plugins.html#plugin-pager",
    "review.html",
    "setup.html",
    "actions.html",
    "usage.html",
    "usage/*.html",
    "jobs/*.html",
    "lineage/cron.jobs.*.html",
    "lineage/software.db-migrations.html",
    "sources.html",
    "search.html#q=deploy",
]


@pytest.fixture(params=KINDS)
def name(request, demo_report):
    page, _, prefix = request.param.partition("#")
    if prefix.endswith("-"):
        drawers = page_of(demo_report, page).select(f".drawer[id^={prefix}]")
        return f"{page}#{max(drawers, key=lambda drawer: len(str(drawer)))['id']}"
    if "*" not in request.param:
        return request.param
    largest = max(demo_report.glob(request.param), key=lambda path: (path.stat().st_size, path))
    return largest.relative_to(demo_report).as_posix()


def test_it_reads_without_scripts(visit, name):
    page = visit(name, java_script_enabled=False)
    expect(page.locator("h1")).to_be_visible()
    assert len(page.locator("main").inner_text()) > 200
    assert page.locator("button:visible, input:visible, select:visible").count() == 0


def test_it_fits_a_phone(visit, name):
    page = visit(name, viewport={"width": 390, "height": 800})
    overflow = "element => element.scrollWidth - element.clientWidth"
    assert {part.evaluate(overflow) for part in page.locator("html, .sheet:visible").all()} == {0}


def test_axe_finds_nothing_in_either_theme(visit, name):
    axe = Path(os.environ.get("CADUCEUS_TEST_AXE", ""))
    need(axe.is_file(), "axe-core (set CADUCEUS_TEST_AXE to its axe.min.js)")
    page = visit(name, reduced_motion="reduce")
    page.evaluate(axe.read_text("utf-8"))
    for theme in ("edition", "console"):
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
        assert [(theme, rule["id"], rule["nodes"][0]["html"][:200]) for rule in found] == []


@pytest.mark.parametrize(("motion", "animation"), [("no-preference", "pulse"), ("reduce", "none")])
def test_the_dot_of_a_new_skill_pulses_unless_motion_is_unwanted(visit, motion, animation):
    dot = visit("timeline.html", reduced_motion=motion).locator(".event.created > div").first
    assert dot.evaluate("element => getComputedStyle(element, '::before').animationName") == animation
