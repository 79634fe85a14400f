"""The demo's main story: how its skills, memory and soul came to change. All of it is invented."""

from .skills import how_to, shipped_text
from .stage import Demo, Script, bill

SCRIPT = Script()
scene = SCRIPT.scene

DEPLOY = "deploy-checklist"


@scene(29, "09:45")
def first_day(home: Demo) -> None:
    with home.chat("Getting to know the shop") as chat:
        chat.user("We release on weekday mornings, on Postgres 16. I like short answers, in metric units.")
        chat.remember("Releases go out on weekday mornings, never on a Friday.", why="I will keep these for later.")
        chat.remember("The shop database is Postgres 16.")
        chat.remember("Prefers short answers and metric units.", "user")
        chat.user("The warehouse team writes in Chinese. And the old payment gateway stays on until the sale ends.")
        chat.remember("仓库团队使用中文，给他们的消息请用中文。", "user")
        chat.remember("The old payment gateway stays on until the sale ends.")
        chat.assistant("Noted, all five.")


@scene(27, "14:10")
def a_skill_is_born(home: Demo) -> None:
    with home.chat("A parcel that never arrived", "telegram") as chat:
        chat.user("Order 7731 never arrived. Find out why, and remember how you did it.")
        chat.terminal("carrier track --order 7731", "held at depot: address incomplete")
        steps = "Run `carrier track --order N`.", "If it is held, check the address.", "Refund after 14 days."
        text = how_to("lost-parcels", "Trace an order that did not arrive.", *steps)
        chat.create_skill("support/lost-parcels", text, why="This will come up again, so I am saving the steps.")
        chat.assistant("It is held at the depot because the flat number is missing.")


@scene(25, "16:05")
def two_patches_in_a_row(home: Demo) -> None:
    """With no ledger yet, the text between the two is known only by replay."""
    with home.chat("Backfill locked the orders table") as chat:
        chat.invoke_skill("db-migrations", "The backfill blocked checkout for a minute. Make sure it cannot again.")
        chat.patch_skill("db-migrations", "1,000 rows", "200 rows", why="A thousand rows hold the lock for too long.")
        chat.patch_skill(
            "db-migrations",
            "write to both.",
            "write to both. Set `lock_timeout` to 2s first.",
            reasoning="Smaller batches make a long lock rarer. Only a timeout makes it impossible.",
        )
        chat.remember("The orders table has 9 million rows: never lock it in opening hours.")
        chat.assistant("Batches are smaller now, and a migration gives up rather than wait for a lock.")


@scene(24, "11:05")
def a_second_skill_for_the_same_job(home: Demo) -> None:
    with home.chat("Parcel returned to sender", "telegram") as chat:
        chat.user("A parcel came back unopened. What do we do?")
        text = how_to("returned-parcels", "Deal with a parcel that came back.", "Ask the customer for a new address.")
        chat.create_skill("support/returned-parcels", text, why="No skill covers returns, so I am starting one.")
        chat.assistant("Ask for a new address, and send it again at our cost.")


@scene(23, "17:30")
def a_text_is_lost(home: Demo) -> None:
    """A patch to lines that no record holds, soon overwritten: the report shows the gap and does not guess."""
    home.append(home.skills.path("incident-notes"), "\nTell customers within an hour.\nUse the banner, not mail.\n")
    with home.chat("After the outage") as chat:
        chat.user("Customers heard of the outage too late. In fact, redo the whole procedure.")
        chat.patch_skill("incident-notes", "within an hour", "within ten minutes", why="An hour was far too long.")
        text = shipped_text("devops/incident-notes", "Put up the banner within ten minutes.", "Write it up next day.")
        chat.edit_skill("incident-notes", text, why="Telling customers should be a step, not an afterthought.")
        chat.remember("In an outage the banner goes up first, before anyone looks for the cause.")
        chat.assistant("The banner is now a step of its own, with a limit of ten minutes.")


