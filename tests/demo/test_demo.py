"""The demo shows every feature, whenever and wherever it is run."""

import json
import subprocess
import sys
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from caduceus_report import Home
from caduceus_report.audit.attention import standing_findings
from caduceus_report.audit.comparison import compare
from caduceus_report.audit.findings import findings_of
from caduceus_report.audit.scope import Scope
from caduceus_report.model import Action, Actor, Certainty, Origin, Relation, RunOutcome, Setback, Status, Storage
from caduceus_report.pipeline.homes import reading
from examples.demo.work import PASSWORD
from examples.demo_home import PLACE, write_demo
from tests.support.running import environment, run

NOW = datetime(2026, 12, 18, 9, tzinfo=ZoneInfo("Europe/Berlin"))
FINDINGS = "crashed failing failing pending pending secret spending unconfigured vanished".split()


def clock(moment):
    return {"SOURCE_DATE_EPOCH": int(moment.timestamp()), "TZ": moment.tzinfo.key}


def demo_at(moment):
    with environment(**clock(moment)), reading(Home(demo=True)) as taken:
        return taken.previous, taken.bundle.snapshot


def current_findings(snapshot):
    scope = Scope(snapshot, snapshot.profiles[0])
    return sorted(finding.rule for finding in standing_findings(scope))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def two_days():
    return demo_at(NOW)


@pytest.fixture
def snapshot(two_days):
    return two_days[1]


@pytest.fixture
def profile(snapshot):
    return snapshot.profile("default")


def test_it_has_skills_of_every_status_in_many_domains(profile):
    assert {skill.status for skill in profile.skills} == set(Status)
    assert {skill.origin for skill in profile.skills} >= {Origin.BUNDLED, Origin.HUB, Origin.LOCAL}
    assert len({skill.category for skill in profile.skills}) >= 8


def test_one_skill_has_every_kind_of_link_in_its_chain(profile):
    [skill] = [skill for skill in profile.skills if skill.name == "deploy-checklist"]
    assert [(r.action, r.actor, r.certainty, bool(r.rationale)) for r in skill.main.revisions] == [
        (Action.SHIPPED, Actor.HERMES, Certainty.OBSERVED, False),
        (Action.PATCHED, Actor.AGENT, Certainty.CONFIRMED, True),
        (Action.UNEXPLAINED, Actor.UNKNOWN, Certainty.OBSERVED, False),
        (Action.PATCHED, Actor.BACKGROUND_REVIEW, Certainty.OBSERVED, False),
        (Action.PATCHED, Actor.AGENT, Certainty.OBSERVED, True),
    ]
    assert any("sed -i" in hint.detail for hint in skill.main.revisions[2].hints)
    assert [attempt.setback for attempt in skill.main.attempts] == [Setback.FAILED]
    assert [skill.relative(file) for file in skill.supporting if file.changes] == ["references/rollback.md"]


def test_it_has_texts_of_every_certainty(profile):
    assert {revision.certainty for file, *_ in profile.files() for revision in file.revisions} == set(Certainty)


def test_its_older_findings_have_folded_away(snapshot, profile):
    assert current_findings(snapshot) == FINDINGS
    assert {"soul", "forgotten"} <= {finding.rule for finding in findings_of(Scope(snapshot, profile))}


