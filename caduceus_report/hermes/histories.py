"""The history of every file of a profile, from the notes on its transcripts and from its other records."""

from collections.abc import Iterable

from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.notes import Note
from caduceus_report.hermes.evidence.paths import HomePaths
from caduceus_report.hermes.evidence.pending import read_pending
from caduceus_report.hermes.evidence.review_log import read_review_calls
from caduceus_report.hermes.evidence.turns import pending_key
from caduceus_report.hermes.setup.code import read_code
from caduceus_report.hermes.setup.jobs import read_job_definitions
from caduceus_report.hermes.setup.settings import read_settings
from caduceus_report.hermes.skills.reader import read_skills
from caduceus_report.hermes.soul_and_memory import read_memories, read_soul
from caduceus_report.lineage.evidence import Change
from caduceus_report.model import Attempt, Profile, Setback, SourceKind


def read_histories(context: Context, profile: Profile, notes: list[Note]) -> None:
    """Add them to a profile whose sessions, jobs and plugins have been read."""
    profile.pending = read_pending(
        context.home, context.guard, context.sources.open(SourceKind.STAGED_WRITES, "pending/")
    )
    notes = list(_with_waiting(notes, {pending_key(write.id) for write in profile.pending}))
    recorded = sorted(note.at for note in notes if isinstance(note.fact, Change | Attempt))
    log = context.sources.open(SourceKind.AGENT_LOG, "logs/agent.log")
    review_calls = read_review_calls(context.home, context.guard, context.clock, recorded, log)
    paths = HomePaths(context.home, context.name)
    profile.skills = read_skills(context, paths, notes, review_calls)  # it learns the home's former paths
    facts = paths.facts_by_file(notes)
    profile.soul = read_soul(context, facts, review_calls)
    profile.memories = read_memories(context, facts, review_calls)
    profile.setup = [
        *read_settings(context, profile.sessions, facts),
        *read_job_definitions(context, facts),
        *read_code(context, profile, paths, facts, review_calls),
    ]
    profile.known_as = paths.former_places


def _with_waiting(notes: list[Note], waiting: set[str]) -> Iterable[Note]:
    """A staged call whose file is still in `pending/` has certainly not been applied."""
    for address, fact in notes:
        if isinstance(fact, Change) and fact.doubt and waiting.intersection(fact.keys):
            fact = fact.as_attempt(Setback.WAITING)
        yield Note(address, fact)
