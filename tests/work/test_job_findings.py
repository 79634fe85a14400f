import json
import shutil

import pytest

from caduceus_report.audit.findings import Severity
from tests.support.running import run
from tests.work.asking import daily_runs, findings

RULES = ("failing", "no-answer", "missing-script", "stopped", "looping", "failed")


def said(home):
    return [f"{finding.rule}: {finding}" for finding in findings(home, *RULES)]


@pytest.mark.parametrize(
    ("fields", "sentence"),
    [
        ({"next_run_at": None}, "stopped: The job Tides is enabled, but has no next run"),
        ({"next_run_at": None, "state": "error"}, "stopped: The job Tides is enabled, but has no next run"),
        ({"state": "completed", "enabled": False}, "stopped: The job Tides should recur, but Hermes has marked it"),
        ({"state": "paused", "paused_reason": "Auto-paused: empty"}, "stopped: Hermes paused the job Tides by itself"),
        ({"script": "moon.sh"}, "missing-script: The job Tides runs scripts/moon.sh, which is missing"),
        ({"last_fire_error": {"detail": "No gateway."}}, "failing: The job Tides was due, but could not be started"),
        ({"last_status": "delivery_failed", "last_delivery_error": "No chat."}, "failing: The job Tides ran, but its"),
    ],
)
def test_a_job_that_will_not_do_what_its_owner_expects(home, fields, sentence):
    daily_runs(home, home.job("Tides"), None).update(**fields)
    home.wait(days=3)
    assert [line[: len(sentence)] for line in said(home)] == [sentence]


@pytest.mark.parametrize(
    "fields",
    [
        {"last_status": "delivery_queued"},
        {"last_status": "skipped"},
        {"last_fire_error": {"at": "2020-01-01T00:00:00+00:00", "detail": "No gateway."}},
        {"state": "paused", "enabled": False, "paused_reason": "On holiday", "next_run_at": None, "script": "moon.sh"},
        {"state": "completed", "enabled": False, "next_run_at": None, "repeat": {"times": 1, "completed": 1}},
        {"state": "completed", "enabled": False, "next_run_at": None, "schedule": {"kind": "once"}},
        {"next_run_at": None, "last_run_at": None, "last_status": None, "repeat": None},
    ],
    ids=[
        "queued",
        "a new status",
        "has started since",
        "paused by its owner",
        "had all its runs",
        "one-shot",
        "state stripped by a backup",
    ],
)
def test_a_job_that_does_as_it_was_told(home, fields):
    daily_runs(home, home.job("Tides"), None).update(**fields)
    home.wait(days=3)
    assert said(home) == []


def test_a_job_that_mostly_fails_is_a_finding_until_it_has_recovered(home):
    job = daily_runs(home, home.job("Prices"), *["HTTP 500"] * 6)
    [failing] = findings(home, "failing")
    daily_runs(home, job, None)
    [wavering] = findings(home, "failing")
    assert str(wavering) == "The job Prices failed in 6 of its last 7 runs: HTTP 500"
    assert (wavering.severity, wavering.occurrences) == (Severity.FAULT, failing.occurrences)
    daily_runs(home, job, None, None)
    assert said(home) == []


def test_runs_with_no_answer_are_not_successes(home):
    job = home.job("Ferry")
    for response in ("At noon.", "(No response generated)", "(No response generated)"):
        home.wait(days=1)
        job.run(response)
    assert said(home) == ["no-answer: The job Ferry gave no answer 2 times in a row"]
    for response in ("(No response generated)", "At one."):
        home.wait(days=1)
        job.run(response)
    assert said(home) == ["no-answer: The job Ferry gave no answer in 3 of its last 5 runs"]


def test_missing_scripts_are_one_finding_that_names_each(home):
    for name in ("moon", "sun"):
        home.job(name, script=f"{name}.sh")
    [finding] = findings(home, "missing-script")
    assert (str(finding), len(finding.others)) == ("2 jobs run scripts that are missing", 2)


def test_failures_before_a_success_that_left_no_trace_are_over(home):
    job = daily_runs(home, home.job("Tides"), "No.")
    home.wait(days=1)
    job.update(last_run_at=home.clock.iso(), last_status="ok", last_error=None)
    assert said(home) == []


def test_a_job_in_an_old_backup_is_overdue_only_if_it_was_so_then(home, tmp_path):
    for name in ("Missed", "Due"):
        job = daily_runs(home, home.job(name), None)
        home.wait(days=1)
        job.update(next_run_at=home.clock.iso())
    backup = shutil.make_archive(tmp_path / "backup", "zip", home.root)
    done = run("review", "--json", "--home", backup, SOURCE_DATE_EPOCH=home.wait(days=5))
    stopped = [finding["text"] for finding in json.loads(done.out)["findings"] if finding["rule"] == "stopped"]
    assert stopped == ["The job Missed is overdue; is the gateway running?"]


def test_rounds_of_review_are_not_a_loop(home):
    task = home.board().task("Draft")
    for outcome in ("review_requested", "changes_requested") * 3:
        task.run(outcome)
    assert said(home) == []


def test_a_task_sent_to_triage_for_blocking_again_and_again(home):
    task = home.board().task("Draft")
    task.run("blocked", "Needs a login.")
    task.event("block_loop_detected")
    task.update(status="triage")
    assert said(home) == ["looping: Draft kept blocking for one reason, so Hermes sent it to triage: Needs a login."]