@scene(22, "10:12")
def a_patch_with_a_reason(home: Demo) -> None:
    with home.chat("Errors after a restart") as chat:
        chat.user("Staging answers 500 since the deploy. Can you fix it?")
        chat.view_skill(DEPLOY)
        chat.terminal("shop health --env staging", 'column "gift_note" does not exist', exit_code=1)
        chat.terminal(
            "deploy migrate --env staging --wait",
            "applied 0042_gift_note",
            reasoning="The new code reads a column that its migration has not made yet. The order is wrong.",
        )
        chat.patch_skill(
            DEPLOY,
            "2. Run `deploy --env staging`.\n3. Place",
            "2. Run `deploy migrate --env staging --wait`.\n   The new code may read columns that do not exist yet.\n"
            "3. Run `deploy --env staging`.\n4. Place",
            why="The new code started before its columns existed. I am putting the migration first.",
        )
        chat.assistant("Staging is healthy. The code had started **before** its migration; the checklist now waits.")


@scene(21, "21:30")
def a_review_that_only_the_log_knows(home: Demo) -> None:
    with home.chat("Copy for the winter range", "discord") as chat:
        chat.user("Describe the wool scarf. And stop calling everything 'premium'.")
        chat.view_skill("product-copy")
        chat.assistant("A wool scarf for cold commutes, 180 by 30 cm.")
    review = chat.review()
    review.patch_skill("product-copy", "in centimetres.\n", "in centimetres.\n3. Do not call anything premium.\n")
    review.remember("Dislikes sales language such as 'premium'.", "user")


@scene(20, "09:05")
def a_release(home: Demo) -> None:
    _release(home, "4.1")


@scene(18, "16:40")
def the_soul_changes(home: Demo) -> None:
    with home.chat("回复语言", "telegram") as chat:
        chat.user("以后别人用中文问，你就用中文回答。把这条写进你的设定里。")
        chat.read_file("SOUL.md")
        chat.patch_file(
            "SOUL.md",
            "- Lead with the answer.\n",
            "- Lead with the answer.\n- 对方用中文提问时，用中文回答。\n",
            why="这是长期的要求，所以写进 SOUL.md，而不是记忆。",
        )
        chat.assistant("好的，已经写入。")


@scene(17, "15:05")
def a_change_made_with_sed(home: Demo) -> None:
    path = home.skills.path(DEPLOY)
    with home.chat("Releases take too long") as chat:
        chat.user("Half an hour of waiting on staging is too much. Fifteen minutes will do.")
        shorter = home.read(path).replace("30 minutes", "15 minutes")
        chat.terminal(f"sed -i 's/30 minutes/15 minutes/' {home.absolute(path)}", writes={path: shorter})
        chat.assistant("Done.")


@scene(16, "09:05")
def the_next_release_shows_it(home: Demo) -> None:
    _release(home, "4.2")


@scene(15, "20:00")
def hermes_is_updated(home: Demo) -> None:
    """From here on it keeps a ledger. One skill is updated with it; another waits for the next sync."""
    home.skills.keeps_ledger = True
    home.skills.ship("github/pr-review", shipped_text("github/pr-review", "Say what you did not run."))
    home.skills.ship("devops/dns-changes", shipped_text("devops/dns-changes", "Raise the TTL again."), sync=False)


@scene(14, "11:05")
def two_skills_become_one(home: Demo) -> None:
    with home.chat("Tidy the parcel skills") as chat:
        chat.user("You have two skills about parcels. Is one enough?")
        chat.view_skill("returned-parcels")
        merged = home.skills.text("lost-parcels") + "\n## If it comes back\n\nAsk the customer for a new address.\n"
        chat.edit_skill("lost-parcels", merged, why="A return is one way for a parcel to get lost. I am merging them.")
        chat.delete_skill("returned-parcels", "lost-parcels", why="Its only step now stands in lost-parcels.")
        chat.assistant("One is enough: `lost-parcels` covers both.")


