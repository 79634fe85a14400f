"""The demo's other stories: tasks, jobs, plugins, a pasted password and a second profile. All are invented."""

from ..home_writer import Session
from ..writer.work import Work
from .skills import how_to
from .stage import Demo, Script, bill

SCRIPT = Script()
scene = SCRIPT.scene

PASSWORD = "-".join(("invented", "walnut", "4417"))

_TRACEBACK = """\
Reading 18,204 products
Traceback (most recent call last):
  File "/home/demo/shop/search/rebuild.py", line 7, in <module>
    from lxml import html
ModuleNotFoundError: No module named 'lxml'
"""


def _running(command: str, output: str, exit_code: int = 0) -> Work:
    def work(worker: Session) -> None:
        worker.terminal(command, output, exit_code)
        bill(worker)

    return work


@scene(26, "10:05")
def a_task_is_done(home: Demo) -> None:
    task = home.board().task("Match payments to invoices", "Match every invoice with a payment.", priority=2)
    task.comment("Credit notes count too. 注意含税金额。")
    task.run("completed", "240 invoices match; 2 credit notes applied.", _running("books reconcile", "240 matched"))


@scene(23, "13:00")
def a_plugin_is_used(home: Demo) -> None:
    with home.chat("Complaints about late orders", "discord") as chat:
        chat.user("Are customers complaining about late orders?")
        chat.bridged_call("ticket_search", {"query": "late"}, {"matches": 3, "tickets": [881, 884, 890]})
        chat.bridged_call("mcp__warehouse__backlog", {}, {"orders": 57, "oldest_days": 4})
        chat.bridged_call("ticket_reply", {"ticket": 881, "text": "Your order leaves tomorrow."}, {"draft": True})
        chat.assistant("Three are. The warehouse is 57 orders behind; I drafted a reply to the oldest ticket.")


@scene(19, "11:15")
def the_agent_schedules_a_job(home: Demo) -> None:
    prompt, schedule = "Report rivals' price changes, or stay silent.", "0 12 * * *"
    with home.chat("Watch rivals' prices") as chat:
        chat.user("Tell me at noon whenever a rival changes a price.")
        job = home.jobs["prices"] = home.job("Price watch", prompt, schedule, ["price-watch"])
        arguments = {"action": "create", "name": "Price watch", "prompt": prompt, "schedule": schedule}
        arguments |= {"skill": "price-watch", "deliver": "local"}
        chat.call("cronjob", arguments, {"success": True, "job_id": job.id})
        chat.assistant("Scheduled. You will hear from me only when something changes.")


@scene(17, "08:00")
def a_job_runs_once_and_is_gone(home: Demo) -> None:
    job = home.job("Remind about the tax return", "Remind the owner that the tax return is due.", "once")
    job.run("The quarterly tax return is due in three days.", work=bill)
    job.vanish()


@scene(13, "14:15")
def a_long_session_is_compacted(home: Demo) -> None:
    with home.chat("Move the basket to the new API") as chat:
        picture = {"type": "image_url", "image_url": {"url": "https://shop.example/basket-error.png"}}
        chat.user([{"type": "text", "text": "Move the basket to the new API. It shows <b>NaN</b> here:"}, picture])
        chat.call("read_file", {"path": "basket/totals.js"}, {"error": "File not found: basket/totals.js"})
        files = "\n".join(f"src/basket/part_{number:03}.py: calls api.v1" for number in range(1, 161))
        chat.terminal("grep -r api.v1 src/basket", files, why="First, everything that still calls the old API.")
        chat.terminal("codemod api-v2 src/basket && make test", "2 failed, 311 passed", exit_code=1)
        chat.assistant("All 160 files are moved. Two tests fail, because the new API gives prices in cents.")
        chat.compact("The basket is moved to the new API. Two tests still fail: prices are now in cents.", keep=3)
        chat.spend(48_000, 900, cost=0.04, task="compression")
        chat.user("Fix those too.")
        chat.terminal("codemod cents src/basket && make test", "313 passed")
        chat.assistant("All 313 tests pass, and the total is a number again.")


