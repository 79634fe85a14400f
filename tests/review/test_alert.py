"""`review --alert`: each thing is told once, in a text that fits a chat message."""

import pytest

from examples.home_writer import skill_text
from tests.review.owner import DOWNLOAD


def test_a_warning_is_told_once_whatever_reads_the_home_in_between_and_stays_in_the_review(owner):
    assert owner.alert() == ""
    owner.home.config(approvals={"mode": "off"})
    owner.run("snapshot")
    owner.run("review")
    alert = owner.alert()
    assert "Approvals were switched off" in alert
    assert alert.endswith(f"caduceus-report review --home {owner.home.root} --archive {owner.archive}\n")
    assert owner.alert() == ""
    assert owner.changed() == ["config.yaml"]


def test_what_was_seen_is_not_told(owner):
    owner.drop_the_dry_run()
    owner.run("review", "--done")
    assert owner.alert() == ""


def test_the_same_harm_done_again_is_told_again(owner):
    for _ in range(2):
        owner.patch("notes", "Write it down.\n", DOWNLOAD)
        assert "runs what it downloads" in owner.alert()
        owner.patch("notes", DOWNLOAD, "Write it down.\n")
        assert owner.alert() == ""


def test_a_higher_severity_uses_up_nothing_milder(owner):
    owner.patch("notes", "down", "at https://wiki.invalid/notes")
    owner.drop_the_dry_run()
    owner.command("sudo rm -rf /srv/spool")
    assert owner.alert("--severity", "fault") == ""
    warnings = owner.alert()
    assert [word in warnings for word in ("migrate", "/srv/spool", "wiki.invalid")] == [True, True, False]
    notices = owner.alert("--severity", "notice")
    assert [word in notices for word in ("migrate", "/srv/spool", "wiki.invalid")] == [False, False, True]


def test_a_job_is_told_when_it_begins_to_fail_fails_otherwise_or_fails_again(owner):
    job = owner.home.job("Digest")

    def is_told(error):
        owner.home.wait(days=1)
        job.run(error=error)
        return "Digest" in owner.alert()

    errors = ["timed out after 31 s", "timed out after 45 s", "HTTP 401", None, None, None, "HTTP 401"]
    assert list(map(is_told, errors)) == [True, False, True, False, False, False, True]


def test_a_job_s_daily_risky_command_is_told_once_and_a_new_one_too(owner):
    job = owner.home.job("Sweep")

    def is_told(folder):
        owner.home.wait(days=1)
        job.run(work=lambda chat: chat.terminal(f"sudo rm -rf /srv/{folder}"))
        return folder in owner.alert()

    assert list(map(is_told, ["spool", "spool", "spool", "orders"])) == [True, False, False, True]


def test_an_unreadable_source_is_told_once(owner):
    owner.home.write("cron/jobs.json", "{")
    assert "jobs.json" in owner.alert()
    assert owner.alert() == ""


@pytest.mark.parametrize("filler", ["word ", "很长的一行"])
def test_a_flood_fits_and_is_counted_and_failing_jobs_do_not_crowd_out_a_flag(owner, filler):
    with owner.home.session(filler * 100) as chat:
        for number in range(70):
            chat.create_skill(name := f"a-rather-long-name-{number}", skill_text(name, f"{filler * 200} {DOWNLOAD}"))
    for number in range(30):
        owner.home.job(f"Job {number}").run(error=filler * 100)
    alert = owner.alert()
    assert 2500 < len(alert.encode()) <= 3500
    assert alert.startswith("Hermes: 100 new things need a look\n\n* a-rather-long-name")
    assert "tools.invalid" in alert
    *named, last = alert.partition("\nAlso: ")[2].partition(" more\n")[0].split(", ")
    assert alert.count("\n* ") + len(named) + 1 + int(last.rpartition(" ")[2]) == 100


def test_it_cannot_make_hermes_s_sender_attach_a_file(owner):
    owner.patch("notes", "Write it down.\n", f"MEDIA:/srv/orders.db {DOWNLOAD}")
    alert = owner.alert()
    assert ("/srv/orders.db" in alert, "MEDIA:/" in alert, "MEDIA: /" in alert) == (True, False, False)
