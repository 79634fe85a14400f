"""The part of a snapshot that goes on a ticket: the fields that are always allowed, and those asked for."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from caduceus_report.audit.error_lines import error_lines
from caduceus_report.model import (
    Attempt,
    Board,
    FileHistory,
    FileKind,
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
    SetupFile,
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
from caduceus_report.wording.language import tr
from caduceus_report.wording.tickets import PERSONAL

_SHAREABLE_SETTINGS = re.compile(
    r"model|memory\.|skills\.(?!external|disabled)|curator\.|approvals\.|terminal\.|sessions\."
)
_ADDRESS_IN_A_DEFINITION = re.compile(r"^(base_url|monitor_url): .*", re.MULTILINE)
_RECIPIENTS_IN_A_DEFINITION = re.compile(r"^(?:origin|deliver|failure_deliver): .*", re.MULTILINE)
_RECIPIENT = re.compile(r"(?<=\w):(?! )[^,]+")  # after the platform, as in `telegram:12345`


def left_out(what: str) -> str:
    return tr("[left out: {what}]", what=what)


def _without_recipients(targets: str) -> str:
    return _RECIPIENT.sub(":[masked:identity]", targets)


def _without_addresses(definition: str) -> str:
    definition = _ADDRESS_IN_A_DEFINITION.sub(r"\1: [masked:address]", definition)
    return _RECIPIENTS_IN_A_DEFINITION.sub(lambda line: _without_recipients(line[0]), definition)


@dataclass
class Cut:
    wanted: Wanted
    selection: Selection
    blanked_calls: int = field(default=0, init=False)

    def snapshot(self, whole: Snapshot) -> Snapshot:
        return allowed(
            whole,
            ticket=Ticket(
                self.wanted.choices(), sorted(self.wanted.personal), self.wanted.transcripts, self.wanted.note
            ),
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
            jobs=list(filter(None, (self._job(job, chosen) for job in profile.jobs))),
            setup=[self._setup(part, chosen) for part in profile.setup if part.file.path in chosen.setup],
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
            cwd=session.cwd if session.id in chosen.transcripts else "",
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
                return Rationale(left_out(tr("the user's words")), Voice.USER)
            return allowed(record.rationale)

        revisions = [allowed(revision, rationale=reason(revision)) for revision in file.revisions]
        attempts = [allowed(attempt, rationale=reason(attempt)) for attempt in file.attempts]
        return allowed(file, revisions=revisions, attempts=attempts)

    def _setup(self, part: SetupFile, chosen: Chosen) -> SetupFile:
        file = self._file(part.file, chosen)
        if part.kind is FileKind.JOB:
            for revision in file.revisions:
                revision.text = revision.text and _without_addresses(revision.text)
            for records in (file.revisions, file.attempts):
                for record in records:
                    record.fragments = []
            file.note_masks(part.file)
        return allowed(part, file=file)

    def _job(self, job: Job, chosen: Chosen) -> Job | None:
        """A job that was not chosen goes in by its name alone, if a session that was named is one of its runs."""
        covered = set(map(id, self.wanted.runs_of(job)))
        runs = [run for run in job.runs if id(run) in covered or run.session_id in self.wanted.sessions]
        runs = [allowed(run, output=run.output and self._body(run.output)) for run in runs]
        if job.id in chosen.jobs:
            return allowed(job, runs=runs, deliver=_without_recipients(job.deliver))
        return Job(job.id, job.title, state=job.state, enabled=job.enabled, runs=runs) if runs else None

    def _body(self, output: str) -> str:
        return output if self.wanted.transcripts else left_out(tr("the output"))

    def _tasks(self, board: Board) -> list[Task]:
        """As with jobs, a session that was named brings the run that it was."""
        tasks = []
        for task in board.tasks:
            if (board.slug, task.id) in self.selection.tasks:
                tasks.append(allowed(task, log_tail=self._log(task.log_tail)))
            elif runs := [allowed(run) for run in task.runs if run.session_id in self.wanted.sessions]:
                tasks.append(Task(task.id, task.title, status=task.status, created_at=task.created_at, runs=runs))
        return tasks

    def _log(self, log: str) -> str:
        """A worker's log echoes its conversation, so without transcripts only its error lines go in."""
        if self.wanted.transcripts or not log:
            return log
        return "\n".join([left_out(tr("all but the error lines")), *error_lines(log)])

    def transcript(self, whole: Transcript) -> Transcript:
        return allowed(whole, messages=list(map(self._message, whole.messages)))

    def _message(self, message: Message) -> Message:
        is_prompt = message.role is Role.NOTICE and message.number == 0  # a `system` row, which some sessions open with
        is_withheld = is_prompt and not self._may_hold([Personal.SYSTEM_PROMPT])
        text = left_out(PERSONAL[Personal.SYSTEM_PROMPT]) if is_withheld else message.text
        return allowed(message, text=text, calls=list(map(self._call, message.calls)))

    def _call(self, call: ToolCall) -> ToolCall:
        if self._may_hold(call.carries):
            return allowed(call, arguments=call.arguments, result=call.result)
        self.blanked_calls += 1
        return allowed(call, withheld=True)

    def prompt(self, whole: Prompt, new_id: str) -> Prompt:
        parts = [
            PromptPart(left_out(PERSONAL[part.carries]))
            if part.carries and not self._may_hold([part.carries])
            else allowed(part)
            for part in whole.parts
        ]
        return allowed(whole, id=new_id, parts=parts)

    def _may_hold(self, kinds: Iterable[Personal]) -> bool:
        holds_all_sessions = self.wanted.everything and self.wanted.transcripts
        return all(
            holds_all_sessions if kind is Personal.OTHER_SESSIONS else kind in self.wanted.personal for kind in kinds
        )