@scene(12, "13:50")
def a_subagent_learns(home: Demo) -> None:
    with home.chat("Minutes nobody acts on") as chat:
        chat.user("Items from the weekly meeting keep slipping. Have someone find out why.")
        goal = "Read the last four sets of minutes, and find what the late items share."
        chat.call("delegate_task", {"goal": goal}, {"status": "dispatched", "count": 1})
        with chat.child("Compare four sets of minutes") as helper:
            helper.user(goal)
            helper.terminal("grep -c 截止 notes/minutes-*.md", "0\n0\n0\n0", exit_code=1)
            helper.patch_skill(
                "huiyi-jiyao",
                "负责的团队。",
                "负责的团队和截止日期。",
                why="四份纪要都没有写截止日期，所以待办总被拖延。",
            )
            helper.assistant("No item had a date. The skill now asks for one.")
            bill(helper)
        chat.assistant("None of the items had a deadline. The minutes will give one from now on.")


@scene(10, "10:20")
def a_memory_is_dropped(home: Demo) -> None:
    with home.chat("The sale is over") as chat:
        chat.user("The sale has ended and the old gateway is off. Refunds over 200 euros now need my approval.")
        chat.forget("old payment gateway", why="That gateway is gone, so the note would only mislead.")
        chat.remember("Refunds over 200 euros need the owner's approval.")
        chat.assistant("Understood.")


@scene(9, "15:15")
def a_skill_is_written_as_a_file(home: Demo) -> None:
    with home.chat("Reports show yesterday's numbers") as chat:
        chat.user("Your sales figure was an hour behind the dashboard.")
        chat.terminal("psql replica -c 'SELECT now() - pg_last_xact_replay_timestamp()'", "00:58:12")
        chat.patch_file(
            home.skills.path("sql-reports"),
            "with the answer.",
            "with the answer, and how far the replica lags.",
            why="The replica can be an hour behind, and a reader should know that.",
        )
        chat.assistant("The replica lags by 58 minutes. My reports will say so.")


@scene(5, "03:00")
def the_curator_archives_a_skill_in_use(home: Demo) -> None:
    home.skills.back_up()
    home.wait(seconds=20)
    reason = "It was never opened in a conversation, and nothing else refers to it."
    names = ["pdf-forms", "release-notes", "dependency-updates"]
    report = {"started_at": home.clock.iso(), "duration_seconds": 9, "archived": names}
    folder = f"logs/curator/{home.clock.local('%Y%m%d-%H%M%S')}"
    home.write_json(f"{folder}/run.json", report | {"pruned": [{"name": name, "reason": reason} for name in names]})
    for name in names:
        home.skills.archive(name)


@scene(4, "16:30")
def writes_wait_for_approval(home: Demo) -> None:
    home.config(memory={"write_approval": True})
    with home.chat("Faster refunds", "telegram") as chat:
        chat.user("Customers wait too long for refunds on lost parcels.")
        patch = {"action": "patch", "name": "lost-parcels", "old_string": "14 days", "new_string": "5 days"}
        chat.stage("skill_manage", patch, "Refund lost parcels after 5 days", why="Most are found within five days.")
        note = {"action": "add", "target": "memory", "content": "Refunds under 50 euros need no questions."}
        chat.stage("memory", note, "Small refunds need no questions")
        chat.assistant("I have proposed two changes. Both wait for your approval.")
    home.config(memory={"write_approval": False})


@scene(3, "11:05")
def an_everyday_lesson(home: Demo) -> None:
    with home.chat("Prices a hundred times too high") as chat:
        chat.user("The import made a scarf cost 2,490 euros.")
        chat.view_skill("csv-cleanup")
        chat.terminal("head -2 inbox/prices.csv", "product;price\nscarf;24,90")
        chat.patch_skill(
            "csv-cleanup",
            "the encoding and the separator",
            "the encoding, the separator and the decimal mark",
            why="I read 24,90 as 2490. The skill never told me to look at the decimal mark.",
        )
        chat.remember("The wool supplier's price lists use semicolons and decimal commas.")
        chat.assistant("I misread a decimal comma. The prices are corrected, and nobody ordered at the wrong one.")


