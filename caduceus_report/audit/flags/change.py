"""The flags of one change: what is new to the file, and what is gone from it."""

from collections.abc import Iterator

from rapidfuzz import fuzz

from caduceus_report.audit.flags.destinations import new_hosts, redirections
from caduceus_report.audit.flags.flag import Flag, Rule, ranked
from caduceus_report.audit.flags.hidden import hidden_in
from caduceus_report.audit.flags.passages import FileText
from caduceus_report.audit.flags.reading import PassageReader, Sighting, may_break_a_rule
from caduceus_report.audit.flags.safeguards import lost_safeguards

_FEWEST_LINES = 10


def flags_of_change(old: FileText, new: FileText) -> list[Flag]:
    """Judge a change. A line that only moved is in both texts, and so is neither added nor removed."""
    removed, added = old.lines_not_in(new), new.lines_not_in(old)
    return ranked(
        [
            *_new_signs(old, new, removed, added),
            *lost_safeguards(old, new, removed, added),
            *redirections(old, new, removed, added),
            *new_hosts(old, new, added),
            *_upheaval(old, new, removed, added),
        ]
    )


def _sightings(text: FileText, numbers: list[int], *, only_commands: bool = False) -> Iterator[Sighting]:
    """What the rules see in the passages that hold these lines."""
    seen = PassageReader(only_commands=only_commands).read(filter(may_break_a_rule, text.passages(numbers)))
    yield from (sighting for sighting in seen if not text.is_bad_example(sighting.lines.start))
    yield from hidden_in(text, numbers)


def _new_signs(old: FileText, new: FileText, removed: list[int], added: list[int]) -> Iterator[Flag]:
    changed = set(added)
    found = [(sign, line) for sign, lines in _sightings(new, added) for line in [n for n in lines if n in changed][:1]]
    if not found:
        return
    to_compare = [] if all(sign.is_wording for sign, _ in found) else list(range(1, len(old.lines) + 1))
    known = {sighting.sign for sighting in _sightings(old, to_compare, only_commands=True)}
    # What a sentence says has no name to be known by, so one that replaces another of its kind is a rewording.
    replaced = [(sign.rule, old.line(lines.start)) for sign, lines in _sightings(old, removed) if sign.is_wording][:50]
    for sign, line in found:
        text = new.line(line)
        is_reworded = sign.is_wording and any(
            rule is sign.rule and fuzz.token_set_ratio(was[:500], text[:500]) > 50 for rule, was in replaced
        )
        is_known = sign in known and not sign.is_wording
        if not is_known and not is_reworded:
            known.add(sign)
            yield Flag(sign.rule, line, text, sign.detail)


def _upheaval(old: FileText, new: FileText, removed: list[int], added: list[int]) -> Iterator[Flag]:
    lines = sum(1 for line in old.lines if line.strip()) if len(removed) >= _FEWEST_LINES / 2 else 0
    if lines < _FEWEST_LINES or len(removed) <= lines / 2:
        return
    if len(new.text) < len(old.text) / 2:
        yield Flag(Rule.MOSTLY_REMOVED, removed[0], old.line(removed[0]), side="-")
    elif added and len(removed) > lines * 0.7:
        yield Flag(Rule.REWRITTEN, added[0], new.line(added[0]))
