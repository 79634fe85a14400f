"""The data that the search page scans: plain text in scripts, which load on `file://`."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

import msgspec

from caduceus_report.audit.scope import Scope
from caduceus_report.lineage.diff import split_lines
from caduceus_report.model import FileHistory, FileKind, Profile, TrackedFile, revision_label, task_key
from caduceus_report.render.links import Links
from caduceus_report.render.writer import Writer, as_embedded_json, as_script
from caduceus_report.wording.invisible import visible
from caduceus_report.wording.language import message, tr

_SHARD_CHARACTERS = 2_000_000


class SearchKind(StrEnum):
    """The groups of results, in their order."""

    SKILLS = "skills"
    PAST = "past"
    MEMORY = "memory"
    SOUL = "soul"
    SETUP = "setup"
    TASKS = "tasks"
    JOBS = "jobs"
    PLUGINS = "plugins"
    SESSIONS = "sessions"
    MESSAGES = "messages"
    CALLS = "calls"


_HEADINGS = {
    SearchKind.SKILLS: message("Skills"),
    SearchKind.PAST: message("Past revisions"),
    SearchKind.MEMORY: message("Memory"),
    SearchKind.SOUL: message("Soul"),
    SearchKind.SETUP: message("Code and settings"),
    SearchKind.TASKS: message("Tasks"),
    SearchKind.JOBS: message("Jobs"),
    SearchKind.PLUGINS: message("Plugins"),
    SearchKind.SESSIONS: message("Sessions"),
    SearchKind.MESSAGES: message("Messages"),
    SearchKind.CALLS: message("Tool calls"),
}
_OF_FILES = {FileKind.SKILL: SearchKind.SKILLS, FileKind.MEMORY: SearchKind.MEMORY, FileKind.SOUL: SearchKind.SOUL}


class SearchItem(NamedTuple):
    """Something that can be found. A passage is the ending that it adds to `url`, and its text."""

    kind: SearchKind
    title: str
    url: str
    passages: list[tuple[str, str]]


def write_page(writer: Writer, shards: list[str]) -> None:
    """Write a profile's search page, which searches all profiles."""
    headings = [(kind, tr(heading)) for kind, heading in _HEADINGS.items()]
    index = {"root": writer.links_from("search.html").root, "kinds": headings, "shards": shards}
    writer.page("search.html", "search.html", "", index=as_embedded_json(index))


def encoded(writer: Writer, item: SearchItem) -> msgspec.Raw:
    suffix = f" ({writer.frame.profile})" if writer.links.own.folder else ""
    passages = [(ending, visible(text)) for ending, text in item.passages]
    return msgspec.Raw(msgspec.json.encode(item._replace(title=visible(item.title + suffix), passages=passages)))


def write_shard(writer: Writer, name: str, items: Sequence[object]) -> str:
    writer.write(f"search/{name}.js", as_script(items))
    return f"{writer.links.own.folder}search/{name}.js"


def write_catalogue(writer: Writer, scope: Scope) -> list[str]:
    """Write the shards for everything but the messages, which are indexed as their pages are written."""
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
    for tracked in scope.profile.files():
        file, kind = tracked.file, _OF_FILES.get(tracked.kind, SearchKind.SETUP)
        yield _entry(kind, tracked.name, _where_to_read(tracked, links), file.last_text)
        for index, text in _past_lines(file):
            title = f"{tracked.name} {revision_label(index)}"
            yield SearchItem(SearchKind.PAST, title, links.file(file.path, index) or "", [("", text)])
    for board, task in scope.tasks if scope.is_first else []:
        told = dict.fromkeys(text for run in task.runs for text in (run.summary, run.error))
        comments = (comment.body for comment in task.comments)
        url = links.task(task_key(board, task))
        yield _entry(SearchKind.TASKS, task.name, url, task.id, task.body, task.result, *told, *comments)
    for job in scope.profile.jobs:
        errors = dict.fromkeys([job.last_error, *(run.error for run in job.runs)])
        yield _entry(SearchKind.JOBS, job.name, links.job(job.id), job.id, job.prompt, job.script, *errors)
    yield from _extensions(scope.profile, links)
    for session in reversed(scope.profile.sessions):
        yield _entry(SearchKind.SESSIONS, session.name, links.session(session.id), session.id)


def _where_to_read(tracked: TrackedFile, links: Links) -> str | None:
    """Link to a file's whole text, or to what holds the file if it has no page."""
    page = links.file(tracked.file.path)
    if tracked.skill and not (page and tracked.is_supporting):
        return links.skill(tracked.skill.path)
    if page:
        return f"{page}#blame"
    return (tracked.setup and links.plugin(tracked.setup.owner)) or links.view("setup")


def _extensions(profile: Profile, links: Links) -> Iterator[SearchItem]:
    for plugin in profile.plugins:
        texts = plugin.description, *plugin.tools, *plugin.hooks, *(key.name for key in plugin.env)
        yield _entry(SearchKind.PLUGINS, plugin.key, links.plugin(plugin.key), *texts)
    for server in profile.mcp_servers:
        texts = server.target, *server.tools, *server.env_names
        yield _entry(SearchKind.PLUGINS, server.name, links.view("plugins#mcp"), *texts)
    for hook in profile.hooks:
        yield _entry(SearchKind.PLUGINS, hook.name, links.view("plugins"), hook.description, *hook.events)
    if profile.env_keys:
        yield _entry(SearchKind.SETUP, ".env", links.view("setup#env"), *profile.env_keys)


def _entry(kind: SearchKind, title: str, url: str | None, *texts: str) -> SearchItem:
    return SearchItem(kind, title, url or "", [("", "\n".join(filter(None, (title, *texts))))])


def _past_lines(file: FileHistory) -> Iterator[tuple[int, str]]:
    """Give each line that is no longer in the file, once, under the revision that first had it."""
    if not file.revisions[1:]:
        return
    seen = set(split_lines(file.last_text))
    for index, revision in enumerate(file.revisions):
        if lines := [line for line in split_lines(revision.text) if line not in seen]:
            seen.update(lines)
            yield index, "\n".join(lines)
