import codecs
import json
import sqlite3
from contextlib import closing
from zoneinfo import ZoneInfo

import pytest

from caduceus_report.model import RunOutcome
from examples.home_writer import START, HomeWriter
from tests.readers.homes import read
from tests.support.running import environment, snapshot_of

JOB = {"id": "a1", "name": "Digest", "prompt": "Sum\tup.", "schedule": {"kind": "interval", "minutes": 30}}


@pytest.fixture
def with_three_runs(home):
    job = home.job("Digest", "Sum up.\n\n## Response\n\nKeep it short.")
    sessions = []
    for ending in ({"response": "All quiet."}, {"response": "[SILENT]"}, {"error": "The model timed out."}):
        home.wait(hours=1)
        sessions.append(job.run(**ending).id)
    return job, sessions


@pytest.mark.parametrize("lost", ["nothing", "cron/executions.db"])
def test_the_traces_of_each_run_are_joined(home, with_three_runs, lost):
    home.remove(lost)
    [job] = read(home).profile.jobs
    assert [run.session_id for run in job.runs] == with_three_runs[1]
    assert [(run.outcome, run.output, run.error) for run in job.runs] == [
        (RunOutcome.OK, "All quiet.", ""),
        (RunOutcome.SILENT, "[SILENT]", ""),
        (RunOutcome.FAILED, "", "The model timed out."),
    ]


@pytest.mark.parametrize(("hours", "latest"), [(1, "running"), (30, "unknown")])
def test_only_a_jobs_latest_run_can_still_be_running_and_not_for_ever(home, hours, latest):
    job = home.job("Backup", no_agent=True)
    for _ in range(2):
        home.wait(days=1)
        job.run("Done.")
    home.remove("cron/output")
    with closing(sqlite3.connect(home.root / "cron/executions.db")) as database, database:
        database.execute("UPDATE executions SET status = 'running', finished_at = NULL")
    with environment(SOURCE_DATE_EPOCH=home.wait(hours=hours)):
        [found] = snapshot_of(home.root).profiles[0].jobs
    assert [run.outcome for run in found.runs] == ["unknown", latest]


def test_a_session_alone_does_not_prove_that_a_run_succeeded(home, with_three_runs):
    home.remove("cron/executions.db")
    home.remove("cron/output")
    [job] = read(home).profile.jobs
    assert [run.outcome for run in job.runs] == [RunOutcome.UNKNOWN, RunOutcome.UNKNOWN, RunOutcome.FAILED]


def test_a_job_that_has_left_the_list_keeps_its_name_and_runs(home, with_three_runs):
    with_three_runs[0].vanish()
    [job] = read(home).profile.jobs
    assert (job.title, job.state, len(job.runs)) == ("Digest", "gone", 3)


def test_no_job_is_called_gone_while_the_list_cannot_be_read(home, with_three_runs):
    home.write("cron/jobs.json", "{")
    assert [job.state for job in read(home).profile.jobs] == ["unknown"]


def test_a_job_knows_the_call_that_created_it(home):
    job, chat = home.job("Digest"), home.session()
    chat.call("cronjob_manage", {"action": "create"}, {"success": True, "job_id": job.id})
    assert read(home).profile.jobs[0].created_in.session_id == chat.id


def test_output_is_dated_in_the_zone_that_the_config_names(tmp_path):
    home = HomeWriter(tmp_path, zone=ZoneInfo("Asia/Tokyo"))
    home.config(timezone="Asia/Tokyo")
    home.job("Backup", script="backup.sh", no_agent=True).run("Done.")
    [run] = read(home).profile.jobs[0].runs
    assert (run.started_at, run.output, run.session_id) == (START, "Done.", None)


@pytest.mark.parametrize("lost", ["cron/jobs.json", "cron/executions.db"])
def test_output_from_another_zone_is_dated_by_the_offsets_in_other_records(tmp_path, lost):
    home = HomeWriter(tmp_path, START + 0.123456, zone=ZoneInfo("Asia/Tokyo"))
    home.job("Backup", no_agent=True).run("Done.")
    home.remove(lost)
    assert [run.ended_at for run in read(home).profile.jobs[0].runs] == [pytest.approx(home.now, abs=1)]


