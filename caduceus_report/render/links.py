"""Where everything is. A link to something that the report does not hold is None, so no link is ever dead."""

from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import quote

from caduceus_report.audit.scope import Scope
from caduceus_report.model import (
    SKILL_FILE,
    Board,
    Bundle,
    Job,
    Key,
    Place,
    Ref,
    Session,
    Skill,
    Stored,
    Task,
    task_key,
)
from caduceus_report.render.names import numbered, slug

_MESSAGES_PER_PAGE = 1000
_FEWEST_MESSAGES_PER_PAGE = 10
_BYTES_PER_PAGE = 3_000_000
SKILLS_PER_PAGE = 120
TASKS_PER_PAGE = 100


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
    files: frozenset[str]
    skill_pages: dict[str, int]
    skill_aliases: dict[str, str]
    task_pages: dict[str, int]
    task_keys: dict[str, str]
    job_pages: dict[str, int]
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
            files=frozenset(file.path for file, *_ in profile.files()),
            skill_pages={skill.path: position // SKILLS_PER_PAGE for position, skill in enumerate(skills)},
            skill_aliases={alias: skill.path for skill in reversed(skills) for alias in skill.aliases},
            task_pages={task_key(*pair): position // TASKS_PER_PAGE for position, pair in enumerate(tasks)},
            task_keys={task.id: task_key(board, task) for board, task in tasks},
            job_pages={job.id: position // TASKS_PER_PAGE for position, job in enumerate(jobs_in_order(scope))},
            plugins=frozenset(plugin.key for plugin in profile.plugins),
            tool_anchors=tools | {tool: "mcp" for server in profile.mcp_servers for tool in server.tools},
        )


@dataclass(frozen=True)
class Links:
    """As seen from one page: `root` leads from it to the top of the report."""

    own: Index
    all: tuple[Index, ...]
    has_folders: bool
    root: str = ""

    def seen_from(self, path: str) -> "Links":
        return replace(self, root="../" * path.count("/"))

    def page(self, name: str) -> str:
        return f"{self.root}{self.own.folder}{name}"

    def view(self, name: str) -> str:
        page, sign, anchor = name.partition("#")
        return self.page(f"{page}.html{sign}{anchor}")

    def session_name(self, session_id: str) -> str:
        index = self._holder_of(session_id)
        return index.sessions[session_id].name if index else session_id

    def session(self, session_id: str | None, message: int | None = None, call: int | None = None) -> str | None:
        if session_id is None or (index := self._holder_of(session_id)) is None:
            return None
        stem = f"{self.root}{index.folder}sessions/{slug(session_id)}"
        if message is None or not index.sessions[session_id].has_transcript:
            return numbered(stem, 0)
        return f"{numbered(stem, index.sessions[session_id].page_of(message))}#{message_anchor(message, call)}"

    def place(self, place: Place) -> str | None:
        return self.session(place.session_id, place.message, place.call)

    def prompt(self, prompt_id: str | None) -> str | None:
        return self.page(f"prompts/{slug(prompt_id)}.html") if prompt_id and prompt_id in self.own.prompts else None

    def file(self, path: str, revision: int | None = None) -> str | None:
        anchor = "" if revision is None else f"#r{revision}"
        return self.page(lineage_page(path)) + anchor if path in self.own.files else None

    def skill(self, name: str) -> str | None:
        """By its path or either of its names."""
        path = name if name in self.own.skill_pages else self.own.skill_aliases.get(name)
        return (
            None
            if path is None
            else f"{self.page(numbered('skills', self.own.skill_pages[path]))}#{skill_anchor(path)}"
        )

    def task(self, name: str) -> str | None:
        """By its id, with or without its board. The first profile has every task."""
        for index in (self.own, self.all[0]):
            if (key := index.task_keys.get(name, name)) in index.task_pages:
                return f"{self.root}{index.folder}{numbered('tasks', index.task_pages[key])}#{task_anchor(key)}"
        return None

    def job(self, job_id: str) -> str | None:
        page = self.own.job_pages.get(job_id)
        return None if page is None else f"{self.page(numbered('tasks', page))}#job-{slug(job_id)}"

    def plugin(self, key: str) -> str | None:
        return self.view(f"plugins#plugin-{slug(key)}") if key in self.own.plugins else None

    def tool(self, name: str) -> str | None:
        return self.view(f"plugins#{anchor}") if (anchor := self.own.tool_anchors.get(name)) else None

    def to(self, ref: Ref) -> str | None:
        if ref.kind == "session":
            return self.session(ref.id, ref.message, ref.call)
        if ref.kind == "file":
            return self.file(ref.id, ref.revision)
        finders = {"skill": self.skill, "task": self.task, "job": self.job, "plugin": self.plugin, "view": self.view}
        return finders[ref.kind](ref.id)

    def absolute(self, path: str) -> str:
        return path if path.startswith(("/", "$", "~")) or path[1:3] == ":/" else f"{self.own.home}/{path}"

    def folder(self, path: str) -> str | None:
        """On the machine that took the snapshot. Never with a host, which would make it a network request."""
        return "file:///" + quote(self.absolute(path).lstrip("/"), safe="/:") + "/" if self.has_folders else None

    def _holder_of(self, session_id: str) -> Index | None:
        return next((index for index in (self.own, *self.all) if session_id in index.sessions), None)


def lineage_page(path: str) -> str:
    return f"lineage/{slug(path.removesuffix(f'/{SKILL_FILE}').removeprefix('skills/'))}.html"


def task_anchor(key: str) -> str:
    return f"task-{slug(key.removeprefix('default/'))}"
