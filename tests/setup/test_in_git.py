"""The setup of a home that is kept in git."""

import msgspec
import pytest
from dulwich import porcelain

from examples.home_writer import START
from tests.lineage.reading import profile_of, texts
from tests.setup.reading import authors, end_day, setup_of, values


def commit(home):
    with porcelain.open_repo_closing(home.root) if home.exists(".git") else porcelain.init(home.root) as repository:
        porcelain.add(repository)
        who = b"Invented <invented@example.org>"
        times = dict.fromkeys(["commit_timestamp", "author_timestamp"], home.wait(hours=1))
        repository.get_worktree().commit(b"Daily", committer=who, author=who, sign=False, **times)
    home.wait(days=1)


def test_commits_give_past_scripts_and_bring_back_those_that_are_gone(home):
    home.write("scripts/tides.sh", "echo high\n")
    home.write("scripts/moon.sh", "echo full\n")
    commit(home)
    home.write("scripts/tides.sh", "echo low\n")
    home.remove("scripts/moon.sh")
    commit(home)
    setup = setup_of(home)
    assert texts(setup["scripts/tides.sh"].file) == ["echo high\n", "echo low\n"]
    assert texts(setup["scripts/moon.sh"].file) == ["echo full\n", None]


def test_commits_date_a_job_s_change_and_its_runs_make_none(home):
    job = home.job("Digest", "Sum up.")
    commit(home)
    job.run("All quiet.")
    commit(home)
    job.update(deliver="telegram:999")
    changed_at = home.now
    commit(home)
    file = setup_of(home)[f"cron/jobs/{job.id}"].file
    assert (authors(file), values(file, "deliver")) == (
        ["created unknown", "unexplained unknown"],
        ["local", "telegram:999"],
    )
    assert changed_at - 86_400 <= file.revisions[1].since < changed_at < file.revisions[1].at < home.now


def test_a_job_brought_from_elsewhere_was_not_here_at_the_time_that_it_gives(home):
    home.job("Tides", "Look.")
    commit(home)
    job = home.job("Digest", "Sum up.", created_at="2026-01-01T00:00:00+00:00")
    commit(home)
    [revision] = setup_of(home)[f"cron/jobs/{job.id}"].file.revisions
    assert revision.since >= START


def test_a_job_that_only_git_has_was_created_at_the_time_that_it_gives(home):
    home.job("Tides", "Look.")
    commit(home)
    job, created_at = home.job("Digest", "Sum up."), home.now
    commit(home)
    job.vanish()
    file = setup_of(home)[f"cron/jobs/{job.id}"].file
    assert (authors(file), file.revisions[0].at) == (["created unknown", "deleted unknown"], created_at)


@pytest.mark.parametrize("was_seen", [False, True])
def test_settings_that_a_checkout_leaves_out_are_not_deleted(home, was_seen):
    home.config(approvals={"mode": "manual"})
    commit(home)
    if was_seen:
        end_day(home)
    home.remove("config.yaml")
    file = setup_of(home, archive=end_day(home))["config.yaml"].file
    assert [change.action for change in file.changes] == (["deleted"] if was_seen else [])


def test_a_secret_that_stands_only_in_a_committed_config_stays_out(home):
    home.config(model={"base_url": "https://me:HIDDEN@old.example.org", "api_key": "HIDDEN"})
    home.mcp_server("wiki", command="wiki", args=["--token", "HIDDEN", "postgres://me:HIDDEN@db"], env={"A": "HIDDEN"})
    home.shell_hook("pre_tool_call", "TOKEN=HIDDEN check.sh", approved=False)
    commit(home)
    home.write("config.yaml", "model: {base_url: 'https://new.example.org'}\n")
    profile = profile_of(home)
    assert values(profile.setup[0].file, "model.base_url") == ["https://old.example.org", "https://new.example.org"]
    assert b"HIDDEN" not in msgspec.json.encode(profile)


def test_a_memory_file_that_only_git_has_is_listed(home):
    home.write("memories/notes.md", "Keeps bees.\n")
    home.memory.write("One.")
    commit(home)
    home.remove("memories/notes.md")
    commit(home)
    assert texts(profile_of(home).memories[-1].file) == ["Keeps bees.\n", None]
