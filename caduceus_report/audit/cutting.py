"""The part of a snapshot that goes on a ticket. Each field is named here or it stays behind."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from caduceus_report.audit.selecting import Selection, Wanted
from caduceus_report.model import (
    Attempt,
    Board,
    FileHistory,
    Hint,
    Job,
    JobRun,
    Memory,
    Message,
    Model,
    Private,
    Profile,
    Prompt,
    PromptPart,
    Rationale,
    Revision,
    Session,
    Shipped,
    Skill,
    Snapshot,
    Soul,
    Task,
    Ticket,
    ToolCall,
    Transcript,
    Voice,
)

M = TypeVar("M", bound=Model)

_ALLOWED: dict[type[Model], str] = {
    Snapshot: "format generator taken_at timezone home system is_demo transcripts_since sources",
    Profile: "name path read_at versions sources",
    Session: "id title source model started_at last_active_at end_reason parent_id relation stored_in message_count "
    "copy_count unreadable tokens cost pricing usage tools job_id task_id",
    Message: "number role at text reasoning undone in_review",
    ToolCall: "name finished_at outcome bridged carries withheld",
    Skill: "path name status origin category description disabled former_paths archived_in counters uses",
    Shipped: "verified intact upstream_text source installed_at",
    FileHistory: "path presence problem modified_at",
    Revision: "action certainty text encoding at since is_dated modified_at actor inferred unattended approved tool "
    "place proofs seen_at between_snapshots fragments absorbed_into masked secret_changed",
    Attempt: "action setback at actor place error fragments",
    Hint: "text at place",
    Board: "slug name archived",
    Task: "id title body status assignee priority created_at completed_at created_in result last_error skills "
    "waits_for runs runs_unreadable events comments",
    Job: "id title prompt script schedule state enabled model skills created_at created_in next_run_at last_run_at "
    "last_status last_error delivery_error",
    JobRun: "outcome started_at ended_at error session_id",
}
_SHAREABLE_SETTINGS = re.compile(
    r"model|memory\.|skills\.(?!external|disabled)|curator\.|approvals\.|terminal\.|sessions\."
)
_ERROR_LINE = re.compile(r"""Traceback |\s+File "|[\w.]*(?:Error|Exception)\b|\W*(?:ERROR|FATAL|Killed|Interrupted)""")


def _allowed(item: M, **more: object) -> M:
    return type(item)(**{name: getattr(item, name) for name in _ALLOWED[type(item)].split()} | more)


@dataclass
class Cut:
    wanted: Wanted
    selection: Selection
    blanked_calls: int = field(default=0, init=False)

    def snapshot(self, whole: Snapshot) -> Snapshot:
        ticket = Ticket(self.wanted.described(), sorted(self.wanted.private), self.wanted.transcripts)
        profiles = [self._profile(profile) for profile in whole.profiles if profile.name in self.selection.profiles]
        boards = [_allowed(board, tasks=tasks) for board in whole.boards if (tasks := self._tasks(board))]
        return _allowed(whole, ticket=ticket, profiles=profiles, boards=boards)

    def _profile(self, profile: Profile) -> Profile:
        chosen, private = self.selection.profiles[profile.name], self.wanted.private
        skills = [self._skill(skill, profile) for skill in profile.skills if skill.path in chosen.skills]
        names = {alias for skill in skills for alias in skill.aliases}
        cut = _allowed(
            profile,
            settings={name: value for name, value in profile.settings.items() if _SHAREABLE_SETTINGS.match(name)},
            skills=skills,
            sessions=[self._session(session, profile) for session in profile.sessions if session.id in chosen.sessions],
            jobs=[self._job(job, profile) for job in profile.jobs if job.id in chosen.jobs],
            plugins=[plugin for plugin in profile.plugins if plugin.key in chosen.plugins],
            pending=[
                w
                for w in profile.pending
                if (Private.MEMORY in private if w.subsystem == "memory" else w.target in names)
            ],
        )
        if self.wanted.everything:
            cut.mcp_servers, cut.hooks = profile.mcp_servers, profile.hooks
        if Private.SOUL in private and profile.soul:
            cut.soul = Soul(self._file(profile.soul.file, profile), profile.soul.stock)
        if Private.MEMORY in private:
            cut.memories = [Memory(m.target, self._file(m.file, profile), m.used, m.limit) for m in profile.memories]
        return cut

    def _has_words_of(self, session_id: str | None, profile: Profile) -> bool:
        return session_id in self.selection.profiles[profile.name].transcripts

    def _session(self, session: Session, profile: Profile) -> Session:
        has_words = self._has_words_of(session.id, profile)
        prompt_id = session.prompt_id if Private.SYSTEM_PROMPT in self.wanted.private else None
        return _allowed(session, opening=session.opening if has_words else "", prompt_id=prompt_id)

    def _skill(self, skill: Skill, profile: Profile) -> Skill:
        main, *supporting = (self._file(file, profile) for file in skill.files)
        return _allowed(skill, main=main, supporting=supporting, shipped=skill.shipped and _allowed(skill.shipped))

    def _file(self, file: FileHistory, profile: Profile) -> FileHistory:
        def reason(record: Revision | Attempt) -> Rationale | None:
            is_users = record.rationale is not None and record.rationale.voice is Voice.USER
            may_quote = self._has_words_of(record.place.session_id if record.place else None, profile)
            return None if is_users and not may_quote else record.rationale

        revisions = [_allowed(r, rationale=reason(r), hints=list(map(_allowed, r.hints))) for r in file.revisions]
        attempts = [_allowed(attempt, rationale=reason(attempt)) for attempt in file.attempts]
        return _allowed(file, revisions=revisions, attempts=attempts)

    def _job(self, job: Job, profile: Profile) -> Job:
        runs = (run for run in job.runs if job.id in self.wanted.jobs or self.wanted.covers(run.at, default=True))
        return _allowed(job, runs=[_allowed(run, output=run.output if self.wanted.transcripts else "") for run in runs])

    def _tasks(self, board: Board) -> list[Task]:
        tasks = (task for task in board.tasks if (board.slug, task.id) in self.selection.tasks)
        return [_allowed(task, log_tail=self._log(task.log_tail)) for task in tasks]

    def _log(self, log: str) -> str:
        """A worker's log echoes its conversation, so without transcripts only its error lines go in."""
        return log if self.wanted.transcripts else "\n".join(filter(_ERROR_LINE.match, log.split("\n")))

    def transcript(self, whole: Transcript) -> Transcript:
        messages = [_allowed(message, calls=list(map(self._call, message.calls))) for message in whole.messages]
        return Transcript(whole.profile, whole.id, messages)

    def _call(self, call: ToolCall) -> ToolCall:
        if self._may_hold(call.carries):
            return _allowed(call, arguments=call.arguments, result=call.result)
        self.blanked_calls += 1
        return _allowed(call, withheld=True)

    def prompt(self, whole: Prompt, new_id: str) -> Prompt:
        parts = [
            part if self._may_hold(filter(None, [part.carries])) else PromptPart(f"[left out: {part.carries}]")
            for part in whole.parts
        ]
        return Prompt(whole.profile, new_id, parts)

    def _may_hold(self, kinds: Iterable[Private]) -> bool:
        holds_all_sessions = self.wanted.everything and self.wanted.transcripts
        return all(
            holds_all_sessions if kind is Private.OTHER_SESSIONS else kind in self.wanted.private for kind in kinds
        )
