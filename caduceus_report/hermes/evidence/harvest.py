"""All that transcripts say about files, tasks and jobs, gathered as they stream past."""

from collections.abc import Callable, Iterator

from caduceus_report.hermes.evidence import commands, file_calls, job_calls, memory_calls, skill_calls
from caduceus_report.hermes.evidence.injections import injected
from caduceus_report.hermes.evidence.notes import Note, TextPool
from caduceus_report.hermes.evidence.turns import Call, moments
from caduceus_report.hermes.sessions.reader import Conversation
from caduceus_report.model import COMMAND_TOOLS, Place

_Reader = Callable[[Call, TextPool], Iterator[Note]]
_OWN_TOOLS: dict[str, _Reader] = {
    "skill_manage": skill_calls.managed,
    "skill_view": skill_calls.viewed,
    "memory": memory_calls.remembered,
    "cronjob": job_calls.scheduled,
    "cronjob_manage": job_calls.scheduled,
}
_FILE_TOOLS: dict[str, _Reader] = {
    "write_file": file_calls.written,
    "patch": file_calls.patched,
    "read_file": file_calls.read,
    **dict.fromkeys(COMMAND_TOOLS, commands.files_named),
}
_CREATING_TOOLS = {"kanban_create": "task_id", "cronjob": "job_id", "cronjob_manage": "job_id"}
_TOOLS = frozenset({*_OWN_TOOLS, *_FILE_TOOLS, *_CREATING_TOOLS})


class Harvest:
    def __init__(self) -> None:
        self.notes: list[Note] = []
        self.created_in: dict[str, Place] = {}  # by the id of a task or a job
        self._pool = TextPool()

    def take(self, conversation: Conversation) -> None:
        self.notes += memory_calls.in_prompt(conversation, self._pool)
        for moment in moments(conversation, _TOOLS):
            if isinstance(moment, Call):
                self._take_call(moment)
            else:
                self.notes += injected(moment, self._pool)

    def _take_call(self, call: Call) -> None:
        tool = call.call.name
        if tool in _OWN_TOOLS:
            self.notes += _OWN_TOOLS[tool](call, self._pool)
        elif tool in _FILE_TOOLS and file_calls.may_concern_us(call):
            self.notes += _FILE_TOOLS[tool](call, self._pool)
        if tool in COMMAND_TOOLS:
            self.notes += commands.setup_changed(call)
        if tool in _CREATING_TOOLS and call.succeeded and (call.arguments.text("action") or "create") == "create":
            self.created_in.setdefault(call.result.text(_CREATING_TOOLS[tool]), call.place)
