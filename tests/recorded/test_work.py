from caduceus_report.model import RunOutcome

OUTCOMES = {"ok": RunOutcome.OK, "script fails": RunOutcome.FAILED, "model error": RunOutcome.FAILED, "paused": None}


def as_in_truth(board, task):
    return {
        "id": task.id,
        "board": board.slug,
        "title": task.title,
        "status": task.status,
        "assignee": task.assignee or None,
        "parents": task.waits_for,
        "runs": [{"outcome": r.outcome, "error": r.error or None, "summary": r.summary or None} for r in task.runs],
        "worker_sessions": [run.session_id for run in task.runs if run.session_id],
        "events": [event.kind for event in task.events for _ in range(event.count)],
        "comments": [comment.body for comment in task.comments],
    }


def test_tasks_have_the_runs_events_and_workers_that_hermes_reports(recorded, truth):
    found = {task.id: as_in_truth(board, task) for board in recorded.snapshot.boards for task in board.tasks}
    assert found == {task["id"]: {k: v for k, v in task.items() if k != "story"} for task in truth["tasks"]}


def test_jobs_are_in_the_state_that_hermes_reports(profile, truth):
    found = {
        j.id: (j.name, j.state, j.enabled, j.skills, j.last_status or None, j.last_error or None) for j in profile.jobs
    }
    fields = ("name", "state", "enabled", "skills", "last_status", "last_error")
    assert found == {job["id"]: tuple(job[field] for field in fields) for job in truth["cron"]}


def test_each_run_of_a_job_is_listed_once_with_its_real_outcome(profile, truth):
    found = {job.id: [run.outcome for run in job.runs] for job in profile.jobs}
    assert found == {job["id"]: [OUTCOMES[job["story"]]] * job["runs"] for job in truth["cron"]}


def test_runs_and_their_sessions_name_each_other(profile, truth):
    expected = {session: job["id"] for job in truth["cron"] for session in job["sessions"]}
    assert {run.session_id: job.id for job in profile.jobs for run in job.runs if run.session_id} == expected
    assert {session.id: session.job_id for session in profile.sessions if session.job_id} == expected
