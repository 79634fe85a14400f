"""Writes invented Hermes homes, in the shape of Hermes 0.20, for the demo, the tests and the benchmark.

    home = HomeWriter(folder)                          # the clock stands at START; file times follow it
    home.skills.ship("devops/deploy", skill_text("deploy", "Wait 30s.\\n"))
    home.soul("Be brief.")
    home.wait(days=1)
    with home.session("Slow rollout") as chat:         # each message takes five seconds
        chat.user("The rollout timed out.")
        chat.view_skill("deploy")
        chat.patch_skill("deploy", "30s", "90s", why="Thirty seconds is too short.")
        chat.remember("Rollouts take a minute.")
        chat.spend(1200, 300, cost=0.02)
    chat.review().patch_skill("deploy", "Wait", "Always wait")   # leaves no message
    home.replace(home.skills.path("deploy"), "90s", "120s")      # leaves no record at all
    home.board().task("Rotate the logs").run("crashed", "pid 42 exited with code 1")
    home.job("Digest", "Sum up the day.", skills=["deploy"]).run("All quiet.")
    home.profile("research").session().user("Hello.")
    home.state.execute("UPDATE sessions SET title = NULL")
    chat.prune()

The same calls always write the same bytes, and the home can be read between any two of them.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

import yaml

from .writer.disk import Clock, Database, Json
from .writer.memory import Memory
from .writer.sessions import Profile, Session
from .writer.skills import Skills, skill_text
from .writer.work import Board, Job, Task

__all__ = ["START", "Board", "HomeWriter", "Job", "Session", "Task", "skill_text"]

START = datetime(2026, 9, 1, 9, tzinfo=UTC).timestamp()


class HomeWriter(Profile):
    """`place` is the path that records give for the home, where that is not `root`. `zone` is that of local times.

    Without `ledger` (later `skills.keeps_ledger`) it leaves no skill ledger, like Hermes before 0.20.
    """

    def __init__(
        self,
        root: Path,
        now: float = START,
        *,
        place: str | None = None,
        zone: tzinfo = UTC,
        ledger: bool = True,
        within: "HomeWriter | None" = None,
    ) -> None:
        super().__init__(root, place or root.absolute().as_posix(), within.clock if within else Clock(now, zone))
        self._top: HomeWriter = within or self
        self.state = Database(self, "state.db", "state.sql")
        self.skills = Skills(self, self._top, ledger)
        self.memory = Memory(self)

    @property
    def now(self) -> float:
        return self.clock.now

    def at(self, moment: float | datetime) -> float:
        self.clock.now = moment.timestamp() if isinstance(moment, datetime) else moment
        return self.now

    def wait(self, *, days: float = 0, hours: float = 0, minutes: float = 0, seconds: float = 0) -> float:
        return self.at(self.now + timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds).total_seconds())

    def profile(self, name: str) -> "HomeWriter":
        """Another home below this one, on the same clock."""
        top, path = self._top, f"profiles/{name}"
        if name == "default":
            return top
        return HomeWriter(top.root / path, place=top.absolute(path), ledger=top.skills.keeps_ledger, within=top)

    def session(
        self, title: str | None = None, source: str = "cli", prompt: str | None = None, **columns: object
    ) -> Session:
        """The system prompt holds the soul and memory of the moment, unless `prompt` is given; "" stores none."""
        return Session.start(self, title, source, prompt, **columns)

    def board(self, slug: str = "default", name: str | None = None) -> Board:
        return Board(self._top, slug, name, self.profile)

    def job(
        self, name: str, prompt: str = "", schedule: str = "0 7 * * *", skills: Sequence[str] = (), **fields: object
    ) -> Job:
        job = Job(self, name, prompt, schedule, skills)
        job.update(**fields)
        return job

    def soul(self, text: str) -> None:
        self.write("SOUL.md", text)

    def config(self, **sections: object) -> None:
        """Set top-level keys of `config.yaml`."""
        self._write_yaml("config.yaml", self._settings() | sections)

    def env(self, **values: str) -> None:
        self.append(".env", "".join(f"{name}={value}\n" for name, value in values.items()))

    def plugin(
        self,
        name: str,
        tools: Sequence[str] = (),
        hooks: Sequence[str] = (),
        enabled: bool | None = True,
        **manifest: object,
    ) -> None:
        """Declared in its manifest and registered in its code. With `enabled` None the config does not list it."""
        declared = {"name": name, "version": "1.0.0", "provides_tools": list(tools), "provides_hooks": list(hooks)}
        self._write_yaml(f"plugins/{name}/plugin.yaml", declared | manifest)
        lines = [
            "def register(ctx):",
            '    """An invented plugin."""',
            *(f"    ctx.register_tool({tool!r}, {name!r}, {{}}, print)" for tool in tools),
            *(f"    ctx.register_hook({event!r}, print)" for event in hooks),
        ]
        self.write(f"plugins/{name}/__init__.py", "\n".join(lines) + "\n")
        if enabled is not None:
            lists = self._settings().get("plugins", {})
            lists.setdefault("enabled" if enabled else "disabled", []).append(name)
            self.config(plugins=lists)

    def mcp_server(self, name: str, **settings: object) -> None:
        self.config(mcp_servers=self._settings().get("mcp_servers", {}) | {name: settings})

    def gateway_hook(self, name: str, events: Sequence[str], description: str = "") -> None:
        self._write_yaml(f"hooks/{name}/HOOK.yaml", {"name": name, "description": description, "events": list(events)})
        self.write(f"hooks/{name}/handler.py", 'def handle(event, context):\n    """An invented hook."""\n')

    def shell_hook(self, event: str, command: str, approved: bool = True, **fields: object) -> None:
        hooks = self._settings().get("hooks", {})
        hooks.setdefault(event, []).append({"command": command, **fields})
        self.config(hooks=hooks)
        if approved:
            with self.editing_json("shell-hooks-allowlist.json") as consent:
                approval = {"event": event, "command": command, "approved_at": self.clock.iso()}
                consent.setdefault("approvals", []).append(approval)

    def _settings(self) -> Json:
        return yaml.safe_load(self.read("config.yaml")) or {}

    def _write_yaml(self, path: str, value: Json) -> None:
        self.write(path, yaml.safe_dump(value, allow_unicode=True, sort_keys=False))
