"""The texts of the demo's skills. All are invented."""

from ..home_writer import skill_text


def how_to(name: str, description: str, *steps: str) -> str:
    numbered = "".join(f"{number}. {step}\n" for number, step in enumerate(steps, 1))
    heading, subheading = name.replace("-", " ").capitalize(), "Steps" if description.isascii() else "步骤"
    return skill_text(name, f"# {heading}\n\n{description}\n\n## {subheading}\n\n{numbered}", description)


DEPLOY_CHECKLIST = skill_text(
    "deploy-checklist",
    description="Take a new version of the shop live, with a stop at staging.",
    body="""\
# Deploy checklist

Use this for every release of the shop, however small.

## Before you start

- The main branch is green.
- The changelog has an entry for this version.
- Nobody else holds the deploy lock: `deploy lock --status`.

## Staging

1. Build the image with `deploy build`.
2. Run `deploy --env staging`.
3. Place a test order and check that its receipt arrives.

| Check | Where | Healthy |
|---|---|--:|
| Error rate | `metrics errors` | under 0.5% |
| Checkout time | `metrics latency checkout` | under 800 ms |
| Queue depth | `metrics queue` | under 100 |

## Production

1. Let staging run without an alert for 30 minutes.
2. Post the list of changes in the team channel.
   Go on only when somebody has agreed.
3. Run `deploy --env prod`.

## Afterwards

- Watch the three checks for ten minutes.
- Post the version and the release notes in the team's channel.
- Release the deploy lock.

## If it goes wrong

Roll back first and investigate afterwards:

```sh
deploy rollback --env prod
```
""",
)

DRY_RUN = "Run it with `--dry-run` first, and read the plan."
RIVALS_FEED = "https://feeds.rivals.example/prices.xml"

# Path: the description, then the steps.
SHIPPED = {
    "devops/log-triage": (
        "Find what changed in a noisy log.",
        "Group the lines by message, with numbers and ids left out.",
        "Compare the counts with the same hour yesterday.",
        "Report the three groups that grew most.",
    ),
    "devops/backup-restore": (
        "Prove that last night's backup restores.",
        "Restore it into a scratch database.",
        "Compare the row counts of the five largest tables.",
    ),
    "devops/dns-changes": (
        "Change a DNS record with no downtime.",
        "Lower the TTL a day ahead.",
        "Change the record, and query two resolvers.",
    ),
    "devops/container-cleanup": (
        "Free the disk on a build host.",
        "List images that no container has used for a week.",
        "Remove them, and say how much was freed.",
    ),
    "devops/incident-notes": (
        "Keep a timeline during an incident.",
        "Write down each action with its time, in UTC.",
        "Keep what was seen apart from what is suspected.",
    ),
    "github/github-auth": (
        "Sign in to GitHub from an unattended run.",
        "Use a token that is limited to one repository.",
        "Ask for the `contents:read` scope and no other.",
        "Never print the token.",
    ),
    "github/pr-review": (
        "Review a pull request.",
        "Read the tests first.",
        "Run the change.",
        "Sort comments into must, should and could.",
    ),
    "github/issue-triage": (
        "Label new issues and close duplicates.",
        "Search closed issues for the error message.",
        "Ask for a version if none is given.",
    ),
    "github/release-notes": (
        "Write release notes from merged pull requests.",
        "List what was merged since the last tag.",
        "Put breaking changes first.",
    ),
    "software/flaky-tests": (
        "Find out why a test fails only sometimes.",
        "Run it fifty times alone, then fifty times in the suite.",
        "Look for shared state, clocks and ordering.",
    ),
    "software/db-migrations": (
        "Change a schema while the shop is open.",
        "Add the new column, and write to both.",
        "Backfill in batches of 1,000 rows.",
        "Take the migration lock.",
        DRY_RUN,
        "Apply it.",
    ),
    "software/dependency-updates": (
        "Update dependencies one at a time.",
        "Read the changelog of each major version.",
        "Commit the lock file with the change.",
    ),
    "software/profiling": (
        "Find where a slow request spends its time.",
        "Reproduce it with real data.",
        "Profile before changing anything, and again after.",
    ),
    "data/sql-reports": (
        "Answer a question from the orders database.",
        "Query the replica, never the primary.",
        "Show the query with the answer.",
    ),
    "data/csv-cleanup": (
        "Make a supplier's spreadsheet fit to import.",
        "Detect the encoding and the separator.",
        "List the rejected rows with their reasons.",
    ),
    "data/chart-making": (
        "Draw a chart that answers one question.",
        "Start the axis at zero for bars.",
        "Put the answer in the title.",
    ),
    "productivity/pdf-forms": (
        "Fill in a PDF form from a table.",
        "List the form's fields.",
        "Fill one copy a row, and flatten it.",
    ),
    "productivity/inbox-digest": (
        "Sum up the night's mail and alerts.",
        "Put whatever needs an answer today first.",
        "Keep it under ten lines.",
    ),
    "productivity/huiyi-jiyao": (
        "把会议记录整理成纪要。",
        "先写结论，再写讨论过程。",
        "每条待办写明负责的团队。",
        "不确定的内容标注“待确认”。",
    ),
    "research/paper-summary": (
        "Sum up a paper in five sentences.",
        "State the claim, the method and the size of the sample.",
        "Say what it does not show.",
    ),
    "research/price-watch": (
        "Track the prices of competing shops.",
        "Fetch each product page once a day.",
        "Report changes of more than 5%.",
    ),
    "writing/product-copy": (
        "Describe a product for the shop.",
        "Lead with what it is for.",
        "Give sizes in centimetres.",
    ),
    "writing/fanyi": ("中英互译，保持术语一致。", "先查术语表。", "数字、单位和产品名保持原样。"),
    "media/image-resize": (
        "Prepare product photos for the web.",
        "Crop to a square.",
        "Export WebP at 480 and 1200 pixels.",
    ),
    "media/subtitles": ("Make subtitles for a short video.", "Transcribe it.", "Keep lines under 42 characters."),
    "security/dependency-audit": (
        "Check dependencies against known advisories.",
        "Audit the lock file, not the manifest.",
        "Say whether the shop reaches the faulty code.",
    ),
}


def shipped_text(path: str, *more_steps: str) -> str:
    return how_to(path.rpartition("/")[2], *SHIPPED[path], *more_steps)
