"""An invented home with something in every source, and ways to see what is read from a home."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from html import unescape

import msgspec

from caduceus_report.model import Cause, Snapshot
from caduceus_report.pipeline.results import troubles
from caduceus_report.wording.problems import cause
from examples.home_writer import START, skill_text
from tests.support.running import environment, read_home, run

LATER = START + 30 * 86_400


def furnish(home):
    home.config(model={"default": "example-large"}, timezone="UTC", memory={"memory_char_limit": 3000})
    home.env(DESK_TOKEN="invented-value", DESK_URL="")
    home.soul("Be brief. Answer with café manners.")
    home.skills.ship("devops/deploy", skill_text("deploy", "Wait 30s.\n", "Déploiement, step by step."))
    home.skills.install("notes/digest")
    home.plugin("desk", ["open_ticket"], ["pre_tool_call"], requires_env=["DESK_TOKEN", {"name": "DESK_URL"}])
    home.mcp_server("wiki", command="wiki-server", env={"WIKI_SPACE": "ops"})
    home.gateway_hook("greeter", ["session:start"])
    home.shell_hook("pre_tool_call", "check.sh", matcher="terminal")
    home.skills.back_up()
    with home.session("Slow rollout") as chat:
        chat.user("The rollout timed out.")
        chat.view_skill("deploy")
        chat.patch_skill("deploy", "30s", "90s", why="Thirty seconds is too short.")
        chat.remember("Rollouts take a minute at the café.")
        chat.remember("Likes crème brûlée.", "user")
        chat.stage("memory", {"action": "add", "target": "memory", "content": "Deploys on Fridays."})
        chat.spend(1200, 300, cost=0.02)
        chat.child("Look it up").user("Find the timeout.")
    chat.review().remember("Timeouts are common.")
    home.write_json("sessions/session_old.json", {"session_id": "old", "messages": [{"role": "user", "content": "Hi"}]})
    board = home.board(name="Chores")
    task = board.task("Rotate the logs", after=[board.task("Find the logs")], skills=["deploy"])
    task.run("crashed", "pid 42 exited with code 1")
    task.run("completed", "Rotated.", lambda worker: worker.assistant("Done."))
    task.comment("Thanks.")
    task.log("No space left.\n")
    home.job("Résumé", "Sum up the day.", skills=["digest"]).run("All quiet.")
    with home.session("Bystander", id="bystander") as chat:
        chat.user("Is all well?")
        chat.assistant("All is well.")
    return home


@dataclass
class Seen:
    snapshot: Snapshot
    transcripts: dict

    @property
    def profile(self):
        return self.snapshot.profiles[0]

    @property
    def sessions(self):
        return {session.id: session for session in self.profile.sessions}

    @property
    def tasks(self):
        return [task for board in self.snapshot.boards for task in board.tasks]

    @property
    def problems(self):
        return troubles(self.snapshot)[0]

    @property
    def warnings(self):
        return troubles(self.snapshot)[1]

    def source(self, path):
        return next(source for source in self.profile.sources + self.snapshot.sources if source.path == path)

    def messages(self, session):
        return self.transcripts[getattr(session, "id", session)].messages

    def texts(self, session):
        return [message.text for message in self.messages(session)]

    def calls(self, session):
        return [call for message in self.messages(session) for call in message.calls]


def read(home, **options):
    with environment(SOURCE_DATE_EPOCH=LATER):
        snapshot, transcripts = read_home(home.root, **options)
    # As `render` would get it from a file: a value outside the format fails here.
    return Seen(msgspec.json.decode(msgspec.json.encode(snapshot), type=Snapshot), transcripts)


@dataclass
class Report:
    """`pages` has the HTML of each page, by its path."""

    err: str
    pages: dict

    def shows(self, text, page=None):
        """`text` may be the `Cause` of a problem."""
        text = cause(text) if isinstance(text, Cause) else text
        return any(text in unescape(html) for name, html in self.pages.items() if page in (None, name))


def build(home, *options, status=0):
    output = home.root.parent / "out"
    done = run(
        "build", "--home", home.root, "-o", output, "--workers=1", *options, status=status, SOURCE_DATE_EPOCH=LATER
    )
    return Report(done.err, pages_in(output))


def pages_in(folder):
    return {page.relative_to(folder).as_posix(): page.read_text("utf-8") for page in folder.rglob("*.html")}


def connect(path):
    """A connection that commits each statement at once."""
    return closing(sqlite3.connect(path, isolation_level=None))


def state_of(folder):
    """All that a reader could disturb. A folder's time shows a file that came and went."""
    return {
        path: (path.stat().st_mtime_ns, path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in (folder, *folder.rglob("*"))
    }
