"""When two texts are the same text, although Hermes or our masking altered one of them."""

import re
from collections.abc import Iterator

from caduceus_report.model import plain

# What stands in for a secret: Hermes's own marks, and ours in an earlier snapshot.
_MASKS = re.compile(r"(\[masked:[^\]\s]+\]|\[REDACTED PRIVATE KEY\]|«redacted[^»]*»|\*\*\*|\.\.\.(?<=\w\.\.\.)(?=\w))")
# What only looks like a mask: emphasis, a rule, and dots after a word shorter than the head that Hermes keeps.
_LOOKALIKES = re.compile(r"\*\*\*\w[^*\n]{0,500}(?<![\s=:])\*\*\*|(?<=\n\n)\*{3,}(?=\n\n)|(?<!\S)\S{1,5}\.\.\.")
# What Hermes expands when it shows a skill to the model.
_VARIABLES = re.compile(r"(\$\{HERMES_(?:SKILL_DIR|SESSION_ID)\}|!`[^`\n]+`)")
OUR_MASK = "[masked:"
_OUR_MASKS = re.compile(r"(\[masked:[^\]\s]+\]|…\Z)")
# A section that an old desktop app added to the soul, and that Hermes leaves out of the prompt.
_LEGACY_HEADING = "## Messaging other agents"
_LEGACY_SECTION = re.compile(rf"(?<!\n)\n*+{_LEGACY_HEADING}[ \t]*\n.*?(?=\n## |\Z)", re.S)


def looks_masked(text: str) -> bool:
    return _MASKS.search(text) is not None and _MASKS.search(_LOOKALIKES.sub("", text)) is not None


def could_be(altered: str, true: str) -> bool:
    """Whether `altered` may be `true` after trimming, and after expanding variables or masking secrets."""
    altered, true = plain(altered).strip(), plain(true).strip()
    if _LEGACY_HEADING in true and _LEGACY_HEADING not in altered:
        true = _LEGACY_SECTION.sub("\n", true).strip()
    return altered == true or _fill(altered, _MASKS, true) is not None or _fill(true, _VARIABLES, altered) is not None


def masked_values(masked: str, text: str) -> list[tuple[str, str]]:
    """Pairs of a mask's label and what stands in its place, if `masked` is `text` with masks, and perhaps cut short."""
    filled = _fill(masked, _OUR_MASKS, text) if OUR_MASK in masked else None
    return [(mask[len(OUR_MASK) : -1], value) for mask, value in filled or [] if mask != "…"]


def unmasked_lines(masked: str, text: str) -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    """Each line of `masked` that `text` still has, with that line of `text` and its `masked_values`."""
    lines = text.splitlines() if OUR_MASK in masked else []
    for pattern in dict.fromkeys(masked.splitlines()):
        if OUR_MASK in pattern and len(_OUR_MASKS.sub("", pattern).strip()) > 3:
            head, tail = pattern.partition(OUR_MASK)[0], _OUR_MASKS.split(pattern)[-1]
            alike = (line for line in lines if line.startswith(head) and line.endswith(tail))
            yield from ((pattern, line, values) for line in alike if (values := masked_values(pattern, line)))


def unmasked_values(masked: str, text: str) -> Iterator[tuple[str, str]]:
    """The `masked_values` of those lines of `masked` that `text` still has."""
    return (pair for *_, values in unmasked_lines(masked, text) for pair in values)


def _fill(pattern: str, holes: re.Pattern[str], text: str) -> list[tuple[str, str]] | None:
    """Each hole in `pattern` with the piece of `text` that fills it, or None if `text` does not fit."""
    head, *rest = holes.split(pattern)
    if not rest or not text.startswith(head) or not text.endswith(rest[-1]):
        return None
    position, filled = len(head), []
    for index in range(0, len(rest), 2):
        hole, literal = rest[index], rest[index + 1]
        end = len(text) - len(literal) if index + 2 == len(rest) else text.find(literal, position + 1)
        if end < position or text.count("\n", position, end) > _lines_hidden(hole):
            return None
        filled.append((hole, text[position:end]))
        position = end + len(literal)
    return filled


def _lines_hidden(hole: str) -> float:
    if hole.startswith(("!", "[REDACTED", "…")):
        return float("inf")
    return 1 if hole == "***" else 0  # in 0.16 this mask can swallow the next line
