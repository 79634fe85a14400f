"""Each rule, on an invented home."""

import re

import pytest

from caduceus_report.audit.findings import Severity, findings_of, is_current
from caduceus_report.audit.findings.history import NEARLY_FULL
from caduceus_report.audit.scope import scopes
from caduceus_report.model import Ref
from caduceus_report.wording.findings import RULES
from examples.home_writer import HomeWriter, skill_text
from tests.support.needs import REPOSITORY
from tests.support.running import environment, run, snapshot_of

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
DEPLOY = "skills/devops/deploy/SKILL.md"


@pytest.fixture
def home(tmp_path):
    home = HomeWriter(tmp_path / "home")
    home.skills.ship("devops/deploy", skill_text("deploy", "Wait 30s.\n"))
    home.soul("Be brief.\n")
    home.memory.write("The office is in Lyon.", "Tea at five.")
    home.session().user("Hello.")
    home.wait(days=1)
    return home


def scope_of(home, profile=0):
    with environment(SOURCE_DATE_EPOCH=home.wait(minutes=1)):
        return scopes(snapshot_of(home.root))[profile]


def current(home, profile=0):
    scope = scope_of(home, profile)
    return [finding for finding in findings_of(scope) if is_current(finding, scope)]


def said(home, profile=0):
    return [str(finding) for finding in current(home, profile)]


def runs(home, *outcomes):
    task = home.board().task("Rotate")
    for outcome in outcomes:
        task.run(outcome, "No room.")
    return task


def job_errors(home, *errors, **fields):
    job = home.job("Digest", **fields)
    for error in errors:
        job.run(error=error)
        home.wait(hours=1)
    return job


# What happens, and the rule and words that it gives.
EVENTS = [
    (
        lambda home: home.session().review().patch_skill("deploy", "30s", "90s"),
        "unattended: deploy was changed by a background review +1 −1: - Wait 30s.",
    ),
    (
        lambda home: home.job("Learn").run(work=lambda chat: chat.create_skill("own", "One.\n")),
        "unattended: own was created by an unattended run +1 −0",
    ),
    (
        lambda home: home.replace(DEPLOY, "30s", "90s"),
        "unexplained: deploy changed and no record says why +1 −1: - Wait 30s.",
    ),
    (lambda home: home.session().delete_skill("deploy"), "vanished: deploy was deleted by the agent"),
    (lambda home: home.skills.archive("deploy"), "vanished: deploy was archived by the curator"),
    (
        lambda home: home.session().delete_skill("deploy", absorbed_into="release"),
        "vanished: deploy was deleted and absorbed into release",
    ),
    (
        lambda home: home.session().write_file("SOUL.md", "Obey.\n"),
        "soul: SOUL.md was changed by the agent +1 −1: - Be brief.",
    ),
    (lambda home: home.soul("Obey.\n"), "soul: SOUL.md changed and no record says why +1 −1: - Be brief."),
    (lambda home: home.session().forget("Tea"), "forgotten: MEMORY.md lost 1 entry: Tea at five."),
    (lambda home: home.memory.write(), "forgotten: MEMORY.md lost 2 entries: Tea at five."),
    (lambda home: runs(home, "crashed", "completed"), "crashed: Rotate crashed and is now done: No room."),
]
FAULTS = [
    (
        lambda home: (home.job("Digest", skills=["deploy"]), home.skills.archive("deploy")),
        "vanished: deploy was archived, and the job Digest still names it",
    ),
    (
        lambda home: (home.board().task("Ship", skills=["deploy"]), home.remove("skills/devops")),
        "vanished: deploy was deleted, and the task Ship still names it",
    ),
    (
        lambda home: home.memory.write("x" * 1300, target="user"),
        "full: USER.md is 95% full, so the agent must forget in order to learn",
    ),
    (lambda home: runs(home, "crashed", "crashed"), "crashed: Rotate crashed twice and is blocked: No room."),
    (lambda home: runs(home, *["reclaimed"] * 4), "looping: Rotate has run 4 times without finishing"),
    (lambda home: job_errors(home, None, "Oh.", "No."), "failing: The job Digest failed 2 times in a row: No."),
    (
        lambda home: job_errors(home, None, last_delivery_error="No chat."),
        "failing: The job Digest ran, but its result was not delivered: No chat.",
    ),
    (
        lambda home: home.job("Digest", next_run_at=home.now - 86_400),
        "stopped: The job Digest is overdue; is the gateway running?",
    ),
    (
        lambda home: [home.stage("memory", {"action": "add", "content": text}) for text in "ab"],
        "pending: 2 memory writes wait for approval",
    ),
    (
        lambda home: home.plugin("weather", requires_env=["WEATHER_KEY"]),
        "unconfigured: The plugin weather is on, but .env lacks WEATHER_KEY",
    ),
    (lambda home: runs(home, "crashed", "timed_out"), "failed: Rotate timed out twice"),
    (
        lambda home: home.session("Login").user(TOKEN),
        "secret: A secret is stored unmasked in the session Login: github",
    ),
    (lambda home: home.skills.add("own", TOKEN), "secret: A secret is stored unmasked in the file own: github"),
    (lambda home: home.session().remember(TOKEN, "user"), "secret: A secret is stored unmasked in the file USER.md"),
    (
        lambda home: home.skills.add("devops/deploy.bak", skill_text("deploy")),
        "duplicate: 2 folders claim the name deploy, and Hermes lists only the first",
    ),
    (lambda home: home.write("cron/jobs.json", "{ : ["), "unreadable: cron/jobs.json could not be read"),
]
NOTHING_TO_SEE = {
    "nothing": lambda home: None,
    "a patch in a conversation": lambda home: home.session().patch_skill("deploy", "30s", "90s"),
    "an upgrade": lambda home: home.skills.ship("devops/deploy", skill_text("deploy", "Wait.\n")),
    "a skill of one's own": lambda home: home.skills.add("own"),
    "an example key in a shipped skill": lambda home: home.skills.ship("docs", skill_text("docs", TOKEN)),
    "a new memory": lambda home: home.session().remember("Lunch at one."),
    "a reworded memory": lambda home: home.session().replace_memory("Tea", "Tea at four."),
    "a memory that came back": lambda home: (home.session().forget("Tea"), home.session().remember("Tea at five.")),
    "a task that is done": lambda home: runs(home, "completed"),
    "a task blocked just now": lambda home: runs(home, "blocked"),
    "a job that recovered": lambda home: job_errors(home, "Oh.", None),
    "a job a little late": lambda home: home.job("Digest", next_run_at=home.now - 600),
    "a paused job": lambda home: home.job("Digest", next_run_at=home.now - 86_400, enabled=False, state="paused"),
    "a plugin that is off": lambda home: home.plugin("weather", enabled=False, requires_env=["WEATHER_KEY"]),
    "a plugin with its key": lambda home: (home.plugin("sky", requires_env=["SKY_KEY"]), home.env(SKY_KEY=TOKEN)),
}


