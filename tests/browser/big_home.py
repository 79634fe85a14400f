"""An invented home as large as real ones are: 227 skills of which 100 are gone, and hundreds of sessions."""

from examples.home_writer import skill_text

DOMAINS = {
    "software-development": 30,
    "devops": 24,
    "research": 18,
    "productivity": 14,
    "creative": 12,
    "autonomous-ai-agents": 9,
    "social-media": 6,
    "note-taking": 4,
    "数据分析": 3,
    "data-science": 2,
    "web": 2,
    "smart-home-automation": 1,
    "red-teaming": 1,
}
GONE = 100
STEPS = "lineage/devops.steps.html"
NEEDLE = "the quartz heron"


def write(home):
    home.skills.keeps_ledger = False
    for domain, count in DOMAINS.items():
        for number in range(count):
            home.skills.ship(f"{domain}/skill-{len(domain)}-{count}-{number}")
            home.wait(minutes=1)
    _revise_one_skill(home)
    with home.session("Tidy up") as chat:
        for number in range(GONE):
            chat.create_skill(f"devops/passing-{number}")
            chat.delete_skill(f"passing-{number}")
    for number in range(260):
        home.session(f"Errand {number}").user(f"Please run errand {number}.")
        home.wait(hours=1)
    home.session("A long letter").user("Nothing to see.\n\n" * 300 + f"At last, {NEEDLE}.")


def _revise_one_skill(home):
    home.skills.ship("devops/steps", skill_text("steps", "".join(f"Step {n} is to wait.\n" for n in range(200))))
    for number in range(12):
        with home.session(f"Revise step {number}") as chat:
            chat.view_skill("steps")
            old, new = (f"Step {number * 15} is to {verb}" for verb in ("wait", "run"))
            chat.patch_skill("steps", old, new, why="Waiting took too long. " * 8)
        home.wait(hours=1)
