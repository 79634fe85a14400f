"""Ways to ask about an invented home, a minute after its last event."""

import json

from caduceus_report.audit.findings import findings_of
from caduceus_report.audit.scope import scopes
from tests.support.running import environment, run, snapshot_of


def scope_of(home, **options):
    with environment(SOURCE_DATE_EPOCH=home.now + 60):
        return scopes(snapshot_of(home.root, **options))[0]


def findings(home, *rules, **options):
    return [finding for finding in findings_of(scope_of(home, **options)) if finding.rule in rules]


def command(home, *arguments, **options):
    return run(*arguments, "--home", home.root, SOURCE_DATE_EPOCH=home.now + 60, **options)


def usage(home, *arguments, **options):
    return {row["key"]: row for row in json.loads(command(home, "usage", "--json", *arguments, **options).out)}


def chat(home, tokens, cost=None, title=None, **columns):
    with home.session(title, **columns) as session:
        session.spend(tokens, 0, cost=cost)
    return session


def daily_runs(home, job, *endings):
    """An ending is an error, None for a success, or the tokens and cost of a success."""
    for ending in endings:
        home.wait(days=1)
        if isinstance(ending, tuple):
            job.run("Done.").spend(ending[0], 0, cost=ending[1])
        else:
            job.run("Done.", error=ending)
    return job