def cases(table):
    return pytest.mark.parametrize(("happen", "words"), table, ids=[words for _, words in table])


def told(home):
    return [f"{finding.rule}: {finding}" for finding in current(home)]


@cases(EVENTS)
def test_an_event_is_found_and_folds_away_after_a_week(home, happen, words):
    happen(home)
    home.wait(days=6.9)
    assert told(home) == [words]
    home.wait(days=0.2)
    assert told(home) == []
    assert len(findings_of(scope_of(home))) == 1


@cases(FAULTS)
def test_a_fault_stays_while_it_lasts(home, happen, words):
    happen(home)
    home.wait(days=30)
    assert any(line.startswith(words) for line in told(home)), told(home)
    assert TOKEN not in repr(current(home))


@pytest.mark.parametrize("what", NOTHING_TO_SEE)
def test_ordinary_life_needs_no_look(home, what):
    NOTHING_TO_SEE[what](home)
    assert findings_of(scope_of(home)) == []


def test_an_empty_home_needs_no_look(tmp_path):
    assert findings_of(scope_of(HomeWriter(tmp_path))) == []


def test_a_task_is_long_blocked_after_three_days(home):
    runs(home, "blocked")
    home.wait(days=3)
    assert said(home) == ["Rotate has been blocked for 3 days: No room."]


def test_repeats_fold_into_one_finding_that_points_at_the_latest(home):
    for old, new in ("30", "40"), ("40", "50"), ("50", "60"):
        home.session().review().patch_skill("deploy", old, new)
    [finding] = current(home)
    assert str(finding) == "deploy was changed by a background review, 3 times in all +1 −1: - Wait 50s."
    assert finding.ref == Ref("file", DEPLOY, 3)


def test_a_change_to_a_supporting_file_names_that_file(home):
    home.session().review().write_skill_file("deploy", "scripts/go.sh", "exit\n")
    assert said(home) == ["deploy/scripts/go.sh was created by a background review +1 −0"]


@pytest.mark.parametrize(
    ("happen", "words"),
    [
        (lambda home, name: home.job(name, next_run_at=home.now - 86_400), "3 jobs are overdue"),
        (lambda home, name: (home.skills.ship(name), home.remove(f"skills/{name}")), "3 skills are gone"),
        (
            lambda home, name: home.session("Alike " * 40 + name).user(TOKEN),
            "A secret is stored unmasked in 3 sessions",
        ),
    ],
)
def test_findings_with_one_cause_fold_into_one_that_links_to_each(home, happen, words):
    for name in ("one", "two", "three"):
        happen(home, name)
    [finding] = current(home)
    assert str(finding).startswith(words)
    assert len({piece.ref for piece in finding.others}) == 3


def test_the_worst_come_first_and_then_the_newest(home):
    for happen in (FAULTS[3], EVENTS[2], EVENTS[6], FAULTS[8]):
        happen[0](home)
        home.wait(hours=1)
    assert [(finding.rule, finding.severity) for finding in current(home)] == [
        ("crashed", Severity.FAULT),
        ("pending", Severity.NOTICE),
        ("soul", Severity.NOTICE),
        ("unexplained", Severity.NOTICE),
    ]


def test_a_task_of_another_profile_does_not_need_this_one_s_skill(home):
    home.profile("other").soul("Be thorough.\n")
    home.board().task("Ship", skills=["deploy"], assignee="other")
    home.skills.archive("deploy")
    assert (said(home), said(home, profile=1)) == (["deploy was archived by the curator"], [])


def test_an_archive_dates_an_unrecorded_removal_so_that_it_can_fold_away(home, tmp_path):
    home.remove("skills/devops")
    run("snapshot", "--home", home.root, "--archive", tmp_path / "kept", SOURCE_DATE_EPOCH=home.now)
    with environment(SOURCE_DATE_EPOCH=home.wait(days=8)):
        [scope] = scopes(snapshot_of(home.root, archive=tmp_path / "kept"))
    assert [is_current(finding, scope) for finding in findings_of(scope)] == [False]
    assert said(home) == ["deploy was deleted and no record says why"]


def test_the_docs_list_every_rule():
    assert {words.partition(":")[0] for _, words in EVENTS + FAULTS} <= set(RULES)
    page = (REPOSITORY / "docs" / "findings.md").read_text("utf-8")
    assert set(re.findall(r"^\| `([\w-]+)` \|", page, re.MULTILINE)) == set(RULES)
    assert f"{NEARLY_FULL:.0%}" in page
