"""Where everything is. A link to something that the report does not hold is None, so no link is ever dead."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast
from urllib.parse import quote

from caduceus_report.audit.scope import Scope
from caduceus_report.model import (
    SKILL_FILE,
    Board,
    Bundle,
    FileKind,
    Job,
    Key,
    Place,
    Profile,
    Ref,
    Session,
    Skill,
    Stored,
    Task,
    TrackedFile,
    task_key,
)
from caduceus_report.render.names import numbered, slug

_MESSAGES_PER_PAGE = 1000
_FEWEST_MESSAGES_PER_PAGE = 10
_BYTES_PER_PAGE = 3_000_000
SKILLS_PER_PAGE = 120
TASKS_PER_PAGE = 100
RUNS_PER_PAGE = 200
_VENDORED_FOLDERS = {"node_modules", "site-packages", "vendor", "vendored", "third_party", ".venv", "venv"}

Question = tuple[str, tuple[str | int | None, ...]]  # a method of `Links`, and its arguments
Method = TypeVar("Method", bound=Callable[..., str | None])
_asked: ContextVar[dict[Question, None] | None] = ContextVar("asked", default=None)


@contextmanager
def questions_asked() -> Iterator[dict[Question, None]]:
    """Note the links that are asked for meanwhile. A page can be reused only while they lead where they did."""
    asked: dict[Question, None] = {}
    token = _asked.set(asked)
    try:
        yield asked
    finally:
        _asked.reset(token)


def _noted(method: Method) -> Method:
    """Mark a method of `Links` whose answer depends on what else the report holds."""

    @wraps(method)
    def noting(links: "Links", *arguments: Any) -> str | None:
        if (asked := _asked.get()) is not None:
            asked[method.__name__, arguments] = None
        return method(links, *arguments)

    return cast(Method, noting)


def skills_in_order(scope: Scope) -> list[Skill]:
    return sorted(scope.profile.skills, key=lambda skill: (skill.is_gone, -(skill.main.modified_at or 0), skill.path))


def tasks_in_order(scope: Scope) -> list[tuple[Board, Task]]:
    return sorted(scope.tasks, key=lambda pair: (pair[0].archived, -(pair[1].created_at or 0), task_key(*pair)))


def jobs_in_order(scope: Scope) -> list[Job]:
    return sorted(scope.profile.jobs, key=lambda job: (not job.is_active, job.name, job.id))


def skill_anchor(path: str) -> str:
    return f"skill-{slug(path.removeprefix('skills/'))}"


def message_anchor(message: int, call: int | None = None) -> str:
    return f"m{message}" if call is None else f"m{message}-{call}"


class _SessionEntry(NamedTuple):
    name: str
    has_transcript: bool
    messages_per_page: int

    @classmethod
    def of(cls, session: Session, transcript: Stored | None) -> "_SessionEntry":
        """Fewer messages go on a page where they are long."""
        per_page = _MESSAGES_PER_PAGE
        if transcript and transcript.size > _BYTES_PER_PAGE:
            fitting = session.message_count * _BYTES_PER_PAGE // transcript.size
            per_page = min(max(fitting, _FEWEST_MESSAGES_PER_PAGE), per_page)
        return cls(session.name, transcript is not None, per_page)

    def page_of(self, message: int) -> int:
        return message // self.messages_per_page


@dataclass(frozen=True)
class Index:
    """What one profile's part of the report holds. `folder` is empty for the first profile."""

    folder: str
    home: str
    sessions: dict[str, _SessionEntry]
    prompts: frozenset[str]
    file_pages: dict[str, str]
    skill_pages: dict[str, int]
    skill_aliases: dict[str, str]
    task_pages: dict[str, int]
    task_keys: dict[str, str]
    job_pages: dict[str, int]
    run_keys: dict[str, list[str]]
    plugins: frozenset[str]
    tool_anchors: dict[str, str]

    @classmethod
    def of(cls, scope: Scope, bundle: Bundle) -> "Index":
        profile, skills, tasks = scope.profile, skills_in_order(scope), tasks_in_order(scope)
        tools = {tool: f"plugin-{slug(plugin.key)}" for plugin in profile.plugins for tool in plugin.tools}
        return cls(
            folder="" if scope.is_first else f"profiles/{slug(profile.name)}/",
            home=profile.path,
            sessions={
                s.id: _SessionEntry.of(s, bundle.transcripts.get(Key(profile.name, s.id))) for s in profile.sessions
            },
            prompts=frozenset(key.id for key in bundle.prompts if key.profile == profile.name),
            file_pages=_file_pages(profile),
            skill_pages={skill.path: position // SKILLS_PER_PAGE for position, skill in enumerate(skills)},
            skill_aliases={alias: skill.path for skill in reversed(skills) for alias in skill.aliases},
            task_pages={task_key(*pair): position // TASKS_PER_PAGE for position, pair in enumerate(tasks)},
            task_keys={task.id: task_key(board, task) for board, task in tasks},
            job_pages={job.id: position // TASKS_PER_PAGE for position, job in enumerate(jobs_in_order(scope))},
            run_keys={job.id: job.run_keys for job in profile.jobs},
            plugins=frozenset(plugin.key for plugin in profile.plugins),
            tool_anchors=tools | {tool: "mcp" for server in profile.mcp_servers for tool in server.tools},
        )


@dataclass(frozen=True)
class Links:
    """The addresses as seen from one page: `root` leads from it to the top of the report."""

    own: Index
    all: tuple[Index, ...]
    has_folders: bool
    root: str = ""

    def seen_from(self, path: str) -> "Links":
        return replace(self, root="../" * path.count("/"))

    def answer(self, question: Question) -> object:
        method, arguments = question
        return getattr(self, method)(*arguments)

    def page(self, name: str) -> str:
        return f"{self.root}{self.own.folder}{name}"

    def view(self, name: str) -> str:
        page, sign, anchor = name.partition("#")
        folder = "" if page == "review" else self.own.folder  # one review covers all profiles
        return f"{self.root}{folder}{page}.html{sign}{anchor}"

    @_noted
    def session_name(self, session_id: str) -> str:
        index = self._holder_of(session_id)
        return index.sessions[session_id].name if index else session_id

    @_noted
    def session(self, session_id: str | None, message: int | None = None, call: int | None = None) -> str | None:
        if session_id is None or (index := self._holder_of(session_id)) is None:
            return None
        stem = f"{self.root}{index.folder}sessions/{slug(session_id)}"
        if message is None or not index.sessions[session_id].has_transcript:
            return numbered(stem, 0)
        return f"{numbered(stem, index.sessions[session_id].page_of(message))}#{message_anchor(message, call)}"

    def place(self, place: Place) -> str | None:
        return self.session(place.session_id, place.message, place.call)

    @_noted
    def prompt(self, prompt_id: str | None) -> str | None:
        return self.page(f"prompts/{slug(prompt_id)}.html") if prompt_id and prompt_id in self.own.prompts else None

    @_noted
    def file(self, path: str, revision: int | None = None) -> str | None:
        anchor = "" if revision is None else f"#r{revision}"
        return self.page(page) + anchor if (page := self.own.file_pages.get(path)) else None

    @_noted
    def skill(self, name: str) -> str | None:
        """Link to a skill by its path or either of its names."""
        path = name if name in self.own.skill_pages else self.own.skill_aliases.get(name)
        return (
            None
            if path is None
            else f"{self.page(numbered('skills', self.own.skill_pages[path]))}#{skill_anchor(path)}"
        )

    @_noted
    def task(self, name: str) -> str | None:
        """Link to a task by its id, with or without its board. The first profile has every task."""
        for index in (self.own, self.all[0]):
            if (key := index.task_keys.get(name, name)) in index.task_pages:
                return f"{self.root}{index.folder}{numbered('tasks', index.task_pages[key])}#{task_anchor(key)}"
        return None

    @_noted
    def job(self, job_id: str) -> str | None:
        page = self.own.job_pages.get(job_id)
        return None if page is None else f"{self.page(numbered('tasks', page))}#job-{slug(job_id)}"

    @_noted
    def run(self, job_id: str, position: int) -> str | None:
        """Link to a job's run. Its pages are numbered from the oldest run, so that an address lasts."""
        keys = self.own.run_keys.get(job_id, [])
        page = self.page(numbered(job_stem(job_id), position // RUNS_PER_PAGE))
        return f"{page}#run-{keys[position]}" if position < len(keys) else None

    @_noted
    def plugin(self, key: str) -> str | None:
        return self.view(f"plugins#plugin-{slug(key)}") if key in self.own.plugins else None

    @_noted
    def tool(self, name: str) -> str | None:
        return self.view(f"plugins#{anchor}") if (anchor := self.own.tool_anchors.get(name)) else None

    def to(self, ref: Ref) -> str | None:
        if ref.kind == "session":
            return self.session(ref.id, ref.message, ref.call)
        if ref.kind == "file":
            return self.file(ref.id, ref.revision)
        if ref.kind == "job" and ref.run is not None:
            return self.run(ref.id, ref.run)
        finders = {"skill": self.skill, "task": self.task, "job": self.job, "plugin": self.plugin, "view": self.view}
        return finders[ref.kind](ref.id)

    def absolute(self, path: str) -> str:
        return path if path.startswith(("/", "$", "~")) or path[1:3] == ":/" else f"{self.own.home}/{path}"

    def folder(self, path: str) -> str | None:
        """Link to a folder on the snapshot's machine. Never with a host, which would make it a network request."""
        return "file:///" + quote(self.absolute(path).lstrip("/"), safe="/:") + "/" if self.has_folders else None

    def _holder_of(self, session_id: str) -> Index | None:
        return next((index for index in (self.own, *self.all) if session_id in index.sessions), None)


def _file_pages(profile: Profile) -> dict[str, str]:
    """Name each history's page. Where two would share the short name, a skill's file gives way."""
    pages: dict[str, str] = {}
    taken = set()
    for tracked in sorted(filter(_needs_a_page, profile.files()), key=lambda t: (bool(t.skill), t.is_supporting)):
        path = tracked.file.path
        short = slug(path.removesuffix(f"/{SKILL_FILE}").removeprefix("skills/"))
        pages.setdefault(path, f"lineage/{slug(path)}_.html" if short in taken else f"lineage/{short}.html")
        taken.add(short)
    return pages


def _needs_a_page(tracked: TrackedFile) -> bool:
    """Leave out a file that is somebody else's, vendored or as shipped, and at most came and went with its skill."""
    file, skill = tracked.file, tracked.skill
    has_changed = bool(file.revisions[1:] or file.changes)
    if skill and skill.is_gone:
        has_changed = len({revision.state for revision in file.revisions if not revision.is_gone}) > 1
    if has_changed or file.attempts or not (tracked.is_supporting or tracked.setup):
        return True
    is_as_shipped = file.baseline or (skill and skill.shipped and skill.shipped.intact)
    is_vendored = tracked.kind is FileKind.PLUGIN or _VENDORED_FOLDERS.intersection(file.path.split("/")[:-1])
    return not (is_as_shipped or is_vendored)


def job_stem(job_id: str) -> str:
    return f"jobs/{slug(job_id)}"


def task_anchor(key: str) -> str:
    return f"task-{slug(key.removeprefix('default/'))}"
