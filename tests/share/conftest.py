"""An invented home in which each kind of text has a word of its own, so that a test can tell what went in."""

from types import SimpleNamespace

import pytest

from examples.home_writer import HomeWriter, skill_text
from tests.share.tickets import Ticket

PLACE = "/home/aquill/.hermes"
FACT = "The landlord is called FACTWORD."
TRAIT = "Always answer like a SOULWORD."


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    home = HomeWriter(tmp_path_factory.mktemp("story") / "home", place=PLACE)
    home.config(model={"default": "acme-large", "provider": "acme"})
    home.soul(f"{TRAIT}\n")
    home.memory.write(FACT)
    home.memory.write("The user keeps a PROFILEWORD.", target="user")
    home.plugin("weather", tools=["forecast"], description="PLUGINWORD", author="AUTHORWORD")
    home.skills.ship("devops/deploy", skill_text("deploy", "Wait 30s.\nThen look.\n"))
    home.skills.ship("home/garden", skill_text("garden", "Water the GARDENWORD.\n"))
    home.write("skills/home/garden/references/huge.md", "x" * 9_000_000)
    home.wait(days=1)
    with home.session("Slow rollout", "telegram", user_id="771234509", display_name="Ada Quill") as fixing:
        fixing.user("The rollout timed out, USERWORD.")
        fixing.patch_skill("deploy", "Then look.", "Then look twice.")
        fixing.patch_skill("deploy", "30s", "90s", why="Too short, says REASONWORD.")
        fixing.patch_skill("deploy", "no such text", "anything")
        fixing.terminal("kubectl get pods", "RESULTWORD")
        fixing.assistant(f"Done, Ada Quill (771234509, ada@example.org). See {PLACE}/skills and /Users/bob/notes.")
    home.wait(days=1)
    with home.session("Personal TITLEWORD") as private:
        private.user("Something else, OTHERWORD.")
        private.view_skill("deploy")
        private.terminal(f"grep HINTWORD {PLACE}/skills/devops/deploy/SKILL.md")
        private.patch_skill("garden", "Water", "Prune", why="It needs OTHERREASON.")
    home.replace(home.skills.path("deploy"), "90s", "120s")
    home.wait(days=1)
    with home.session("Remembering") as remembering:
        remembering.message("system", "A stored PROMPTWORD.")
        remembering.user("Take note.")
        remembering.remember("Rent is due on NOTEWORD day.")
        remembering.stage("memory", {"action": "add", "target": "memory", "content": "A STAGEDWORD is waiting."})
        remembering.read_file("SOUL.md")
        remembering.terminal("cat ~/.hermes/*/*.md ~/.hermes/*.md", f"{FACT}\n{TRAIT}\nA STAGEDWORD is waiting.")
        remembering.call("session_search", {"query": "else"}, {"results": ["Something else, OTHERWORD."]})
        remembering.call("forecast", {}, {"error": "No sky, @everyone ![x](https://example.org/x.png)"})
        remembering.assistant(f"I know this: {FACT}")
    home.wait(days=10)
    task = home.board().task("Rotate the logs", "TASKWORD")
    task.run("crashed", "pid 42 exited with CRASHWORD", work=lambda worker: worker.assistant("WORKERWORD"))
    task.event("claimed", {"lock": "Adas-Laptop.local:4242"})
    task.comment("Try again.", author="Grace Hopperton")
    task.log("LOGWORD\nTraceback (most recent call last):\nOSError: TRACEWORD\n")
    home.board().task("Another task", "OTHERTASK")
    job = home.job("Digest", "Sum up JOBWORD.")
    job.run("OUTPUTWORD")
    home.wait(days=1)
    job.run(error="HTTP 500 FAILWORD")
    home.job("Another job", "OTHERJOB")
    research = home.profile("research")
    research.skills.add("papers", skill_text("papers", "Read PAPERWORD.\n"))
    research.memory.write("The lab is called LABWORD.")
    return SimpleNamespace(
        home=home.root, now=home.now, fixing=fixing, private=private, remembering=remembering, task=task, job=job
    )


@pytest.fixture
def share(story, tmp_path):
    return lambda *arguments: Ticket(tmp_path, "--home", story.home, *arguments)
