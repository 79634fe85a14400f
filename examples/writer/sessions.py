"""Conversations in `state.db`, and the agent's actions, each of which changes the disk and leaves its record."""

import difflib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Self, TypedDict, Unpack

from .disk import Database, Disk, Json, sha256, to_json
from .memory import Memory
from .skills import Skills, failure, skill_text

_INSTRUCTION_MARK = "The user has provided the following instruction alongside the skill invocation: "
MODEL = "example-large"
_APPROVED: dict[str | None, str] = {
    "user": "Asked (a risky command) and was approved by the user.",
    "model": "Asked (a risky command) and auto-approved by smart approval.",
}
_HELD_BACK: dict[str | None, Json] = {
    "denied": {"status": "blocked", "error": "BLOCKED: the user said no."},
    "waiting": {"status": "pending_approval", "approval_pending": True, "error": ""},
}


class Why(TypedDict, total=False):
    """What the assistant says, and thinks, in the message that makes a call."""

    why: str
    reasoning: str


class Profile(Disk):
    """What a session acts on."""

    state: Database
    skills: Skills
    memory: Memory

    def stage(self, subsystem: str, payload: Json, summary: str = "", origin: str = "assistant_tool") -> str:
        """Leave a write to `skills` or `memory` waiting for approval, and return its id."""
        pending_id, action = self.clock.new_id(8), payload["action"]
        record = {"id": pending_id, "subsystem": subsystem, "action": action, "summary": summary or action}
        details = {"origin": origin, "created_at": self.clock.now, "payload": payload}
        self.write_json(f"pending/{subsystem}/{pending_id}.json", record | details)
        return pending_id


class Agent(ABC):
    """Each action returns the id of its call. One that cannot be done is recorded as having failed."""

    _ledger_actor: str

    def __init__(self, home: Profile, session_id: str) -> None:
        self.home, self.id = home, session_id

    @abstractmethod
    def _act(self, tool: str, arguments: Json, effect: Callable[[], object], **why: Unpack[Why]) -> str: ...

    def view_skill(self, name: str, file_path: str | None = None, **why: Unpack[Why]) -> str:
        call = _given(name=name, file_path=file_path)
        return self._act("skill_view", call, lambda: self.home.skills.view(name, file_path), **why)

    def create_skill(self, path: str, text: str | None = None, **why: Unpack[Why]) -> str:
        category, _, name = path.rpartition("/")
        content = skill_text(name) if text is None else text
        return self.skill_manage(_given(action="create", name=name, content=content, category=category or None), **why)

    def patch_skill(self, name: str, old: str, new: str, file_path: str | None = None, **why: Unpack[Why]) -> str:
        call = _given(action="patch", name=name, old_string=old, new_string=new, file_path=file_path)
        return self.skill_manage(call, **why)

    def edit_skill(self, name: str, text: str, **why: Unpack[Why]) -> str:
        return self.skill_manage({"action": "edit", "name": name, "content": text}, **why)

    def write_skill_file(self, name: str, file_path: str, text: str, **why: Unpack[Why]) -> str:
        call = {"action": "write_file", "name": name, "file_path": file_path, "file_content": text}
        return self.skill_manage(call, **why)

    def delete_skill(self, name: str, absorbed_into: str | None = None, **why: Unpack[Why]) -> str:
        return self.skill_manage(_given(action="delete", name=name, absorbed_into=absorbed_into), **why)

    def skill_manage(self, call: Json, becomes: str | None = None, **why: Unpack[Why]) -> str:
        """A patch must match exactly, unless `becomes` gives the text that Hermes's loose matching would leave."""
        skills = self.home.skills
        return self._act("skill_manage", call, lambda: skills.manage(call, self._ledger_actor, self.id, becomes), **why)

    def remember(self, text: str, target: str = "memory", **why: Unpack[Why]) -> str:
        return self._memory({"action": "add", "target": target, "content": text}, **why)

    def replace_memory(self, old: str, text: str, target: str = "memory", **why: Unpack[Why]) -> str:
        return self._memory({"action": "replace", "target": target, "old_text": old, "content": text}, **why)

    def forget(self, old: str, target: str = "memory", **why: Unpack[Why]) -> str:
        return self._memory({"action": "remove", "target": target, "old_text": old}, **why)

    def _memory(self, call: Json, **why: Unpack[Why]) -> str:
        return self._act("memory", call, lambda: self.home.memory.apply(**call), **why)


class Review(Agent):
    """The background review of a session. It writes no message: only the ledger, the counters and the log know."""

    _ledger_actor = "curator"

    def __init__(self, home: Profile, session_id: str, logs: bool) -> None:
        super().__init__(home, session_id)
        self._logs = logs
        self._log(f"conversation turn: session={session_id} msg='Review the conversation above and ...'")

    def _act(self, tool: str, arguments: Json, effect: Callable[[], object], **why: Unpack[Why]) -> str:
        self.home.clock.tick()
        effect()
        self._log(f"tool {tool} completed")
        return ""

    def _log(self, line: str) -> None:
        if self._logs:
            stamp = self.home.clock.local("%Y-%m-%d %H:%M:%S,%f")[:-3]
            self.home.append("logs/agent.log", f"{stamp} INFO [{self.id}] agent: {line}\n")


