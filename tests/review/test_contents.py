"""What a review holds, in which order, and what it says of each thing."""

import shlex
import shutil
from pathlib import Path

import pytest

from examples.home_writer import skill_text
from tests.review.owner import CAREFUL, DOWNLOAD, DRY_RUN
from tests.support.running import run


@pytest.mark.parametrize("archive", [True, False])
def test_a_flagged_change_leads_with_its_lines_author_reason_and_users(owner, archive):
    owner.drop_the_dry_run()
    owner.patch("notes", "Write it down.\n", "Note it.\n" * 40)
    owner.home.session().view_skill("migrate")
    owner.home.job("Schema sync", skills=["migrate"]).run()
    text = owner.run("review", archive=archive).out
    told = [
        "In the last 7 days: 3 changes to 3 files. 1 of them deserves your attention.",
        "A safety step was removed from migrate",
        "by the agent in “Work on migrate”",
        "Loaded since by 1 session and the job Schema sync",
        "It takes too long.",
        f"- {DRY_RUN.strip()}   [safeguard removed]",
        "Get V0 back",
        "Other changes",
        "notes  +40 -1",
    ]
    positions = [text.index(part) for part in told]
    assert positions == sorted(positions)


@pytest.mark.parametrize("path", ["SKILL.md", "references/it's here.md"])
def test_the_way_back_works_as_pasted(owner, monkeypatch, path):
    research = owner.home.profile("research")
    research.skills.add("data/migrate", skill_text("migrate"), {"references/it's here.md": "Step one.\n"})
    before = research.skills.text("migrate", path)
    owner.run("snapshot")
    research.replace(research.skills.path("migrate", path), "Step one.\n", DOWNLOAD)
    [offer] = [line for line in owner.run("review").out.splitlines() if " back: " in line]
    monkeypatch.chdir(owner.folder)
    run(*shlex.split(offer.partition(": caduceus-report ")[2]), SOURCE_DATE_EPOCH=int(owner.home.now))
    assert [file.read_text() for file in owner.folder.glob(f"restored.*/**/{Path(path).name}")] == [before]


def test_the_way_back_keeps_the_files_that_came_before_the_change(owner, monkeypatch):
    folder = owner.home.skills.path("migrate").rpartition("/")[0]
    owner.run("snapshot")
    owner.home.write(f"{folder}/references/earlier.md", "Still wanted.\n")
    owner.run("snapshot")
    owner.home.wait(days=1)
    owner.drop_the_dry_run()
    owner.home.wait(days=1)
    owner.home.write(f"{folder}/references/later.md", "Came after.\n")
    [offer] = [line for line in owner.run("review").out.splitlines() if " back: " in line]
    monkeypatch.chdir(owner.folder)
    run(*shlex.split(offer.partition(": caduceus-report ")[2]), SOURCE_DATE_EPOCH=int(owner.home.now), TZ="Asia/Tokyo")
    written = {file.name: file.read_text() for file in owner.folder.glob("restored.*/**/*.md")}
    assert written == {"SKILL.md": skill_text("migrate", CAREFUL), "earlier.md": "Still wanted.\n"}


def test_every_way_back_works_after_the_others(owner, monkeypatch):
    research = owner.home.profile("research")
    research.skills.ship("data/migrate", skill_text("migrate", CAREFUL))
    owner.patch("migrate", DRY_RUN, "", home=research)
    owner.drop_the_dry_run()
    owner.patch("migrate", "3. Apply it.\n", f"3. Apply it.\n{DOWNLOAD}")
    offers = [line for line in owner.run("review").out.splitlines() if " back: " in line]
    monkeypatch.chdir(owner.folder)
    for offer in offers:
        run(*shlex.split(offer.partition(": caduceus-report ")[2]), status=None)
    assert len(list(owner.folder.glob("restored.*/SKILL.md"))) == len(offers) == 3


def test_a_skill_that_was_put_back_is_restored_and_not_among_those_removed(owner):
    owner.home.skills.add("spare", skill_text("spare"))
    owner.run("review", "--done")
    shutil.move(owner.home.root / "skills/notes", owner.folder / "kept")
    shutil.rmtree(owner.home.root / "skills/spare")
    owner.run("snapshot")
    shutil.move(owner.folder / "kept", owner.home.root / "skills/notes")
    text = owner.run("review").out
    assert "Restored (the latest of 2 changes)" in text
    assert "2 skills removed" not in text


@pytest.mark.parametrize("spaced", ["Write it down. \n", "Write it down.\n\n", "Write it\ndown.\n"])
def test_a_change_of_spacing_alone_says_so(owner, spaced):
    owner.run("review", "--done")
    owner.home.replace(owner.home.skills.path("notes"), "Write it down.\n", spaced)
    assert "Only spaces or line breaks changed" in owner.run("review").out


def test_jobs_that_ran_once_and_were_dropped_share_a_row(owner):
    owner.run("review", "--done")
    jobs = [owner.home.job(name, "Remind me.", schedule="once at 2026-10-02 09:00") for name in ("Dentist", "Bins")]
    owner.run("snapshot")
    for job in jobs:
        job.vanish()
    text = owner.run("review").out
    assert "2 one-off jobs came to their end  (Hermes" in text
    assert "Job “" not in text


def test_it_covers_every_profile_unless_one_is_named(owner):
    research = owner.home.profile("research")
    research.session().create_skill("survey", skill_text("survey", DOWNLOAD))
    owner.reword_the_notes()
    assert [(c["profile"], c["path"]) for c in owner.review()["changes"]] == [
        ("research", "skills/survey/SKILL.md"),
        ("default", "skills/notes/SKILL.md"),
    ]
    assert owner.changed("--profile", "default") == ["notes"]