def test_output_from_before_the_clocks_changed_is_dated_by_the_zone(tmp_path):
    home = HomeWriter(tmp_path, zone=ZoneInfo("Europe/Berlin"))
    home.config(timezone="Europe/Berlin")
    job, ends = home.job("Backup", no_agent=True), []
    for _ in ("summer", "winter"):
        job.run("Done.")
        ends.append(home.now)
        home.wait(days=90)
    home.remove("cron/executions.db")
    assert [run.ended_at for run in read(home).profile.jobs[0].runs] == ends


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"jobs": [JOB]}).encode(),
        json.dumps([JOB]).encode(),
        json.dumps({"jobs": {"a1": JOB}}).encode(),
        codecs.BOM_UTF8 + json.dumps([JOB]).encode(),
        json.dumps([JOB]).replace("\\t", "\t").encode(),
    ],
    ids=["usual", "bare list", "by id", "byte order mark", "raw tab"],
)
def test_every_shape_of_the_list_gives_the_same_job(home, content):
    home.write("cron/jobs.json", content)
    seen = read(home)
    assert [(job.id, job.prompt, job.schedule) for job in seen.profile.jobs] == [("a1", "Sum\tup.", "every 30m")]
    assert seen.problems == []


def test_jobs_written_by_hand_are_all_kept(home):
    home.write_json("cron/jobs.json", [JOB, JOB | {"name": "Pasted"}, {"name": "Bare", "schedule": "hourly"}, "oops"])
    seen = read(home)
    assert [job.title for job in seen.profile.jobs] == ["Digest", "Pasted", "Bare"]
    assert seen.problems == ["cron/jobs.json: job 4: it is not a set of named fields"]
    assert "job 2: has the id of an earlier job" in seen.warnings[0]


@pytest.mark.parametrize(
    ("status", "outcome"), [("delivery_failed", "ok"), ("delivery_queued", "ok"), ("blocked_config", "failed")]
)
def test_a_run_whose_message_did_not_arrive_still_succeeded(home, status, outcome):
    job = home.job("Digest")
    job.run("Done.")
    job.update(last_status=status)
    home.remove("cron/executions.db")
    home.remove("cron/output")
    [found] = read(home).profile.jobs
    assert (found.runs[0].outcome, found.last_run_failed) == (outcome, outcome == "failed")


@pytest.mark.parametrize(("error", "outcome"), [(None, "no-answer"), ("HTTP 429", "failed")])
def test_a_session_that_ended_with_no_reply_is_no_success(home, error, outcome):
    job = home.job("Digest")
    session = job.run("", error=error)
    home.state.update("sessions", session.id, end_reason="cron_incomplete_no_output")
    home.remove("cron/executions.db")
    home.remove("cron/output")
    if not error:
        job.update(last_status=None)
    assert [run.outcome for run in read(home).profile.jobs[0].runs] == [outcome]


@pytest.mark.parametrize("lost", [[], ["cron/output", "cron/executions.db"]])
def test_a_failure_that_the_job_remembers_is_listed_once(home, lost):
    job = home.job("Backup", no_agent=True)
    job.run(error="No disk.")
    job.update(last_failure={"at": home.clock.iso(), "detail": "No disk."})
    home.wait(days=1)
    job.run("Done.")
    for path in lost:
        home.remove(path)
    assert [run.error for run in read(home).profile.jobs[0].runs if run.failed] == ["No disk."]


@pytest.mark.parametrize(
    ("script", "is_missing"),
    [
        ("tides.sh", False),
        ("/home/elsewhere/.hermes/scripts/tides.sh", False),
        ("C:\\Users\\me\\hermes\\scripts\\tides.sh", False),
        ("moon.sh", True),
        ("", False),
    ],
)
def test_a_script_is_looked_for_in_the_homes_own_folder(home, script, is_missing):
    home.write("scripts/tides.sh", "echo high\n")
    home.job("Tides", script=script)
    assert read(home).profile.jobs[0].lacks_script is is_missing
