"""The part of a snapshot that goes on a ticket: the fields that are always allowed, and those asked for."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from caduceus_report.model import (
    Attempt,
    Board,
    FileHistory,
    Job,
    Message,
    PendingWrite,
    Personal,
    Problem,
    Profile,
    Prompt,
    PromptPart,
    Rationale,
    Revision,
    Role,
    Session,
    Skill,
    Snapshot,
    Source,
    Task,
    Ticket,
    ToolCall,
    Transcript,
    Voice,
)
from caduceus_report.ticket.allowlist import allowed
from caduceus_report.ticket.select import Chosen, Selection, Wanted

_SHAREABLE_SETTINGS = re.compile(
    r"model|memory\.|skills\.(?!external|disabled)|curator\.|approvals\.|terminal\.|sessions\."
)
_ERROR_LINE = re.compile(r"""Traceback |\s+File "|[\w.]*(?:Error|Exception)\b|\W*(?:ERROR|FATAL|Killed|Interrupted)""")


def left_out(what: str) -> str:
    return f"[left out: {what}]"


USERS_WORDS = left_out("the user's words")


@dataclass
class Cut:
    wanted: Wanted
    selection: Selection
    blanked_calls: int = field(default=0, init=False)

    def snapshot(self, whole: Snapshot) -> Snapshot:
        return allowed(
            whole,
            ticket=Ticket(self.wanted.choices(), sorted(self.wanted.personal), self.wanted.transcripts),
            profiles=[self._profile(profile) for profile in whole.profiles if profile.name in self.selection.profiles],
            boards=[allowed(board, tasks=tasks) for board in whole.boards if (tasks := self._tasks(board))],
            sources=self._sources(whole.sources, [task_id for _, task_id in self.selection.tasks]),
        )

    def _profile(self, profile: Profile) -> Profile:
        chosen = self.selection.profiles[profile.name]
        skills = [self._skill(skill, chosen) for skill in profile.skills if skill.path in chosen.skills]
        names = {alias for skill in skills for alias in skill.aliases}

        def is_wanted(write: PendingWrite) -> bool:
            return Personal.MEMORY in chosen.personal if write.subsystem == "memory" else write.target in names

        cut = allowed(
            profile,
            settings={name: value for name, value in profile.settings.items() if _SHAREABLE_SETTINGS.match(name)},
            skills=skills,
            sessions=[self._session(session, chosen) for session in profile.sessions if session.id in chosen.sessions],
            jobs=[self._job(job) for job in profile.jobs if job.id in chosen.jobs],
            plugins=[allowed(plugin) for plugin in profile.plugins if plugin.key in chosen.plugins],
            pending=[allowed(write) for write in profile.pending if is_wanted(write)],
            sources=self._sources(profile.sources, names | chosen.sessions | chosen.jobs),
        )
        if self.wanted.everything:
            cut.mcp_servers = list(map(allowed, profile.mcp_servers))
            cut.hooks = list(map(allowed, profile.hooks))
        if Personal.SOUL in chosen.personal and profile.soul:
            cut.soul = allowed(profile.soul, file=self._file(profile.soul.file, chosen))
        if Personal.MEMORY in chosen.personal:
            cut.memories = [allowed(memory, file=self._file(memory.file, chosen)) for memory in profile.memories]
        return cut

    def _sources(self, sources: list[Source], names: Collection[str]) -> list[Source]:
        """A problem names the thing that has it, so it goes in only with that thing, or if it is the source's own."""

        def relevant(source: Source, problems: list[Problem]) -> list[Problem]:
            return [
                allowed(problem)
                for problem in problems
                if self.wanted.everything
                or (problem.item.unit is None and source.path.rstrip("/").endswith(problem.item.name.rstrip("/")))
                or any(word in names for word in (*problem.item.name.split("/"), problem.item.key))
            ]

        return [allowed(s, problems=relevant(s, s.problems), warnings=relevant(s, s.warnings)) for s in sources]

    def _session(self, session: Session, chosen: Chosen) -> Session:
        return allowed(
            session,
            opening=session.opening if session.id in chosen.transcripts else "",
            prompt_id=session.prompt_id if Personal.SYSTEM_PROMPT in self.wanted.personal else None,
        )

    def _skill(self, skill: Skill, chosen: Chosen) -> Skill:
        main, *supporting = (self._file(file, chosen) for file in skill.files)
        return allowed(skill, main=main, supporting=supporting)

    def _file(self, file: FileHistory, chosen: Chosen) -> FileHistory:
        def reason(record: Revision | Attempt) -> Rationale | None:
            if record.rationale is None:
                return None
            may_quote_user = record.place is not None and record.place.session_id in chosen.transcripts
            if record.rationale.voice is Voice.USER and not may_quote_user:
                return Rationale(USERS_WORDS, Voice.USER)
            return allowed(record.rationale)

        revisions = [allowed(revision, rationale=reason(revision)) for revision in file.revisions]
        attempts = [allowed(attempt, rationale=reason(attempt)) for attempt in file.attempts]
        return allowed(file, revisions=revisions, attempts=attempts)

    def _job(self, job: Job) -> Job:
        runs = [allowed(run, output=run.output and self._body(run.output)) for run in self.wanted.runs_of(job)]
        return allowed(job, runs=runs)

    def _body(self, output: str) -> str:
        return output if self.wanted.transcripts else left_out("the output")

    def _tasks(self, board: Board) -> list[Task]:
        tasks = (task for task in board.tasks if (board.slug, task.id) in self.selection.tasks)
        return [allowed(task, log_tail=self._log(task.log_tail)) for task in tasks]

    def _log(self, log: str) -> str:
        """A worker's log echoes its conversation, so without transcripts only its error lines go in."""
        if self.wanted.transcripts or not log:
            return log
        return "\n".join([left_out("all but the error lines"), *filter(_ERROR_LINE.match, log.split("\n"))])

    def transcript(self, whole: Transcript) -> Transcript:
        return allowed(whole, messages=list(map(self._message, whole.messages)))

    def _message(self, message: Message) -> Message:
        is_prompt = message.role is Role.NOTICE and message.number == 0  # a `system` row, which some sessions open with
        is_withheld = is_prompt and not self._may_hold([Personal.SYSTEM_PROMPT])
        text = left_out(Personal.SYSTEM_PROMPT) if is_withheld else message.text
        return allowed(message, text=text, calls=list(map(self._call, message.calls)))

    def _call(self, call: ToolCall) -> ToolCall:
        if self._may_hold(call.carries):
            return allowed(call, arguments=call.arguments, result=call.result)
        self.blanked_calls += 1
        return allowed(call, withheld=True)

    def prompt(self, whole: Prompt, new_id: str) -> Prompt:
        parts = [
            PromptPart(left_out(part.carries)) if part.carries and not self._may_hold([part.carries]) else allowed(part)
            for part in whole.parts
        ]
        return allowed(whole, id=new_id, parts=parts)

    def _may_hold(self, kinds: Iterable[Personal]) -> bool:
        holds_all_sessions = self.wanted.everything and self.wanted.transcripts
        return all(
            holds_all_sessions if kind is Personal.OTHER_SESSIONS else kind in self.wanted.personal for kind in kinds
        )
