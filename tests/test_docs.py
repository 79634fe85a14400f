"""The manual stays true to the project: its links lead somewhere, and its commands and files exist."""

import re
import shlex

import pytest
from markdown_it import MarkdownIt

from caduceus_report.cli.group import cli
from tests.support.needs import REPOSITORY

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), REPOSITORY / "examples/README.md"])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(REPOSITORY).as_posix())


def tokens_of(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def anchors_of(page):
    tokens = tokens_of(page)
    headings = (tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


def commands_in(page):
    """The arguments of each command that is written out, as opposed to one with a placeholder such as COMMAND."""
    code = (token.content for token in tokens_of(page) if token.type in ("fence", "code_block", "code_inline"))
    for line in re.findall(r"^(?:\$ )?caduceus-report ([a-z].*)", "\n".join(code), re.M):
        yield shlex.split(re.split(r" [>|] ", line)[0], comments=True)


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    links = (token.attrs.get("href") or token.attrs.get("src") for token in tokens_of(page))
    assert [link for link in links if link and "://" not in link and not leads_somewhere(page, link)] == []


@each_page
def test_every_source_file_that_is_named_exists(page):
    named = (token.content for token in tokens_of(page) if token.type == "code_inline")
    paths = [path for path in named if re.fullmatch(r"[a-z_/]+/\w+\.(?:py|po|css)", path)]
    roots = (REPOSITORY, REPOSITORY / "caduceus_report", REPOSITORY / "themes")
    assert [path for path in paths if not any((root / path).exists() for root in roots)] == []


def test_every_command_takes_its_arguments():
    commands = [command for page in PAGES for command in commands_in(page)]
    assert {name for name, *_ in commands} == set(cli.list_commands(None))
    for name, *arguments in commands:
        cli.get_command(None, name).make_context(name, arguments)


def test_the_readme_lists_every_page():
    links = {token.attrs.get("href", "").partition("#")[0] for token in tokens_of(REPOSITORY / "README.md")}
    assert {f"docs/{page.name}" for page in REPOSITORY.glob("docs/*.md")} <= links
