"""The data that the search page scans: plain text in scripts, which load on `file://`."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from caduceus_report.audit import words
from caduceus_report.audit.refs import task_key
from caduceus_report.audit.scope import Scope
from caduceus_report.lineage.diff import split_lines
from caduceus_report.model import FileHistory, revision_label
from caduceus_report.render.links import Links
from caduceus_report.render.writer import Writer, as_embedded_json, as_script, write_file

_SHARD_CHARACTERS = 2_000_000


class Kind(StrEnum):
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


class Entry(NamedTuple):
    """A passage is the end of a URL and some text. Each begins with `url`."""

    kind: Kind
    title: str
    url: str
    passages: list[tuple[str, str]]


def write_page(writer: Writer, shards: list[str]) -> None:
    """Each profile has the page, and each page searches them all."""
    index = {"root": writer.links_from("search.html").root, "kinds": list(Kind), "shards": shards}
    writer.page("search.html", "search.html", "", index=as_embedded_json(index))


def write_shard(writer: Writer, name: str, entries: list[Entry]) -> str:
    path = f"{writer.links.own.folder}search/{name}.js"
    suffix = f" ({writer.frame.profile})" if writer.links.own.folder else ""
    write_file(writer.folder, path, as_script([entry._replace(title=entry.title + suffix) for entry in entries]))
    return path


def write_catalogue(writer: Writer, scope: Scope) -> list[str]:
    """Everything but the messages, which are indexed as their pages are written."""
    paths: list[str] = []
    shard: list[Entry] = []
    size = 0
    for entry in _entries(scope, writer.links):
        shard.append(entry)
        size += sum(len(text) for _, text in entry.passages)
        if size >= _SHARD_CHARACTERS:
            paths.append(write_shard(writer, f"catalogue-{len(paths)}", shard))
            shard, size = [], 0
    return [*paths, write_shard(writer, f"catalogue-{len(paths)}", shard)]


def _entries(scope: Scope, links: Links) -> Iterator[Entry]:
    for file, skill in scope.files():
        name = words.file_name(file, skill)
        url = links.skill(skill.path) if skill and file is skill.main else links.file(file.path)
        kind = Kind.SOUL if file is scope.profile.soul_file else Kind.MEMORY
        yield _entry(Kind.SKILLS if skill else kind, name, url, file.last_text)
        for index, text in _past_lines(file):
            yield Entry(Kind.PAST, f"{name} {revision_label(index)}", links.file(file.path, index) or "", [("", text)])
    for board, task in scope.tasks if scope.is_first else []:
        told = dict.fromkeys(text for run in task.runs for text in (run.summary, run.error))
        comments = (comment.body for comment in task.comments)
        url = links.task(task_key(board, task))
        yield _entry(Kind.TASKS, task.name, url, task.id, task.body, task.result, *told, *comments)
    for job in scope.profile.jobs:
        errors = dict.fromkeys([job.last_error, *(run.error for run in job.runs)])
        yield _entry(Kind.JOBS, job.name, links.job(job.id), job.id, job.prompt, job.script, *errors)
    for plugin in scope.profile.plugins:
        url = links.plugin(plugin.key)
        yield _entry(Kind.PLUGINS, plugin.key, url, plugin.description, *plugin.tools, *plugin.hooks)
    for session in reversed(scope.profile.sessions):
        yield _entry(Kind.SESSIONS, session.name, links.session(session.id), session.id)


def _entry(kind: Kind, title: str, url: str | None, *texts: str) -> Entry:
    return Entry(kind, title, url or "", [("", "\n".join(filter(None, (title, *texts))))])


def _past_lines(file: FileHistory) -> Iterator[tuple[int, str]]:
    """Each line that is no longer in the file, once, under the revision that first had it."""
    seen = set(split_lines(file.last_text))
    for index, revision in enumerate(file.revisions):
        if lines := [line for line in split_lines(revision.text) if line not in seen]:
            seen.update(lines)
            yield index, "\n".join(lines)
