"""The demo's snapshot and one page of each kind, compared with the copies in `accepted/`.

After a change that is meant, `make gold` accepts the new output, and `git diff` shows what it does to the pages.
"""

import json
import os
import re
from pathlib import Path

import pytest

from caduceus_report import __version__
from tests.support.running import run

ACCEPTED = Path(__file__).with_name("accepted")
VIEWS = """
    index review findings timeline skills memory soul setup sessions actions usage tasks plugins sources search
""".split()
PAGES = {
    **{f"{view}.html": f"{view}.html" for view in VIEWS},
    "job.html": "jobs/*.html",
    "lineage.html": "lineage/devops.deploy-checklist.html",
    "session.html": "sessions/20260920_162000_*.html",
    "prompt.html": "prompts/*.html",
    "list.html": "lists/skill-*.html",
    "second-profile.html": "profiles/*/index.html",
}


def assert_accepted(name, text):
    text = re.sub(r"(Linux|Darwin|Windows) (x86_64|aarch64|arm64|AMD64)", "SYSTEM", text)
    text = text.replace(f"caduceus-report {__version__}", "caduceus-report VERSION")
    text = re.sub(r'"masked_by": "\w+"', '"masked_by": "DIGEST"', text)
    if os.environ.get("CADUCEUS_TEST_ACCEPT"):
        ACCEPTED.mkdir(exist_ok=True)
        (ACCEPTED / name).write_bytes(text.encode())
    assert text.split("\n") == (ACCEPTED / name).read_text("utf-8").split("\n"), "if this is meant, run `make gold`"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """With a stand-in for ECharts, so that the pages are the same where it could not be fetched."""
    folder = tmp_path_factory.mktemp("gold")
    (folder / "theme/static/vendor").mkdir(parents=True)
    (folder / "theme/static/vendor/echarts.min.js").touch()
    run("build", "--demo", "-o", folder / "out", "--theme", folder / "theme", SOURCE_DATE_EPOCH=1_790_000_000)
    return folder / "out"


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_as_accepted(report, name):
    assert_accepted(name, min(report.glob(PAGES[name])).read_text("utf-8"))


def test_the_snapshot_is_as_accepted(tmp_path):
    run("snapshot", "--demo", "-o", tmp_path / "snapshot.json", SOURCE_DATE_EPOCH=1_790_000_000)
    snapshot = json.loads((tmp_path / "snapshot.json").read_bytes())
    bodies = [*snapshot.pop("prompts"), *snapshot.pop("transcripts")]
    assert_accepted("snapshot.json", json.dumps(snapshot, indent=1, ensure_ascii=False) + "\n")
    assert_accepted("bodies.jsonl", "".join(json.dumps(body, ensure_ascii=False) + "\n" for body in bodies))
