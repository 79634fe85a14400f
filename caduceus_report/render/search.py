"""The data that the search page scans: plain text in scripts, which load on `file://`."""

from collections.abc import Iterator
from typing import NamedTuple

from caduceus_report.audit import words
from caduceus_report.audit.refs import task_key
from caduceus_report.audit.scope import Scope
from caduceus_report.lineage.diff import split_lines
from caduceus_report.model import FileHistory, revision_label
from caduceus_report.render.links import Links
from caduceus_report.render.writer import Writer, as_script, write_file

_SHARD_CHARACTERS = 2_000_000


class Entry(NamedTuple):
    """A passage is the end of a URL and some text. Each begins with `url`."""

    kind: str
    title: str
    url: str
    passages: list[tuple[str, str]]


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
    def entry(kind: str, title: str, url: str | None, *texts: str) -> Entry:
        return Entry(kind, title, url or "", [("", "\n".join(filter(None, (title, *texts))))])

    soul = scope.profile.soul
    for file, skill in scope.files():
        kind, name = (
            "Skills" if skill else "Soul" if soul and file is soul.file else "Memory",
            words.file_name(file, skill),
        )
        url = links.skill(skill.path) if skill and file is skill.main else links.file(file.path)
        yield entry(kind, name, url, file.last_text)
        for index, text in _past_lines(file):
            title = f"{name} {revision_label(index)}"
            yield Entry("Past revisions", title, links.file(file.path, index) or "", [("", text)])
    for board, task in scope.tasks if scope.is_first else []:
        told = [text for run in task.runs for text in (run.summary, run.error)] + [
            comment.body for comment in task.comments
        ]
        yield entry(
            "Tasks", task.name, links.task(task_key(board, task)), task.id, task.body, task.result, *dict.fromkeys(told)
        )
    for job in scope.profile.jobs:
        errors = dict.fromkeys([job.last_error, *(run.error for run in job.runs)])
        yield entry("Jobs", job.name, links.job(job.id), job.id, job.prompt, job.script, *errors)
    for plugin in scope.profile.plugins:
        yield entry("Plugins", plugin.key, links.plugin(plugin.key), plugin.description, *plugin.tools, *plugin.hooks)
    for session in reversed(scope.profile.sessions):
        yield entry("Sessions", session.name, links.session(session.id), session.id)


def _past_lines(file: FileHistory) -> Iterator[tuple[int, str]]:
    """Each line that is no longer in the file, once, under the revision that first had it."""
    seen = set(split_lines(file.last_text))
    for index, revision in enumerate(file.revisions):
        if lines := [line for line in split_lines(revision.text) if line not in seen]:
            seen.update(lines)
            yield index, "\n".join(lines)
