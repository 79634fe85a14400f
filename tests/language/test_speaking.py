"""What `--lang` changes, and what it leaves."""

import json
import re
import zipfile

import pytest
from bs4 import BeautifulSoup

from tests.support.reports import files_of, page_of
from tests.support.running import run

NOW = {"SOURCE_DATE_EPOCH": 1_790_000_000}
KINDS = ("lineage", "sessions", "jobs", "usage", "lists", "prompts")
CHINESE = re.compile("[\u4e00-\u9fff]")
THREE_WORDS = re.compile(r"[A-Za-z]+(?: [a-z]+){2}")


@pytest.fixture(scope="module")
def chinese_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zh") / "out"
    run("build", "--demo", "--lang", "zh", "-o", folder, **NOW)
    return folder


@pytest.fixture(scope="module")
def words_of_the_home(tmp_path_factory):
    file = tmp_path_factory.mktemp("snapshot") / "demo.json"
    run("snapshot", "--demo", "-o", file, **NOW)
    return file.read_text("utf-8")


def english_in(text, words_of_the_home):
    return {words for words in THREE_WORDS.findall(text) if words not in words_of_the_home}


def addresses_in(folder):
    pages = {path: page for path, page in files_of(folder).items() if path.suffix == ".html"}
    return {path: sorted(re.findall(rb' (?:id|href)="[^"]*"', page)) for path, page in pages.items()}


def test_pages_have_the_same_addresses_in_both_languages(chinese_report, demo_report):
    assert addresses_in(chinese_report) == addresses_in(demo_report)
    assert page_of(chinese_report, "index.html").html["lang"].startswith("zh")


def test_no_page_keeps_an_english_sentence_of_ours(chinese_report, words_of_the_home):
    left = set()
    pages = [*chinese_report.glob("*.html"), *(min(chinese_report.glob(f"{kind}/*.html")) for kind in KINDS)]
    for path in pages:
        page = BeautifulSoup(path.read_text("utf-8"), "html.parser")
        for verbatim in page.select("script, pre, code, .quote"):
            verbatim.decompose()
        labels = [tag.get(name, "") for tag in page.select("*") for name in ("title", "aria-label", "placeholder")]
        left |= english_in("\n".join([*page.stripped_strings, *labels]), words_of_the_home)
    assert left == set()


@pytest.mark.parametrize("command", ["review", "log", "log db-migrations", "actions --flagged", "usage --by job"])
def test_the_terminal_follows_the_locale_and_json_does_not(command, words_of_the_home):
    words = [*command.split(), "--demo"]
    said = run(*words, LANGUAGE="zh_CN:en", **NOW).out
    assert CHINESE.search(said)
    assert english_in(re.sub("caduceus-report .*", "", said), words_of_the_home) == set()
    assert json.loads(run(*words, "--json", "--lang", "zh", **NOW).out) == json.loads(run(*words, "--json", **NOW).out)


@pytest.mark.parametrize(("options", "heading"), [((), "Hermes report"), (("--lang", "zh"), "Hermes 报告")])
def test_a_ticket_is_english_unless_asked(home, tmp_path, options, heading):
    home.skills.add("deploy")
    run("share", "--home", home.root, "--skill", "deploy", "-o", tmp_path / "t.zip", *options, LANGUAGE="zh_CN")
    with zipfile.ZipFile(tmp_path / "t.zip") as ticket:
        assert heading in ticket.read(next(name for name in ticket.namelist() if name.endswith("summary.md"))).decode()
