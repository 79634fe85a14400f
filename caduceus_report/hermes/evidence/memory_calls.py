"""What `memory` calls and stored system prompts say about memory and the soul."""

from collections.abc import Iterator

from caduceus_report.hermes.edits.memory_edits import MemoryEdit, MemoryStep
from caduceus_report.hermes.evidence.notes import MEMORY_PATHS, SOUL_PATH, Note, TextPool, in_home
from caduceus_report.hermes.evidence.turns import Call
from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.sessions.prompts import memories_in, soul_in
from caduceus_report.hermes.sessions.reader import Conversation
from caduceus_report.hermes.stock_souls import stock_name
from caduceus_report.lineage.evidence import Change, Fidelity, Witness
from caduceus_report.model import ENTRY_SEPARATOR, Action, Place, Proof, Relation, Tool

# The prompt is built when Hermes starts, which can be long before the session's first message.
_LONGEST_IDLE_START = 12 * 3600.0
# Where a result names the entry that an action met: for a single call, and by number for a batch.
_ENTRY_KEYS = {
    "patch": ("patched_entry_before", "patched_entries"),
    "remove": ("removed_entry", "removed_entries"),
    "replace": ("replaced_entry", "replaced_entries"),
}
_PATCHED_ENTRY_KEYS = ("patched_entry_after", "patched_entries_after")
_MAY_SKIP_THE_SOUL = ("tool", "unknown", "curator", "")


def steps_of(arguments: Record, result: Record) -> tuple[MemoryStep, ...]:
    """The operations of a call or a staged write, on whole entries where the result or the write names them."""
    steps = []
    for number, operation in enumerate(arguments.records("operations") or [arguments], 1):
        action, old = operation.text("action"), operation.text("old_text")
        new = operation.text("content") or operation.text("new_text")
        if action == "add":
            steps.append(MemoryStep("", new.strip()))
        elif action in _ENTRY_KEYS:
            entry = _named(result, number, *_ENTRY_KEYS[action]) or operation.text("matched_entry")
            if entry and (patched := _named(result, number, *_PATCHED_ENTRY_KEYS)):
                old, new = entry, patched  # these hold even where compaction has cut the arguments
            steps.append(_step(action, old, new, entry))
    return tuple(steps)


def _named(result: Record, number: int, single: str, batch: str) -> str:
    return result.text(single) or result.record(batch).text(str(number))


def _step(action: str, old: str, new: str, entry: str) -> MemoryStep:
    if action != "patch":
        return MemoryStep(entry or old.strip(), new.strip() if action == "replace" else "", is_whole=bool(entry))
    return MemoryStep(entry, entry.replace(old, new, 1), is_whole=True) if entry else MemoryStep(old, new, is_span=True)


def remembered(call: Call, pool: TextPool) -> Iterator[Note]:
    result = call.result
    steps = steps_of(call.arguments, result)
    if not (path := MEMORY_PATHS.get(call.arguments.text("target") or "memory")):
        return
    listed = next((key for key in ("entries", "current_entries") if isinstance(result.value(key), list)), None)
    text = pool(ENTRY_SEPARATOR.join(result.strings(listed))) if listed else None
    if steps and not result.text("message").startswith("Entry already exists"):
        fact = call.judged(call.change(Action.PATCHED, MemoryEdit(steps, _size(result)), Tool.MEMORY))
        yield Note(in_home(path), fact)
        if isinstance(fact, Change) and not fact.doubt and text is not None:
            fact.after = call.witness(text, Proof.MEMORY_RESULT, Fidelity.TEXT)  # Hermes has just written it
            return
    if text:
        yield Note(in_home(path), call.witness(text, Proof.MEMORY_RESULT, Fidelity.ALTERED))


def _size(result: Record) -> int | None:
    """Read the file's size from a usage such as `12% — 270/2,200 chars`."""
    figure = result.text("usage").partition("/")[0].rpartition(" ")[2].replace(",", "")
    return Record({"size": figure}).count("size")


def in_prompt(conversation: Conversation, pool: TextPool) -> Iterator[Note]:
    session, prompt, built_at = conversation.session, conversation.prompt, conversation.prompt_at
    if not prompt or built_at is None or session.relation is Relation.SUBAGENT:
        return
    texts = {MEMORY_PATHS[target]: text for target, text in memories_in(prompt).items()}
    # With no soul loaded, Hermes uses an identity that has the very words of the stock soul.
    if (soul := soul_in(prompt)) and not (session.source in _MAY_SKIP_THE_SOUL and stock_name(soul)):
        texts[SOUL_PATH] = soul
    for path, text in texts.items():
        witness = Witness(built_at, pool(text), Proof.PROMPT, Fidelity.ALTERED, place=Place(session.id))
        witness.earliest = (session.started_at or built_at) - _LONGEST_IDLE_START
        witness.latest = session.last_active_at
        yield Note(in_home(path), witness)
