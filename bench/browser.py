"""How long a report's pages take in Chromium, from `file://`."""

import shutil
from pathlib import Path

from bench.costs import Failed

PAGES = {"Overview": "index.html", "Sessions": "sessions.html", "Timeline": "timeline.html"}
LONG_SESSION, SEARCH = "Long session", "Search"

_QUERIES = ("basket", "ger", "订单", "no-such-word")
_DONE = '#search-status[data-state="done"]'
_PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
_ASK = """query => {
    delete document.getElementById('search-status').dataset.state;
    location.hash = 'q=' + encodeURIComponent(query);
}"""


def find_chromium() -> str:
    if path := shutil.which("chromium") or shutil.which("chromium-browser"):
        return path
    raise Failed("--browser needs chromium on the PATH")


def page_times(report: Path, session_page: str, repeats: int) -> dict[str, float]:
    """Seconds from navigation to the first frame after `load`; for search, the slowest query once its data is in."""
    from playwright.sync_api import sync_playwright  # only --browser needs it

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_chromium()) as browser:

        def load(path: str) -> float:
            with browser.new_page() as page:
                page.goto((report / path).as_uri())
                return float(page.evaluate(_PAINTED)) / 1000

        pages = PAGES | {LONG_SESSION: session_page}
        times = {name: min(load(path) for _ in range(repeats)) for name, path in pages.items()}
        page = browser.new_page()
        page.set_default_timeout(300_000)
        page.goto(f"{(report / 'search.html').as_uri()}#q=load-everything")
        page.wait_for_selector(_DONE, state="attached")
        answers = []
        for query in _QUERIES:
            page.evaluate(_ASK, query)
            answers.append(float(page.locator(_DONE).get_attribute("data-ms") or "nan") / 1000)
        return times | {SEARCH: max(answers)}
