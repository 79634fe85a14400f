"""Short ways to read a written home and to say what a chain should be."""

import json

from caduceus_report.wording.problems import cause
from examples.home_writer import skill_text
from tests.support.running import environment, snapshot_of

LEDGER = "skills/.curator_ledger.jsonl"


def deploy(*lines):
    return skill_text("deploy", "".join(f"{line}\n" for line in lines))


def profile_of(home, **options):
    with environment(SOURCE_DATE_EPOCH=int(home.now) + 86_400):
        return snapshot_of(home.root, **{"masks": False} | options).profiles[0]


def only_skill(home, **options):
    [skill] = profile_of(home, **options).skills
    return skill


def story(file):
    return [f"{revision.action} {revision.certainty}" for revision in file.revisions]


def texts(file):
    return [revision.text for revision in file.revisions]


def setbacks(file):
    return [attempt.setback for attempt in file.attempts]


def problems(profile):
    """As sentences."""
    return [cause(problem.cause) for source in profile.sources for problem in source.problems]


def patch(old, new, **fields):
    return {"action": "patch", "name": "deploy", "old_string": old, "new_string": new, **fields}


def rewrite_ledger(home, change):
    """`change` is given the list of entries, to alter in place."""
    entries = [json.loads(line) for line in home.read(LEDGER).splitlines()]
    change(entries)
    home.write(LEDGER, "".join(json.dumps(entry) + "\n" for entry in entries))