def test_its_sessions_fill_the_month_and_come_in_every_kind(profile):
    sessions = profile.sessions
    assert len({session.started_at // 86_400 for session in sessions}) >= 30
    assert {session.source for session in sessions} == {"cli", "telegram", "discord", "cron", "kanban", "subagent"}
    assert Relation.SUBAGENT in {session.relation for session in sessions}
    assert Storage.ARCHIVE in {session.stored_in for session in sessions}
    assert any(session.copy_count for session in sessions)
    assert {session.cost is None for session in sessions} == {True, False}


def test_its_tasks_and_jobs_end_in_every_way(snapshot, profile):
    runs = [run for board in snapshot.boards for task in board.tasks for run in task.runs]
    assert len(snapshot.boards) == 2
    assert {run.outcome for run in runs} == {"completed", "crashed", "timed_out", "blocked"}
    assert all(run.session_id for run in runs)
    assert {job.state for job in profile.jobs} == {"scheduled", "paused", "gone"}
    outcomes = {run.outcome for job in profile.jobs for run in job.runs}
    assert outcomes == {RunOutcome.OK, RunOutcome.SILENT, RunOutcome.FAILED}


def test_its_extensions_are_in_every_state_and_in_use(profile):
    keys = {(key.required, key.configured) for plugin in profile.plugins for key in plugin.env}
    assert len(keys) == 4
    assert {plugin.enabled for plugin in profile.plugins} == {True, False}
    assert {"ticket_search", "mcp__warehouse__backlog"} <= {tool for s in profile.sessions for tool in s.tools}
    assert [server.name for server in profile.mcp_servers] == ["warehouse"]
    assert len({hook.kind for hook in profile.hooks}) == 2


def test_the_last_day_has_changes_to_show(two_days):
    changes = compare(*two_days).profiles[0]
    assert two_days[1].taken_at - two_days[0].taken_at == 86_400
    assert {skill.name: skill.kind for skill in changes.skills} == {
        "deploy-checklist": "changed",
        "github-auth": "changed",
        "rotate-certs": "added",
    }
    assert [(m.gained, m.lost) for m in changes.memory] == [
        (["The shop database is Postgres 17."], ["The shop database is Postgres 16."])
    ]
    assert changes.setup and changes.failures and changes.findings


@pytest.mark.parametrize(
    "moment",
    [
        datetime(2027, 1, 1, 0, 1, tzinfo=ZoneInfo("Pacific/Auckland")),
        datetime(2027, 3, 14, 3, 25, tzinfo=ZoneInfo("America/New_York")),  # summer time has just begun
        datetime(2026, 10, 25, 23, 52, tzinfo=ZoneInfo("Europe/Berlin")),  # it ended today; a task has just run
    ],
    ids=str,
)
def test_the_story_is_the_same_at_any_hour_and_never_runs_ahead(moment):
    snapshot = demo_at(moment)[1]
    assert current_findings(snapshot) == FINDINGS
    assert [profile.name for profile in snapshot.profiles] == ["default", "research"]
    assert max(session.last_active_at for session in snapshot.profiles[0].sessions) <= moment.timestamp()


def test_the_report_builds_with_no_warning_says_that_it_is_invented_and_hides_the_password(tmp_path):
    done = run("build", "--demo", "--strict", "-o", tmp_path / "out", **clock(NOW))
    assert "warning" not in done.err.lower()
    assert "invented" in (tmp_path / "out" / "index.html").read_text("utf-8").lower()
    assert (tmp_path / "out" / "review.html").exists()
    assert [path for path, data in contents(tmp_path / "out").items() if PASSWORD.encode() in data] == []


def test_its_snapshot_is_the_same_in_every_run_and_names_no_real_folder(tmp_path):
    for name in ("one.json", "two.json"):
        run("snapshot", "--demo", "-o", tmp_path / name, **clock(NOW))
    assert (tmp_path / "one.json").read_bytes() == (tmp_path / "two.json").read_bytes()
    assert json.loads((tmp_path / "one.json").read_bytes())["home"] == PLACE


def test_the_shipped_skills_of_a_real_hermes_are_not_its_baseline(snapshot, tmp_path):
    with environment(HERMES_BUNDLED_SKILLS=tmp_path):
        assert demo_at(NOW)[1] == snapshot


def test_it_writes_the_same_bytes_in_any_folder(tmp_path):
    for name in ("one", "two"):
        assert list(write_demo(tmp_path / name, NOW.timestamp())) == [NOW.timestamp() - 86_400]
    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def test_as_a_script_it_writes_a_home_but_never_over_one(tmp_path):
    command = [sys.executable, "-m", "caduceus_report.examples.demo_home", tmp_path / "home"]
    subprocess.run(command, check=True, capture_output=True)
    assert "background review" in run("log", "deploy-checklist", "--home", tmp_path / "home").out
    written = contents(tmp_path)
    again = subprocess.run(command, check=False, capture_output=True, text=True)
    assert (again.returncode, "is not empty" in again.stderr) == (2, True)
    assert contents(tmp_path) == written