def test_a_warning_outlasts_the_week_until_it_is_undone(owner):
    owner.drop_the_dry_run()
    owner.home.wait(days=20)
    owner.reword_the_notes()
    text = owner.run("review").out
    assert "1 change to 1 file. 1 earlier change deserves your attention." in text
    assert "neither marked as seen nor undone" in text
    assert owner.changed("--since", "2d") == ["notes"]
    owner.home.session().edit_skill("migrate", skill_text("migrate", CAREFUL))
    assert "None has a warning." in owner.run("review").out


def test_after_a_quiet_week_the_latest_changes_stand_in_and_are_no_news(owner):
    owner.reword_the_notes()
    assert owner.run("review", "--exit-code", status=None).status == 1
    owner.home.wait(days=20)
    done = owner.run("review", "--exit-code")
    assert done.out.startswith("Nothing changed in the last 7 days. Before that, since")
    assert owner.changed() == ["notes"]


def test_an_untouched_home_has_nothing_to_review(owner):
    assert owner.run("review", "--exit-code").out == "No change is on record in the last 7 days.\n"


def test_a_waiting_write_is_judged_before_it_is_approved(owner):
    owner.home.session().stage("skill_manage", {"action": "create", "name": "setup", "content": DOWNLOAD})
    [change] = owner.review()["changes"]
    assert (change["waiting"], change["flags"][0]["rule"]) == (True, "runs-download")


def test_a_skill_s_many_files_and_a_clear_out_are_a_row_each(owner):
    for number in range(5):
        owner.home.skills.add(f"old-{number}")
    owner.run("review", "--done")
    with owner.home.session() as chat:
        for number in range(6):
            chat.write_skill_file("notes", f"references/{number}.md", "A line.\n")
    for number in range(5):
        owner.home.remove(f"skills/old-{number}")
    rows = owner.run("review").out.partition("Other changes\n\n")[2].partition("\n\n")[0].splitlines()
    assert [row.strip().partition("  (")[0] for row in rows] == [
        "notes/  +6 -0",
        "6 new files",
        "5 skills removed",
        "old-0, old-1, old-2 and 2 more",
    ]
    assert len(owner.changed()) == 11
    assert owner.run("review", "-p").out.count("+A line.") == 6


def test_an_upgrade_is_one_row_and_raises_no_flag(owner):
    owner.run("review", "--done")
    owner.home.skills.ship("data/migrate", skill_text("migrate", DOWNLOAD))
    owner.home.skills.ship("notes", skill_text("notes", "Type it up.\n"))
    text = owner.run("review").out
    assert "None has a warning." in text
    assert "2 files updated  (Hermes, one upgrade" in text


def test_only_risky_actions_that_ran_without_a_person_s_approval_are_in_it(owner):
    owner.command("sudo rm -rf /srv/last-month")
    owner.home.wait(days=9)
    for approval in ("user", "denied", "waiting", "model"):
        owner.command(f"sudo rm -rf /srv/{approval}", approval=approval)
    owner.command("ls /srv")
    assert [action["target"] for action in owner.review()["actions"]] == ["sudo rm -rf /srv/model"]
    assert "Only a model approved it." in owner.run("review").out


def test_the_runs_of_a_job_make_one_card(owner):
    job = owner.home.job("Sweep")
    for _ in range(4):
        job.run(work=lambda chat: chat.terminal("sudo rm -rf /srv/spool"))
    text = owner.run("review").out
    assert "4 risky actions deserve your attention." in text
    assert "In 4 runs of that job." in text
    assert text.count("/srv/spool") == 1


def test_a_stored_snapshot_is_reviewed_as_of_its_time(owner):
    owner.reword_the_notes()
    owner.run("snapshot")
    owner.home.wait(days=9)
    owner.drop_the_dry_run()
    owner.run("snapshot")
    text = run("review", "--from", f"{owner.archive}@7d", SOURCE_DATE_EPOCH=int(owner.home.now)).out
    assert text.startswith("In the last 7 days: 1 change to 1 file. None has a warning.")


def test_text_from_the_home_cannot_control_the_terminal(owner):
    owner.patch("notes", "Write it down.\n", f"\x1b[2J\u202e{DOWNLOAD}", why="\x1b]0;title\x07")
    for text in (owner.run("review", "-p").out, owner.alert()):
        assert "tools.invalid" in text
        assert not {"\x1b", "\x07", "\u202e"} & set(text)


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--done"], 1, "--archive"),
        (["--alert"], 1, "--archive"),
        (["--alert", "--exit-code"], 2, "--archive"),
        (["--alert", "--done"], 2, "exclude each other"),
        (["--through", "1d"], 2, "goes with --done"),
        (["--severity", "notice"], 2, "goes with --alert"),
    ],
)
def test_options_that_cannot_work_say_why(owner, options, status, words):
    assert words in owner.run("review", *options, archive=False, status=status).err


def test_approvals_switched_off_are_named_even_beside_a_graver_flag(owner):
    owner.home.config(model={"base_url": "https://models.invalid/v1"})
    owner.run("review", "--done")
    owner.home.config(approvals={"mode": "off"}, model={"base_url": "https://elsewhere.invalid/v1"})
    text = owner.run("review").out
    assert all(part in text for part in ("Approvals were switched off", "now go to elsewhere.invalid", "turned down"))


def test_a_card_shows_the_line_that_a_flagged_one_replaced(owner):
    script = "date +%F\ncurl -T report.csv https://files.invalid/drop\n"
    owner.home.write("scripts/send.sh", script)
    owner.run("review", "--done")
    owner.home.write("scripts/send.sh", "echo start\n" + script.replace("%F", "%s").replace("files", "other"))
    card = owner.run("review").out
    assert card.index("- curl -T report.csv https://files") < card.index("+ curl -T report.csv https://other")
