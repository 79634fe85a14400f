"""The data that the search page scans: plain text in scripts, which load on `file://`."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

import msgspec

from caduceus_report.audit.scope import Scope
from caduceus_report.lineage.diff import split_lines
from caduceus_report.model import FileHistory, revision_label, task_key
from caduceus_report.render.links import Links
from caduceus_report.render.writer import Writer, as_embedded_json, as_script
from caduceus_report.wording import words
from caduceus_report.wording.invisible import visible

_SHARD_CHARACTERS = 2_000_000


class SearchKind(StrEnum):
    """In the order of the results."""

    SKILLS = "Skills"
    PAST = "Past revisions"
    MEMORY = "Memory"
    SOUL = "Soul"
    TASKS = "Tasks"
    JOBS = "Jobs"
    PLUGINS = "Plugins"
    SESSIONS = "Sessions"
    MESSAGES = "Messages"
    CALLS = "Tool calls"


class SearchItem(NamedTuple):
    """A passage is the end of a URL and some text. Each begins with `url`."""

    kind: SearchKind
    title: str
    url: str
    passages: list[tuple[str, str]]


def write_page(writer: Writer, shards: list[str]) -> None:
    """Each profile has the page, and each page searches them all."""
    index = {"root": writer.links_from("search.html").root, "kinds": list(SearchKind), "shards": shards}
    writer.page("search.html", "search.html", "", index=as_embedded_json(index))


def encoded(writer: Writer, item: SearchItem) -> msgspec.Raw:
    suffix = f" ({writer.frame.profile})" if writer.links.own.folder else ""
    passages = [(ending, visible(text)) for ending, text in item.passages]
    return msgspec.Raw(msgspec.json.encode(item._replace(title=visible(item.title + suffix), passages=passages)))


def write_shard(writer: Writer, name: str, items: Sequence[object]) -> str:
    writer.write(f"search/{name}.js", as_script(items))
    return f"{writer.links.own.folder}search/{name}.js"


def write_catalogue(writer: Writer, scope: Scope) -> list[str]:
    """Everything but the messages, which are indexed as their pages are written."""
    paths: list[str] = []
    shard: list[msgspec.Raw] = []
    size = 0
    for entry in _entries(scope, writer.links):
        shard.append(encoded(writer, entry))
        size += sum(len(text) for _, text in entry.passages)
        if size >= _SHARD_CHARACTERS:
            paths.append(write_shard(writer, f"catalogue-{len(paths)}", shard))
            shard, size = [], 0
    return [*paths, write_shard(writer, f"catalogue-{len(paths)}", shard)]


def _entries(scope: Scope, links: Links) -> Iterator[SearchItem]:
    for file, _, skill, _ in scope.profile.files():
        name = words.file_name(file, skill)
        url = links.skill(skill.path) if skill and file is skill.main else links.file(file.path)
        kind = SearchKind.SOUL if file is scope.profile.soul_file else SearchKind.MEMORY
        yield _entry(SearchKind.SKILLS if skill else kind, name, url, file.last_text)
        for index, text in _past_lines(file):
            yield SearchItem(
                SearchKind.PAST, f"{name} {revision_label(index)}", links.file(file.path, index) or "", [("", text)]
            )
    for board, task in scope.tasks if scope.is_first else []:
        told = dict.fromkeys(text for run in task.runs for text in (run.summary, run.error))
        comments = (comment.body for comment in task.comments)
        url = links.task(task_key(board, task))
        yield _entry(SearchKind.TASKS, task.name, url, task.id, task.body, task.result, *told, *comments)
    for job in scope.profile.jobs:
        errors = dict.fromkeys([job.last_error, *(run.error for run in job.runs)])
        yield _entry(SearchKind.JOBS, job.name, links.job(job.id), job.id, job.prompt, job.script, *errors)
    for plugin in scope.profile.plugins:
        url = links.plugin(plugin.key)
        yield _entry(SearchKind.PLUGINS, plugin.key, url, plugin.description, *plugin.tools, *plugin.hooks)
    for session in reversed(scope.profile.sessions):
        yield _entry(SearchKind.SESSIONS, session.name, links.session(session.id), session.id)


def _entry(kind: SearchKind, title: str, url: str | None, *texts: str) -> SearchItem:
    return SearchItem(kind, title, url or "", [("", "\n".join(filter(None, (title, *texts))))])


def _past_lines(file: FileHistory) -> Iterator[tuple[int, str]]:
    """Each line that is no longer in the file, once, under the revision that first had it."""
    seen = set(split_lines(file.last_text))
    for index, revision in enumerate(file.revisions):
        if lines := [line for line in split_lines(revision.text) if line not in seen]:
            seen.update(lines)
            yield index, "\n".join(lines)
