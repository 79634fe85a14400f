"""Building a report and reading its pages."""

from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

from tests.support.running import run


def report_of(home, *options):
    """Built a minute after the home's last event."""
    folder = home.root.parent / "out"
    run("build", "--home", home.root, "-o", folder, "--workers", 1, *options, SOURCE_DATE_EPOCH=int(home.now) + 60)
    return folder


def page_of(folder, name):
    return BeautifulSoup((folder / name).read_text("utf-8"), "html.parser")


def words_of(element):
    return " ".join(element.get_text().split())


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class _Outline(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.urls = [], set()
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.ids += [value for name, value in attrs if name == "id"]
        self.urls |= {value for name, value in attrs if name in ("href", "src")}


def broken_links(folder):
    """Links to a missing file or anchor, and anchors that a page has twice."""
    pages = {path.resolve(): _Outline(path) for path in folder.rglob("*.html")}
    broken = [(path.name, "repeats an id") for path, page in pages.items() if len(set(page.ids)) < len(page.ids)]
    for path, page in pages.items():
        for url in (urlsplit(url) for url in page.urls if not urlsplit(url).scheme):
            target = (path.parent / unquote(url.path or path.name)).resolve()
            if not target.is_file() or (url.fragment not in ("", "_") and url.fragment not in pages[target].ids):
                broken.append((path.name, url.geturl()))
    return broken
