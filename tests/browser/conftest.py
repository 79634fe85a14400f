import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from examples.home_writer import HomeWriter
from tests.browser import big_home
from tests.support.needs import need
from tests.support.reports import report_of

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    program = os.environ.get("CADUCEUS_TEST_CHROMIUM") or shutil.which("chromium")
    need(program, "Chromium on PATH (or set CADUCEUS_TEST_CHROMIUM)")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="package")
def big_report(tmp_path_factory):
    (root := tmp_path_factory.mktemp("big") / "home").mkdir()
    big_home.write(home := HomeWriter(root))
    return report_of(home)


@pytest.fixture
def visit(browser, demo_report):
    """Opens a page from `file://`. The test fails if it logs an error or asks for anything outside its folder."""
    contexts, complaints = [], []

    def open_page(name, folder=demo_report, **options):
        context = browser.new_context(**{"viewport": {"width": 1440, "height": 990}} | options)
        contexts.append(context)
        page, top = context.new_page(), folder.as_uri() + "/"
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda request: request.url.startswith(top) or complaints.append(request.url))
        page.goto(top + name)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert complaints == []
