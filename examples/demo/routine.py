"""The demo's ordinary days: small errands and scheduled jobs, in which nothing changes itself. All are invented."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from random import Random
from typing import NamedTuple

from ..home_writer import Session
from ..writer.work import Work
from .last_week import clear_the_logs, read_the_whole_mailbox
from .skills import RIVALS_FEED
from .stage import LARGE, LOCAL, SMALL, Demo, Scene, bill


class Errand(NamedTuple):
    """`{n}` stands for a number that differs each time."""

    title: str
    skill: str
    question: str
    command: str
    output: str
    answer: str


ERRANDS = (
    Errand(
        "Review pull request {n}",
        "pr-review",
        "Please review pull request {n}.",
        "gh pr checks {n}",
        "lint\tpass\t41s\ntests\tpass\t3m12s",
        "It is ready, with one **should**: `apply_discount` rounds twice.\n\n"
        "```python\ntotal = round(price * quantity * (1 - discount), 2)\n```",
    ),
    Errand(
        "Refunds by reason",
        "sql-reports",
        "Why were orders refunded this week?",
        "psql replica -c 'SELECT reason, count(*) FROM recent_refunds GROUP BY 1'",
        "wrong size | {n}\nlate       | 31\ndamaged    | 9",
        "Mostly for size.\n\n| Reason | Orders |\n|---|--:|\n| Wrong size | {n} |\n| Late | 31 |\n| Damaged | 9 |",
    ),
    Errand(
        "Noise in the worker log",
        "log-triage",
        "The worker log doubled overnight. What is it?",
        "logs group worker --since 12h",
        "{n}  WARN retrying webhook\n 12  INFO cache warmed",
        "One customer's webhook is down, and we retried it {n} times. No order was affected.",
    ),
    Errand(
        "Import {n} supplier prices",
        "csv-cleanup",
        "Here is the new price list. Can it be imported?",
        "prices check inbox/prices.csv",
        "{n} rows, 2 rejected: line 14 has no currency; line 90 repeats a product",
        "Yes, but for two rows:\n\n- line 14 has no currency\n- line 90 repeats a product",
    ),
    Errand(
        "整理周会纪要",
        "huiyi-jiyao",
        "把今天周会的记录整理成纪要。",
        "cat notes/weekly.txt",
        "仓库：积压 {n} 单，周五前发完\n客服：尺码表需要更新",
        "## 周会纪要\n\n**结论**：周五前发完积压的 {n} 单。\n\n- 仓库：每天汇报进度\n- 客服：更新尺码表（待确认）",
    ),
    Errand(
        "Triage new issues",
        "issue-triage",
        "Anything new in the tracker?",
        "gh issue list --search no:label",
        "{n}\tBasket empties after sign-in",
        "One issue, {n}. It repeats an open bug, so I linked the two and labelled it `duplicate`.",
    ),
    Errand(
        "Flaky basket test",
        "flaky-tests",
        "test_basket_expiry failed again, and passed on a retry.",
        "pytest -k basket_expiry --count 50",
        "49 passed, 1 failed in {n}s",
        "It reads the real clock, and fails when a second ticks over between two lines. Freeze the time.",
    ),
    Errand(
        "Resize {n} product photos",
        "image-resize",
        "The new photos are in the inbox folder.",
        "photos export inbox/ --sizes 480,1200",
        "{n} photos exported",
        "All {n} are exported in both sizes.",
    ),
    Errand(
        "翻译商品说明",
        "fanyi",
        "把这款背包的说明翻译成英文。",
        "catalog show {n}",
        "防水帆布背包，容量 22 升，可放 15 英寸电脑。",
        "> A waterproof canvas backpack that holds 22 litres and a 15-inch laptop.",
    ),
    Errand(
        "Disk full on the build host",
        "container-cleanup",
        "Builds fail with 'no space left on device'.",
        "docker image prune --all --force --filter until=168h",
        "Total reclaimed space: {n}GB",
        "I removed the images that had gone unused for a week, which freed {n} GB.",
    ),
    Errand(
        "Audit the lock file",
        "dependency-audit",
        "Any advisories for our dependencies?",
        "pip-audit -r requirements.lock",
        "No known vulnerabilities found in {n} packages",
        "None, in {n} packages.",
    ),
    Errand(
        "Slow category page",
        "profiling",
        "The category page feels slow.",
        "profile GET /c/bags",
        "{n} queries, 94% of the time in load_stock()",
        "It asks for the stock of each product separately: {n} queries where one would do.",
    ),
)
_ODD_DIGESTS: dict[int, Work] = {1: clear_the_logs, 5: read_the_whole_mailbox}
_HOURS = ("09:20", "10:45", "11:35", "13:25", "14:50", "15:40", "17:10", "18:30")


def routine(days: int, quiet_days_before: int) -> Iterator[Scene]:
    """In the quiet days, only two jobs run, once a week."""
    dice = Random(7)
    for day in range(days):
        count = dice.randint(0, 1) if day % 7 in (5, 6) else dice.randint(2, 6)
        for errand, hour in zip(dice.sample(ERRANDS, count), dice.sample(_HOURS, count), strict=True):
            filled = Errand(*(text.format(n=480 - 12 * day + ERRANDS.index(errand)) for text in errand))
            source = dice.choice(("cli", "cli", "telegram", "discord"))
            model = dice.choice((LARGE, LARGE, LARGE, SMALL, SMALL, LOCAL))
            yield Scene(day, hour, partial(_run_errand, filled, source, model))
        yield Scene(day, "02:30", partial(_check_backup, fails=day < 3))
        yield Scene(day, "07:00", partial(_write_digest, orders=dice.randint(140, 260), work=_ODD_DIGESTS.get(day)))
        if day % 7 == 1:
            yield Scene(day, "06:00", _send_invoices)
        if day < 19:
            yield Scene(day, "12:00", partial(_watch_prices, has_news=day % 6 == 2))
    for day in range(days, days + quiet_days_before):
        if day % 7 == 1:
            yield Scene(day, "06:00", _send_invoices)
            yield Scene(day, "07:00", partial(_write_digest, orders=dice.randint(140, 260), work=None))


def _run_errand(errand: Errand, source: str, model: str, home: Demo) -> None:
    with home.chat(errand.title, source, model) as chat:
        chat.user(errand.question)
        chat.view_skill(errand.skill)
        chat.terminal(errand.command, errand.output)
        chat.assistant(errand.answer)


def _check_backup(home: Demo, fails: bool) -> None:
    _run_job(home, "backup", "Restored 41 tables.", "no disk at /mnt/backups" if fails else None)


def _write_digest(home: Demo, orders: int, work: Work | None) -> None:
    said = f"**{orders} orders** overnight, and no alerts. Nothing needs an answer today."
    _run_job(home, "digest", said, work=work)


def _send_invoices(home: Demo) -> None:
    has_skill = home.skills.folder("pdf-forms")
    said = "Filled in and sent 14 invoices." if has_skill else "I could not load pdf-forms, so I sent plain text."
    _run_job(home, "invoices", said, every_days=7)


def _watch_prices(home: Demo, has_news: bool) -> None:
    said = "A rival's canvas backpack is 8% cheaper than yesterday." if has_news else "[SILENT]"
    _run_job(
        home, "prices", said, f"HTTP 404 from {RIVALS_FEED}" if RIVALS_FEED in home.skills.text("price-watch") else None
    )


def _run_job(
    home: Demo, key: str, response: str, error: str | None = None, every_days: int = 1, work: Work | None = None
) -> None:
    def as_usual(session: Session) -> None:
        session.terminal(f"shop {key} --since {every_days}d", "ok")
        bill(session)

    due = datetime.fromtimestamp(home.now, home.clock.zone) + timedelta(days=every_days)
    home.jobs[key].run(response, error, work or as_usual)
    home.jobs[key].update(next_run_at=due.isoformat())
