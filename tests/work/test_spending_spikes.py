import pytest

from caduceus_report.model import Ref
from tests.work.asking import chat, daily_runs, findings


def days(home, *spendings):
    for tokens, cost in spendings:
        home.wait(days=1)
        chat(home, tokens, cost, "Big import")
    return [str(finding) for finding in findings(home, "spending")]


def test_a_dear_day_is_told_in_dollars(home):
    assert days(home, *[(10_000, 0.4)] * 5, (9_000_000, 38.5)) == [
        "7 Sep cost $38.50, against a usual $0.40; $38.50 of it went to Big import"
    ]


@pytest.mark.parametrize("usual_cost", [None, 0.4])
def test_a_day_with_no_price_is_told_in_tokens(home, usual_cost):
    [said] = days(home, *[(10_000, usual_cost)] * 5, (9_000_000, None))
    assert said.startswith("7 Sep used 9 M tokens, against a usual 10 k;")


@pytest.mark.parametrize(
    "spendings",
    [
        [(10, 0.001)] * 5 + [(1000, 0.9)],
        [(10, 0.4)] * 2 + [(1000, 40)],
        [(10, cost) for cost in (1, 1, 3, 1, 4, 1, 1, 6)],
        [(10_000, 0.4)] * 5 + [(9_000_000, 0.5)],
    ],
    ids=["only cents", "too new to have a usual", "days that always vary", "many cheap tokens"],
)
def test_what_is_not_far_above_the_usual(home, spendings):
    assert days(home, *spendings) == []


def test_a_dear_run_is_told_once_and_leads_to_that_run(home):
    job = daily_runs(home, home.job("Digest"), *[(1000, 0.02)] * 4, (300_000, 4.2), (1000, 0.02))
    [finding] = findings(home, "spending")
    assert str(finding) == "A run of the job Digest cost $4.20, against its usual $0.0200"
    assert finding.ref == Ref("job", job.id, run=4)


def test_a_job_that_suddenly_runs_all_day_is_found(home):
    job = daily_runs(home, home.job("Digest"), *[(1000, 0.2)] * 4)
    home.wait(days=1)
    for _ in range(10):
        home.wait(minutes=10)
        job.run("Done.").spend(1000, 0, cost=0.2)
    assert list(map(str, findings(home, "spending"))) == [
        "The job Digest cost $2.00 on 6 Sep, against its usual $0.20 a day"
    ]
