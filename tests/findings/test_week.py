"""The sentence that opens the Overview."""

from caduceus_report.audit.scope import scopes
from caduceus_report.audit.week import week_in_words
from caduceus_report.model import Ref
from caduceus_report.wording.phrases import text_of
from caduceus_report.wording.times import Times, zone_named
from examples.home_writer import skill_text
from tests.support.running import environment, snapshot_of


def week_of(home):
    with environment(SOURCE_DATE_EPOCH=home.wait(hours=1)):
        [scope] = scopes(snapshot_of(home.root))
    return week_in_words(scope, Times(zone_named("UTC"), home.now))


def said(home):
    return text_of(week_of(home))


def test_it_links_to_the_only_skill_and_to_the_jobs_that_failed(home):
    home.skills.ship("devops/deploy", skill_text("deploy", "Wait 30s.\n"))
    home.wait(hours=1)
    home.session().patch_skill("deploy", "30s", "90s")
    home.job("Digest").run(error="No network.")
    links = {piece.text: piece.ref for piece in week_of(home)}
    assert links["1 skill"] == Ref("skill", "skills/devops/deploy")
    assert links["1 run"] == Ref("view", "tasks#jobs")


def test_it_does_not_call_the_week_idle_or_the_soul_unchanged_when_sessions_cannot_be_read(home):
    home.soul("Be brief.\n")
    home.session().prune()
    assert said(home) == "The agent did nothing in the last 7 days. The soul has no recorded change."
    home.write("state.db", "Not a database. " * 100)
    assert said(home) == "What could be read shows no activity in the last 7 days."


def test_absent_sessions_are_not_zero_and_a_job_s_own_record_counts(home):
    home.job("Digest", last_run_at=home.clock.iso(), last_status="error")
    assert said(home) == (
        "The last 7 days brought at least 1 scheduled run. This home holds no record of sessions. 1 run failed."
    )
