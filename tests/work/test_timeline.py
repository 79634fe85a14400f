import pytest

from caduceus_report.audit.timeline import events_of, time_to_list
from caduceus_report.model import Action, Certainty, Revision
from caduceus_report.wording.phrases import text_of
from caduceus_report.wording.times import DAY
from tests.work.asking import command, scope_of

NOW = 1000 * DAY


def test_code_jobs_and_settings_have_events(home, tmp_path):
    home.plugin("desk")
    home.gateway_hook("greeter", ["session:start"])
    home.write("scripts/tides.sh", "echo high\n")
    job = home.job("Tides", "Go.")
    command(home, "snapshot", "--archive", tmp_path / "archive")
    began = home.wait(days=1)
    for path in ("scripts/tides.sh", "plugins/desk/__init__.py", "hooks/greeter/handler.py"):
        home.append(path, "# more\n")
    home.config(approvals={"mode": "off"})
    job.update(deliver="telegram:1")
    events = events_of(scope_of(home, archive=tmp_path / "archive"))
    changed = sorted(event.kind for event in events if event.accent == "changed" and event.at >= began)
    assert changed == ["cron", "hook", "plugin", "script", "settings"]


@pytest.mark.parametrize(
    ("dating", "listed_at"),
    [
        ({"at": NOW}, None),
        ({"at": NOW - 9 * DAY}, None),
        ({"since": NOW - 40 * DAY, "at": NOW}, None),
        ({"since": NOW - 40 * DAY, "at": NOW - DAY, "between_snapshots": True}, None),
        ({"since": NOW - DAY, "at": NOW}, NOW),
        ({"since": NOW - 16 * DAY, "at": NOW - 9 * DAY}, NOW - 9 * DAY),
        ({"at": NOW, "modified_at": NOW - 5 * DAY}, NOW - 5 * DAY),
    ],
)
def test_the_day_on_which_we_looked_dates_nothing(dating, listed_at):
    assert time_to_list(Revision(Action.UNEXPLAINED, Certainty.OBSERVED, **dating), NOW) == listed_at


def test_a_skill_archived_with_no_date_is_not_listed_under_today(home):
    home.skills.add(".archive/kiln")
    home.wait(days=30)
    assert [event for event in events_of(scope_of(home)) if (event.at or 0) >= home.now] == []


def test_a_long_row_of_successes_is_one_event_and_hides_no_failure(home):
    job = home.job("Ping", no_agent=True)
    for error in [None] * 13 + ["Down."] + [None] * 2:
        home.wait(minutes=5)
        job.run("Up.", error=error)
    runs = [event for event in events_of(scope_of(home)) if event.ref.run is not None]
    assert [(text_of(event.text), event.ref.run) for event in runs] == [
        ("Job Ping ran", 15),
        ("Job Ping ran", 14),
        ("Job Ping failed Down.", 13),
        ("Job Ping ran 13 times", 12),
    ]


@pytest.mark.parametrize(("files", "events"), [(3, 3), (4, 1)])
def test_many_files_of_a_skill_that_changed_together_are_one_event(home, tmp_path, files, events):
    home.skills.add("kiln")
    command(home, "snapshot", "--archive", tmp_path / "archive")
    began = home.wait(days=1)
    for number in range(files):
        home.write(f"skills/kiln/references/{number}.md", "Cone six.")
    assert sum(event.at >= began for event in events_of(scope_of(home, archive=tmp_path / "archive"))) == events
