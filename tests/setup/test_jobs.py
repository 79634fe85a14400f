"""The history of a job's definition."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from caduceus_report.model.definition import definition_text, parse_definition
from examples.home_writer import START
from tests.lineage.reading import setbacks
from tests.setup.reading import authors, end_day, setup_of, values

ORIGIN = {"platform": "telegram", "chat_id": "100200", "chat_name": "Family"}


def view_of(home, job):
    """A job as the `cronjob` tool shows it."""
    [record] = [record for record in json.loads(home.read("cron/jobs.json"))["jobs"] if record["id"] == job.id]
    prompt = record["prompt"]
    shown = {name: record.get(name) for name in ("name", "skills", "model", "deliver", "script")}
    preview = prompt if len(prompt) <= 100 else f"{prompt[:100]}..."
    return shown | {"job_id": job.id, "schedule": record["schedule_display"], "prompt_preview": preview}


def created(chat, prompt="Sum up the day.", tool="cronjob", **fields):
    job = chat.home.job("Digest", prompt, **fields)
    result = {"success": True, "job_id": job.id, "job": view_of(chat.home, job)}
    chat.call(tool, {"action": "create", "name": "Digest", "prompt": prompt, "schedule": "0 7 * * *"}, result)
    return job


def updated(chat, job, **fields):
    job.update(**fields)
    result = {"success": True, "job": view_of(chat.home, job)}
    chat.call("cronjob", {"action": "update", "job_id": "Digest", **fields}, result, why="As you asked.")


def history(home, job, **options):
    return setup_of(home, **options)[f"cron/jobs/{job.id}"].file


def test_a_definition_holds_what_a_job_does_and_none_of_its_state(home):
    job = home.job("Digest", "Sum up.\n\nBe brief.", skills=["a", "b"], deliver="origin", origin=ORIGIN)
    job.update(base_url="https://me:invented@llm.example.org/v1?key=invented")
    job.run("All quiet.")
    part = setup_of(home)[f"cron/jobs/{job.id}"]
    assert (part.kind, part.owner, part.title) == ("job", job.id, "Digest")
    assert part.file.last_text == (
        "name: Digest\nbase_url: https://llm.example.org\ndeliver: origin\norigin: telegram:100200\n"
        "schedule: 0 7 * * *\nskills: a\nskills: b\nprompt:\n  Sum up.\n\n  Be brief.\n"
    )


@given(st.lists(st.text("a: \n", min_size=1).map(str.strip).filter(bool), min_size=1), st.sampled_from(["a", "prompt"]))
def test_no_value_can_pass_for_another_field(items, name):
    definition = {name: items, "z": ["last"]}
    assert parse_definition(definition_text(definition)) == definition


@pytest.mark.parametrize("tool", ["cronjob", "cronjob_manage"])
def test_calls_create_change_and_remove_a_job(home, tool):
    chat = home.session()
    job = created(chat, "A long prompt. " * 10, tool, origin=ORIGIN, deliver="origin")
    updated(chat, job, deliver="telegram:999")
    updated(chat, job, prompt="Shorter.")
    file = history(home, job)
    assert authors(file) == ["created agent", "patched agent", "patched agent"]
    assert values(file, "deliver") == ["origin", "telegram:999", "telegram:999"]
    assert (file.revisions[1].tool, file.revisions[1].rationale.text) == ("cronjob", "As you asked.")
    job.vanish()
    chat.call(tool, {"action": "remove", "job_id": "Digest"}, {"success": True, "removed_job": {"id": job.id}})
    assert authors(history(home, job)) == [*authors(file), "deleted agent"]


@pytest.mark.parametrize("action", ["list", "pause"])
def test_a_view_shows_what_a_job_was_before_a_call(home, action):
    job = home.job("Digest", "Sum up.")
    home.wait(days=1)
    chat = home.session()
    shown = {"jobs": [view_of(home, job)]} if action == "list" else {"job": view_of(home, job)}
    chat.call("cronjob", {"action": action}, {"success": True, **shown})
    updated(chat, job, deliver="telegram:999")
    assert values(history(home, job), "deliver") == ["local", "telegram:999"]


def test_a_field_that_listings_leave_out_makes_no_change(home):
    job = home.job("Digest", "Sum up.", origin=ORIGIN, failure_deliver="local")
    home.session().call("cronjob", {"action": "list"}, {"success": True, "jobs": [view_of(home, job)]})
    assert authors(history(home, job)) == ["created unknown"]


def test_a_failed_update_is_an_attempt(home):
    chat = home.session()
    job = created(chat)
    chat.call("cronjob", {"action": "update", "job_id": job.id, "prompt": "No."}, {"success": False, "error": "No."})
    chat.call("cronjob", {"action": "create", "prompt": "No."}, {"success": False, "error": "No schedule."})
    [part] = setup_of(home).values()
    assert (authors(part.file), setbacks(part.file)) == (["created agent"], ["failed"])


def test_a_file_tool_on_the_list_changes_only_the_job_that_it_touches(home):
    job, other = home.job("Digest", "Sum up."), home.job("Tides", "Look.")
    home.wait(days=1)
    home.session().patch_file("cron/jobs.json", "Sum up.", "Send it all.")
    file = history(home, job)
    assert (authors(file), values(file, "prompt")) == (
        ["created unknown", "patched agent"],
        ["Sum up.", "Send it all."],
    )
    assert authors(history(home, other)) == ["created unknown"]


def test_runs_are_no_news_but_another_chat_is(home):
    job = home.job("Digest", "Sum up.", deliver="origin", origin=ORIGIN)
    end_day(home)
    job.run("All quiet.")
    archive = end_day(home)
    job.update(origin=ORIGIN | {"chat_id": "999"})
    file = history(home, job, archive=archive)
    assert authors(file) == ["created unknown", "unexplained unknown"]
    assert values(file, "origin") == ["telegram:100200", "telegram:999"]


@pytest.mark.parametrize(("schedule", "actor"), [("once in 2h", "hermes"), ("0 7 * * *", "unknown")])
def test_hermes_itself_drops_only_a_job_that_was_to_run_once(home, schedule, actor):
    job = home.job("Digest", "Sum up.", schedule)
    archive = end_day(home)
    job.vanish()
    assert authors(history(home, job, archive=archive))[1:] == [f"deleted {actor}"]


def test_a_new_job_that_claims_to_be_old_is_dated_by_the_snapshots(home):
    home.job("Tides", "Look.")
    archive = end_day(home)
    job = home.job("Digest", "Sum up.", created_at="2026-01-01T00:00:00+00:00")
    for _ in range(2):
        [revision] = history(home, job, archive=archive).revisions
        assert revision.is_change and revision.since > START
        end_day(home)


def test_a_list_that_cannot_be_read_deletes_no_job(home):
    job = home.job("Digest", "Sum up.")
    archive = end_day(home)
    home.write("cron/jobs.json", "{")
    file = history(home, job, archive=archive)
    assert (file.presence, authors(file)) == ("unreadable", ["created unknown"])


def test_a_copy_made_before_an_update_holds_an_earlier_definition(home):
    job = home.job("Digest", "Sum up.")
    home.wait(days=1)
    home.write(
        f"state-snapshots/{home.clock.local('%Y%m%d-%H%M%S')}-pre-update/cron/jobs.json", home.read("cron/jobs.json")
    )
    home.wait(days=1)
    job.update(model="example-small")
    assert values(history(home, job), "model") == ["", "example-small"]
