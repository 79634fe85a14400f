"""Putting back into an archived text those masked lines that the file on the disk still has."""

import re
from collections import defaultdict

from caduceus_report.lineage.altered_text import OUR_MASK, unmasked_lines

_LINES_OF_ONLY_A_MASK = re.compile(r"(?:^[ \t]*\[masked:[^\]\s]+\][ \t]*\r?(?:\n|\Z))+", re.MULTILINE)
_KEY_BORDER = re.compile(r"\s*-----(?:BEGIN|END) .*-----\s*")
_NO_SECRET = ("$", "<", OUR_MASK)


def with_lines_from(masked: str, on_disk: str, never_secret: set[str]) -> str:
    """Fill a text's masked lines in from the disk.

    A line stays masked if the disk has none like it, or has several and it cannot be told which. `never_secret` are
    lines that a snapshot kept in clear: what stands in them has replaced the secret.
    """
    text = _with_known_lines(masked, on_disk, never_secret)
    return _LINES_OF_ONLY_A_MASK.sub(lambda run: _in_place_of(run, on_disk, never_secret) or run[0], text)


def _with_known_lines(masked: str, on_disk: str, never_secret: set[str]) -> str:
    """Fill the lines that are known by the words around their masks."""
    fitting: dict[str, list[str]] = defaultdict(list)
    for pattern, line, values in unmasked_lines(masked, on_disk):
        if line not in never_secret and not any(value.startswith(_NO_SECRET) for _, value in values):
            fitting[pattern].append(line)
    lines = masked.splitlines(keepends=True)
    bare = [line.rstrip("\r\n") for line in lines]
    for index, pattern in enumerate(bare):
        found = fitting.get(pattern, [])
        if len(set(found)) == 1 or (found and len(found) == bare.count(pattern)):
            lines[index] = lines[index].replace(pattern, found[min(bare[:index].count(pattern), len(found) - 1)])
    return "".join(lines)


def _in_place_of(run: re.Match[str], on_disk: str, never_secret: set[str]) -> str:
    """Lines that are only masks, as of a private key, are known by the line on either side. Each is one word."""
    before, after = run.string[: run.start()].rstrip(), run.string[run.end() :].lstrip()
    head = re.escape(run.string[before.rfind("\n") + 1 : run.start()]) or r"\A"
    tail = re.escape(run.string[run.end() : len(run.string) - len(after)] + after.partition("\n")[0]) or r"\Z"
    found: list[str] = re.findall(rf"{head}((?:.+(?:\n|\Z)){{{len(run[0].splitlines())}}}){tail}", on_disk)
    lines = found[0].splitlines() if len(found) == 1 and (before or after) else []
    are_words = all(len(line.split()) == 1 or _KEY_BORDER.fullmatch(line) for line in lines)
    are_secret = not any(line in never_secret or line.lstrip().startswith(_NO_SECRET) for line in lines)
    return found[0] if lines and are_words and are_secret else ""
