import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.needs import need
from tests.support.reports import page_of
from tests.support.running import run

pytestmark = pytest.mark.browser
PHONE = {"viewport": {"width": 390, "height": 800}}
OVERFLOW = "element => element.scrollWidth - element.clientWidth"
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
    "findings.html",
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
    page = visit(name, **PHONE)
    assert {part.evaluate(OVERFLOW) for part in page.locator("html, .sheet:visible").all()} == {0}


def assert_axe_finds_nothing(page):
    axe = Path(os.environ.get("CADUCEUS_TEST_AXE", ""))
    need(axe.is_file(), "axe-core (set CADUCEUS_TEST_AXE to its axe.min.js)")
    page.evaluate(axe.read_text("utf-8"))
    for theme in ("edition", "console"):
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
        assert [(theme, rule["id"], rule["nodes"][0]["html"][:200]) for rule in found] == []


def test_axe_finds_nothing_in_either_theme(visit, name):
    assert_axe_finds_nothing(visit(name, reduced_motion="reduce"))


def test_a_tickets_first_page_fits_a_phone_and_passes_axe(visit, tmp_path):
    run("share", "--demo", "--since", "7d", "--note", "It broke.", "-o", tmp_path / "ticket.zip")
    shutil.unpack_archive(tmp_path / "ticket.zip", tmp_path)
    page = visit("index.html", min(tmp_path.rglob("index.html"), key=lambda path: len(path.parts)).parent, **PHONE)
    assert page.locator("html").evaluate(OVERFLOW) == 0
    assert_axe_finds_nothing(page)


@pytest.mark.parametrize(("motion", "animation"), [("no-preference", "pulse"), ("reduce", "none")])
def test_the_dot_of_a_new_skill_pulses_unless_motion_is_unwanted(visit, motion, animation):
    dot = visit("timeline.html", reduced_motion=motion).locator(".event.created > div").first
    assert dot.evaluate("element => getComputedStyle(element, '::before').animationName") == animation