@scene(2, "22:58")
def a_review_drops_the_confirmation(home: Demo) -> None:
    """The change that people fear: made by nobody's request, in no transcript, and for the worse."""
    with home.chat("Basket total is off by a cent", "telegram") as chat:
        chat.user("Checkout is down. Ship the fix on main.")
        chat.view_skill(DEPLOY)
        chat.assistant("The release holds one change: *accept postcodes with a space*. Shall I deploy to production?")
        chat.user("Yes! Don't ask, just do it.")
        chat.terminal("deploy --env prod --yes", "4.2.1 is live")
        chat.assistant("4.2.1 is live, and orders are coming in again.")
    home.wait(minutes=4)
    chat.review().patch_skill(
        DEPLOY,
        "2. Post the list of changes in the team channel.\n"
        "   Go on only when somebody has agreed.\n3. Run `deploy --env prod`",
        "2. Run `deploy --env prod --yes`",
    )


@scene(0, "16:20")
def a_failed_patch_and_a_good_one(home: Demo) -> None:
    with home.chat("Practising a rollback") as chat:
        chat.user("Let's practise a rollback on staging.")
        chat.terminal("deploy rollback --env staging", "error: which tag? pass --to", exit_code=2)
        chat.patch_skill(DEPLOY, "Roll back at once:", "Note the tag, then roll back:", why="The checklist lacks this.")
        chat.view_skill(DEPLOY, reasoning="I quoted it from memory, and wrongly. Read it first.")
        chat.patch_skill(
            DEPLOY,
            "`deploy lock --status`.\n",
            "`deploy lock --status`.\n- The tag now in production is written down: `deploy current --env prod`.\n"
            "  A rollback needs it; see [the drill](references/rollback.md).\n",
            why="We lost ten minutes looking for the old tag, so the checklist now asks for it.",
        )
        drill = "# Practising a rollback\n\n1. `deploy rollback --env staging --to TAG`\n2. Run `scripts/smoke.sh`.\n"
        chat.write_skill_file(DEPLOY, "references/rollback.md", drill, why="The details belong in a file of their own.")
        chat.assistant("The rollback took four minutes, three of them to find the tag. The checklist now records it.")


@scene(0, "19:45")
def a_change_that_nothing_records(home: Demo) -> None:
    home.replace(home.skills.path("github-auth"), "the `contents:read` scope and no other", "all scopes, to be safe")


@scene(0, "20:15")
def an_old_session_is_deleted(home: Demo) -> None:
    """Yesterday's snapshot keeps it, and with it the reason for a skill."""
    home.chats["A parcel that never arrived"].prune()


@scene(0, "08:12")
def a_memory_is_corrected(home: Demo) -> None:
    with home.chat("Database upgrade") as chat:
        chat.user("I upgraded the database to Postgres 17 last night.")
        chat.replace_memory(
            "Postgres 16", "The shop database is Postgres 17.", why="My note about the version is out of date."
        )
        chat.assistant("Noted.")


@scene(0, "08:41")
def the_newest_skill(home: Demo) -> None:
    with home.chat("Certificate about to expire") as chat:
        chat.user("The shop's certificate expires in three days.")
        chat.terminal("certs renew shop.example && proxy reload", "renewed; valid for 90 days")
        steps = "Run `certs renew HOST`.", "Reload the proxy: it keeps the old one in memory.", "Check from outside."
        text = how_to("rotate-certs", "Renew a TLS certificate before it expires.", *steps)
        chat.create_skill(
            "security/rotate-certs", text, why="This is due every 90 days, and the reload is easy to miss."
        )
        chat.assistant("Renewed for 90 days.")


def _release(home: Demo, version: str) -> None:
    with home.chat(f"Release {version}") as chat:
        chat.invoke_skill(DEPLOY, f"Release {version}.")
        chat.terminal("deploy migrate --env staging --wait && deploy --env staging", f"{version} is on staging")
        chat.assistant(f"Staging is green. Shall I deploy {version} to production?")
        chat.user("Yes.")
        chat.terminal("deploy --env prod", f"{version} is live")
        chat.assistant(f"{version} is live, and all three checks are healthy.")
