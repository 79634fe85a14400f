"""The demo's home on its first day, before the agent has done anything. All of it is invented."""

from .skills import DEPLOY_CHECKLIST, SHIPPED, how_to, shipped_text
from .stage import LARGE, Demo

SOUL = """\
# Soul

You look after a small online shop: its code, its servers and its paperwork.
The shop is invented, and so is everything else in this home.

## Voice

- Lead with the answer.
- Say what you did not check.

## Limits

- Ask before anything that a customer would notice.
- Never spend money.
"""

BACKUP_SCRIPT = "scripts/check_backup.sh"

FIRST_MEMORIES = (
    "The shop's code is in ~/shop. `make test` takes about three minutes, and needs the local database running.",
    "Opening hours are 07:00 to 23:00. Most orders come between 19:00 and 21:00, so heavy work waits for the night.",
    "Reports read from the replica (`psql replica`). The primary is for the shop alone.",
    "Wholesale customers pay by invoice within 30 days; everyone else pays at checkout.",
    "The warehouse packs on weekdays only. Orders placed after 14:00 leave on the next working day.",
    "Backups go to a separate volume each night at 02:00 and are kept for five weeks.",
)


def set_up(home: Demo) -> None:
    home.soul(SOUL)
    home.config(model={"default": LARGE}, timezone=str(home.clock.zone), approvals={"mode": "smart"})
    home.env(MODEL_API_KEY="invented-model-key-1", HELPDESK_TOKEN="invented-helpdesk-token-2")
    home.env(HELPDESK_QUEUE="shop", PAGER_ROUTING_KEY="")
    home.memory.write(*FIRST_MEMORIES)
    _add_skills(home)
    _add_extensions(home)
    _add_jobs(home)
    research = home.profile("research")
    research.soul("# Soul\n\nYou read papers for an invented shop, and name the source of every claim.\n")
    research.config(model={"default": LARGE}, timezone=str(home.clock.zone), approvals={"mode": "manual"})
    for path in ("research/paper-summary", "research/price-watch", "data/chart-making"):
        research.skills.ship(path, shipped_text(path))


def _add_skills(home: Demo) -> None:
    smoke_test = "#!/bin/sh\nset -e\nshop order --test --env staging\n"
    home.skills.ship("devops/deploy-checklist", DEPLOY_CHECKLIST, {"scripts/smoke.sh": smoke_test})
    for path in SHIPPED:
        home.skills.ship(path, shipped_text(path))
    home.skills.usage("deploy-checklist", pinned=True)
    home.skills.install("media/qr-codes", how_to("qr-codes", "Make a QR code for a label.", "Export it as SVG."))
    home.skills.add("writing/house-style", how_to("house-style", "How the shop writes.", "No exclamation marks."))
    home.config(skills={"disabled": ["subtitles"]})


def _add_extensions(home: Demo) -> None:
    home.plugin(
        "helpdesk",
        tools=["ticket_search", "ticket_reply"],
        hooks=["post_tool_call"],
        version="2.3.0",
        description="Search and answer customers' tickets.",
        requires_env=[{"name": "HELPDESK_TOKEN", "description": "An agent's API token"}],
    )
    home.write("plugins/helpdesk/.env.template", "# optional\nHELPDESK_QUEUE=\nHELPDESK_SIGNATURE=\n")
    home.write(
        "plugins/helpdesk/README.md",
        "# Helpdesk\n\nAn invented plugin.\n\n| Tool | Does |\n|---|---|\n"
        "| `ticket_search` | finds tickets by their text |\n| `ticket_reply` | saves a reply as a **draft** |\n",
    )
    home.plugin("usage-meter", hooks=["post_llm_call", "on_session_end"], description="Count tokens by project.")
    home.plugin(
        "voice-notes",
        tools=["transcribe_note"],
        enabled=False,
        description="Turn voice messages into text.",
        requires_env=["SPEECH_API_KEY"],
    )
    home.mcp_server("warehouse", url="https://warehouse.example/mcp")
    home.gateway_hook("startup-notice", ["gateway:startup"], "Tell the team's channel when the gateway restarts.")
    home.shell_hook("pre_tool_call", "~/bin/refuse-force-push", matcher="terminal")


def _add_jobs(home: Demo) -> None:
    home.write(BACKUP_SCRIPT, "#!/bin/sh\nset -e\ndf -h /mnt/backups\nbackup restore --latest --into scratch\n")
    home.jobs = {
        "digest": home.job("Overnight summary", "Sum up the night.", "0 7 * * *", ["inbox-digest"]),
        "backup": home.job("Backup check", schedule="30 2 * * *", script="check_backup.sh", no_agent=True),
        "invoices": home.job("Wholesale invoices", "Send the wholesale invoices.", "every 7d", ["pdf-forms"]),
        "sale": home.job("Sale countdown", "Update the banner.", "0 0 * * *", enabled=False, state="paused"),
    }
