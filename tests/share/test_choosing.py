import re

import pytest

from tests.share.tickets import Ticket
from tests.support.running import environment, run

PRIVATE = {"FACTWORD", "PROFILEWORD", "NOTEWORD", "STAGEDWORD", "LABWORD", "SOULWORD", "PROMPTWORD"}


def marks(ticket):
    return set(re.findall(r"[A-Z]+WORD|OTHER[A-Z]+", ticket.text))


def test_a_skill_comes_with_its_lineage_and_the_agents_reasons_and_nothing_else(share, story):
    ticket = share("--skill", "deploy")
    assert marks(ticket) == {"REASONWORD"}
    assert ticket.holds("Wait 30s", "Wait 90s", "Wait 120s", "garden") == {"Wait 30s", "Wait 90s", "Wait 120s"}
    assert [session["id"] for session in ticket.snapshot["profiles"][0]["sessions"]] == [story.fixing.id]


def test_a_reason_in_the_users_words_is_said_to_be_left_out(share):
    lineage = (share("--skill", "deploy").folder / "lineage").glob("*deploy*.html")
    assert "left out: the user" in next(lineage).read_text("utf-8")


def test_transcripts_add_only_the_sessions_that_explain_the_skill(share):
    assert marks(share("--skill", "deploy", "--transcripts")) == {"REASONWORD", "USERWORD", "RESULTWORD"}


def test_a_session_named_outright_comes_with_its_messages(share, story):
    assert marks(share("--session", story.fixing.id)) == {"REASONWORD", "USERWORD", "RESULTWORD"}


def test_a_session_brings_the_plugins_it_called_but_not_what_it_found_in_other_sessions(share, story):
    assert marks(share("--session", story.remembering.id)) == {"PLUGINWORD"}


def test_a_task_comes_with_its_runs_and_errors(share, story):
    assert marks(share("--task", story.task.id)) == {"TASKWORD", "CRASHWORD", "TRACEWORD"}


def test_transcripts_add_the_workers_session_and_log(share, story):
    assert marks(share("--task", story.task.id, "--transcripts")) >= {"WORKERWORD", "LOGWORD"}


@pytest.mark.parametrize("name", [lambda job: job.id, lambda job: "Digest"], ids=["by id", "by name"])
def test_a_job_comes_with_its_runs_but_not_their_output(share, story, name):
    assert marks(share("--job", name(story.job))) == {"JOBWORD", "FAILWORD"}


def test_transcripts_add_a_jobs_output(share):
    assert marks(share("--job", "Digest", "--transcripts")) == {"JOBWORD", "FAILWORD", "OUTPUTWORD"}


def test_choices_repeat_and_add_up_across_profiles(share):
    ticket = share("--skill", "garden", "--skill", "papers", "--job", "Another job")
    assert marks(ticket) == {"GARDENWORD", "OTHERREASON", "TITLEWORD", "PAPERWORD", "OTHERJOB"}


@pytest.mark.parametrize("also", [(), ("--all",)], ids=["alone", "narrowing --all"])
def test_since_takes_what_happened_since_then(share, also):
    ticket = share("--since", "2026-09-15", "--transcripts", *also)
    assert marks(ticket) == {"JOBWORD", "FAILWORD"}


def test_all_takes_everything_but_messages_and_private_text(share):
    assert marks(share("--all")) == {
        *("REASONWORD", "GARDENWORD", "OTHERREASON", "PAPERWORD", "TITLEWORD", "PLUGINWORD"),
        *("TASKWORD", "OTHERTASK", "CRASHWORD", "TRACEWORD", "JOBWORD", "OTHERJOB", "FAILWORD"),
    }


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ((), set()),
        (("--memory",), PRIVATE - {"SOULWORD", "PROMPTWORD"}),
        (("--soul",), {"SOULWORD"}),
        (("--system-prompts",), {"PROMPTWORD"}),
        (("--memory", "--soul", "--system-prompts"), PRIVATE),
    ],
)
def test_memory_soul_and_prompts_come_by_no_route_but_their_own_flag(share, flags, expected):
    ticket = share("--all", "--transcripts", *flags)
    assert marks(ticket) & PRIVATE == expected
    assert bool(ticket.snapshot["prompts"]) == ("--system-prompts" in flags)


def test_memory_is_that_of_the_profiles_concerned(share):
    assert marks(share("--skill", "papers", "--memory")) == {"PAPERWORD", "LABWORD"}


def test_a_problem_with_a_skill_goes_in_only_with_that_skill(share):
    assert "over the limit" in share("--skill", "garden").text
    assert "over the limit" not in share("--skill", "deploy").text


def test_a_saved_snapshot_gives_the_same_ticket_as_its_home(story, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1790000000")
    run("snapshot", "--home", story.home, "-o", tmp_path / "saved.json.gz")
    choice = ("--skill", "deploy", "--task", story.task.id, "--transcripts")
    saved = Ticket(tmp_path / "a", "--from", tmp_path / "saved.json.gz", *choice)
    live = Ticket(tmp_path / "b", "--home", story.home, *choice)
    assert saved.text == live.text


def test_one_profile_can_be_taken_from_an_archive(story, tmp_path):
    run("snapshot", "--home", story.home, "--archive", tmp_path / "archive")
    ticket = Ticket(tmp_path, "--from", tmp_path / "archive", "--profile", "research", "--skill", "papers")
    assert [profile["name"] for profile in ticket.snapshot["profiles"]] == ["research"]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ((), 2, "say what to share"),
        (("--transcripts", "--memory"), 2, "say what to share"),
        (("--all", "--from", "saved.json"), 2, "cannot go with --home"),
        (("--skill", "deplo"), 1, "did you mean: deploy"),
        (("--session", "nope"), 1, "there is no session 'nope'"),
        (("--task", "nope"), 1, "there is no task 'nope'"),
        (("--job", "digest"), 1, "did you mean: Digest"),
        (("--since", "2999-01-01"), 1, "nothing to share"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_no_zip(story, tmp_path, arguments, status, said):
    done = run("share", "--home", story.home, "-o", tmp_path / "ticket.zip", *arguments, status=status)
    assert said in done.err
    assert done.err.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_the_zip_is_never_written_into_the_home(story):
    done = run("share", "--home", story.home, "--all", "-o", story.home / "ticket.zip", status=1)
    assert "inside the Hermes home" in done.err


def test_transcripts_since_holds_for_a_saved_snapshot_too(story, tmp_path):
    saved = tmp_path / "saved.json"
    run("snapshot", "--home", story.home, "-o", saved)
    options = ("--from", saved, "--all", "--transcripts", "--transcripts-since", "5d")
    with environment(SOURCE_DATE_EPOCH=story.now):
        assert Ticket(tmp_path, *options).holds("USERWORD", "RESULTWORD", "WORKERWORD") == {"WORKERWORD"}


def test_the_zip_never_takes_the_place_of_its_snapshot(story, tmp_path):
    saved = tmp_path / "saved.json"
    run("snapshot", "--home", story.home, "-o", saved)
    assert "another name" in run("share", "--all", "--from", saved, "-o", saved, status=1).err
    assert saved.read_bytes().startswith(b"{")