class Session(Agent):
    """As a context manager it ends itself. `columns` always go into the row as they are."""

    _ledger_actor = "agent"

    @classmethod
    def start(cls, home: Profile, title: str | None, source: str, prompt: str | None, **columns: object) -> Self:
        clock = home.clock
        session_id = str(columns.pop("id", None) or f"{clock.local('%Y%m%d_%H%M%S')}_{clock.new_id(6)}")
        text = home.memory.system_prompt(source not in ("cron", "subagent")) if prompt is None else prompt
        digest = sha256(text.encode()) if text else None
        row = {"title": title, "source": source, "model": MODEL, "started_at": clock.now, "system_prompt_hash": digest}
        home.state.insert("sessions", id=session_id, **row | columns)
        if text:
            home.state.execute("INSERT OR IGNORE INTO system_prompts VALUES (?, ?)", (digest, text))
        return cls(home, session_id)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def end(self, reason: str = "cli_close") -> None:
        statement = "UPDATE sessions SET ended_at = ?, end_reason = ? WHERE id = ? AND ended_at IS NULL"
        self.home.state.execute(statement, (self.home.clock.tick(), reason, self.id))

    def message(self, role: str, content: object, **columns: object) -> int:
        """Returns the row id. A list of parts is stored as Hermes stores it."""
        stored = "\0json:" + to_json(content) if isinstance(content, list | dict) else content
        row = {"session_id": self.id, "role": role, "content": stored, "timestamp": self.home.clock.tick()}
        with self.home.state.held() as connection:
            connection.execute(
                "UPDATE sessions SET message_count = message_count + 1, tool_call_count = tool_call_count + ?,"
                " api_call_count = api_call_count + ? WHERE id = ?",
                ("tool_calls" in columns, role == "assistant", self.id),
            )
            return self.home.state.insert("messages", **row | columns)

    def user(self, content: object, **columns: object) -> int:
        return self.message("user", content, **columns)

    def assistant(self, content: object, reasoning: str | None = None, **columns: object) -> int:
        return self.message("assistant", content, reasoning=reasoning, **columns)

    def invoke_skill(self, name: str, instruction: str = "") -> int:
        """The user types `/name`."""
        folder = self.home.absolute(self.home.skills.folder(name))
        ending = f"\n\n{_INSTRUCTION_MARK}{instruction}" if instruction else ""
        return self.user(f"{injection(self.home, name)}\n\n[Skill directory: {folder}]{ending}")

    def call(self, tool: str, arguments: Json, result: object = "", **why: Unpack[Why]) -> str:
        """Any call, with no effect on the disk. A result of None leaves it unanswered."""
        return self._act(tool, arguments, lambda: result, **why)

    def bridged_call(self, tool: str, arguments: Json, result: object = "", **why: Unpack[Why]) -> str:
        """A plugin's or MCP server's tool, reached through `tool_call`."""
        return self.call("tool_call", {"name": tool, "arguments": arguments}, result, **why)

    def terminal(
        self,
        command: str,
        output: str = "",
        exit_code: int = 0,
        writes: Mapping[str, str] | None = None,
        approval: str | None = None,
        **why: Unpack[Why],
    ) -> str:
        """Nothing is run: `writes` says what files the command leaves in the home.

        `approval` is what came of asking: `user` or `model` approved it, it was `denied`, or it is still `waiting`.
        """

        def effect() -> Json:
            if approval in _HELD_BACK:
                return {"output": "", "exit_code": -1} | _HELD_BACK[approval]
            for path, text in (writes or {}).items():
                self.home.write(path, text)
            return {"output": output, "exit_code": exit_code, "error": None} | _given(approval=_APPROVED.get(approval))

        return self._act("terminal", {"command": command}, effect, **why)

    def read_file(self, path: str, **why: Unpack[Why]) -> str:
        """Here and in the other file tools the path is relative to the home."""
        text = self.home.read(path)
        numbered = "\n".join(f"{number}|{line}" for number, line in enumerate(text.split("\n"), 1))
        result = {"content": numbered, "total_lines": text.count("\n"), "file_size": len(text.encode())}
        return self.call("read_file", {"path": self.home.absolute(path)}, result | {"truncated": False}, **why)

    def write_file(self, path: str, text: str, **why: Unpack[Why]) -> str:
        absolute = self.home.absolute(path)

        def effect() -> Json:
            return {"bytes_written": self.home.write(path, text).stat().st_size, "resolved_path": absolute}

        return self._act("write_file", {"path": absolute, "content": text}, effect, **why)

    def patch_file(self, path: str, old: str, new: str, **why: Unpack[Why]) -> str:
        absolute, before = self.home.absolute(path), self.home.read(path)

        def effect() -> Json:
            if before.count(old) != 1:
                return failure(f"The text to replace occurs {before.count(old)} times.")
            self.home.replace(path, old, new)
            lines = before.splitlines(True), self.home.read(path).splitlines(True)
            diff = "".join(difflib.unified_diff(*lines, f"a/{absolute}", f"b/{absolute}"))
            return {"success": True, "diff": diff, "files_modified": [absolute], "resolved_path": absolute}

        return self._act("patch", {"path": absolute, "old_string": old, "new_string": new}, effect, **why)

    def stage(self, tool: str, call: Json, summary: str = "", **why: Unpack[Why]) -> str:
        """A `skill_manage` or `memory` call that waits for approval. Returns the id of the pending write."""
        pending_id = self.home.stage("memory" if tool == "memory" else "skills", call, summary)
        self.call(tool, call, {"success": True, "staged": True, "pending_id": pending_id}, **why)
        return pending_id

    def spend(self, read: int, written: int, cached: int = 0, cost: float | None = None, task: str = "") -> None:
        """Tokens and dollars. Those of a `task`, such as `compression`, are not in the session's own counters."""
        state, status = self.home.state, "unknown" if cost is None else "estimated"
        amounts = {"input_tokens": read, "output_tokens": written, "cache_read_tokens": cached}
        amounts_and_cost = {**amounts, "estimated_cost_usd": cost or 0.0}
        [row] = state.execute("SELECT * FROM sessions WHERE id = ?", (self.id,))
        usage = {"session_id": self.id, "model": row["model"], "task": task, "last_seen": self.home.clock.now}
        state.insert("session_model_usage", cost_status=status, **usage | amounts_and_cost)
        if not task:
            totals = {column: (row[column] or 0) + amount for column, amount in amounts_and_cost.items()}
            state.update("sessions", self.id, cost_status=status, **totals)

    def review(self, logs: bool = True) -> Review:
        return Review(self.home, self.id, logs)

    def child(self, title: str | None = None, kind: str = "delegate") -> "Session":
        """`kind` is `delegate` (a subagent), `branched`, `reset` or `compression`. No message is copied."""
        if kind != "delegate":
            self.end("session_reset" if kind == "reset" else kind)
        source = "subagent" if kind == "delegate" else "cli"
        marker = None if kind == "compression" else {f"_{kind}_from": self.id}
        return Session.start(self.home, title, source, None, parent_session_id=self.id, model_config=marker)

    def compact(self, summary: str, keep: int = 2) -> None:
        """In place: every row is retired, then a summary and copies of the last `keep` rows follow."""
        state = self.home.state
        rows = state.execute("SELECT * FROM messages WHERE session_id = ? AND active ORDER BY id", (self.id,))
        state.execute("UPDATE messages SET active = 0, compacted = 1 WHERE session_id = ? AND active", (self.id,))
        self.user(f"[CONTEXT COMPACTION] {summary}")
        for row in rows[max(len(rows) - keep, 0) :]:
            state.insert("messages", **dict(row) | {"id": None})

    def prune(self) -> None:
        """Delete the session, as Hermes does with old ones."""
        for statement in (
            "DELETE FROM messages WHERE session_id = ?",
            "DELETE FROM session_model_usage WHERE session_id = ?",
            "DELETE FROM sessions WHERE id = ?",
            "UPDATE sessions SET parent_session_id = NULL WHERE parent_session_id = ?",
        ):
            self.home.state.execute(statement, (self.id,))

    def _act(self, tool: str, arguments: Json, effect: Callable[[], object], **why: Unpack[Why]) -> str:
        call_id = f"call_{self.home.clock.new_id(12)}"
        call = {"id": call_id, "type": "function", "function": {"name": tool, "arguments": to_json(arguments)}}
        self.assistant(why.get("why", ""), why.get("reasoning"), tool_calls=[call], finish_reason="tool_calls")
        if (result := effect()) is not None:
            text = result if isinstance(result, str) else to_json(result)
            name = arguments.get("name") if tool == "tool_call" else tool
            self.message("tool", text, tool_call_id=call_id, tool_name=name, timestamp=self.home.clock.now)
        return call_id


def injection(home: Profile, name: str) -> str:
    """A skill as Hermes pastes it into a user's message. That counts as a use."""
    home.skills.count(name, "use")
    marker = f'[IMPORTANT: The user has invoked the "{name}" skill, indicating that it applies.]'
    return f"{marker}\n\n{home.skills.text(name).strip()}"


def _given(**arguments: object) -> Json:
    return {name: value for name, value in arguments.items() if value is not None}