@scene(11, "09:50")
def a_second_board_and_a_second_profile(home: Demo) -> None:
    board = home.board("spring-range", "Spring range")
    study = board.task("Find out what sells in spring", "Use last year's orders.", assignee="research")
    study.run("timed_out", "ran for longer than its limit of 3 minutes", _running("orders export --all", ""), minutes=3)
    study.run("completed", "Light bags and rain covers.", _running("orders top --season spring", "bags 41%"), minutes=2)
    home.tasks["order"] = board.task("Order the spring stock", "Ask two suppliers.", after=[study], status="ready")
    board.task("Photograph the spring range", after=[home.tasks["order"]], skills=["image-resize"])


@scene(8, "13:05")
def the_second_profile_learns_too(home: Demo) -> None:
    with home.chat("Does free shipping pay?", profile="research") as chat:
        chat.user("Is there evidence that free shipping pays for a small shop?")
        chat.view_skill("paper-summary")
        text = how_to("citation-check", "Check that a source says what is claimed.", "Open it, and quote the line.")
        chat.create_skill("research/citation-check", text, why="Two of the five sources said something else.")
        chat.remember("Studies of large retailers rarely carry over to a shop of this size.")
        chat.assistant("A little, and only above a minimum order. Two much-quoted sources do not support the claim.")


@scene(8, "10:05")
def a_password_is_pasted(home: Demo) -> None:
    """It is masked where it is assigned, and then also where it stands alone."""
    with home.chat("Cannot reach the staging database", "telegram") as chat:
        chat.user(f"Why does this not connect?\n\n```\nDB_HOST=staging.shop.example\nDB_PASSWORD={PASSWORD}\n```")
        chat.terminal("pg_isready -h staging.shop.example -p 6432", "accepting connections")
        chat.assistant(f"The port is 6432, not the default. {PASSWORD} is now in this chat, so please change it.")


@scene(3, "14:20")
def the_agent_files_a_task(home: Demo) -> None:
    with home.chat("Search misses new products") as chat:
        chat.user("Customers say that search does not find the new scarves.")
        chat.bridged_call("ticket_search", {"query": "cannot find"}, {"matches": 6})
        body = "Products added since the last rebuild are missing. Rebuild it **outside opening hours**."
        task = home.board().task("Reindex the catalogue", body, created_by="default", session_id=chat.id, priority=3)
        chat.call("kanban_create", {"title": "Reindex the catalogue"}, {"ok": True, "task_id": task.id})
        chat.assistant("Six tickets say so. The index is out of date, and I have filed a task to rebuild it.")
    home.tasks["index"] = task


@scene(1, "23:30")
@scene(0, "23:30")
def the_task_crashes(home: Demo) -> None:
    work = _running("python search/rebuild.py", _TRACEBACK, exit_code=1)
    home.tasks["index"].run("crashed", "pid 4242 exited with code 1", work, minutes=1)
    home.tasks["index"].log(_TRACEBACK)


@scene(1, "10:05")
def a_task_asks_for_help(home: Demo) -> None:
    task = home.tasks["order"]
    task.run(
        "blocked", "Both quotes are in, but I may not spend money.", _running("quotes list", "2 quotes"), minutes=2
    )
    task.comment("I will decide this week.")


@scene(0, "12:30")
def a_plugin_is_enabled_without_its_key(home: Demo) -> None:
    home.plugin(
        "pager",
        tools=["page_on_call"],
        hooks=["on_session_end"],
        description="Wake someone when the shop is down.",
        requires_env=["PAGER_ROUTING_KEY"],
        optional_env=["PAGER_QUIET_HOURS"],
    )
    home.config(approvals={"mode": "manual"})
    home.board().task("Send a test page", "Check that the new pager plugin reaches a phone.")
