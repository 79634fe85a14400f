"""Putting back into an archived text those masked lines that the file on the disk still has."""

import re
from collections import defaultdict

from caduceus_report.lineage.altered_text import OUR_MASK, unmasked_lines

_ONLY_A_MASK = re.compile(r"\s*\[masked:[^\]\s]+\]\s*")
_KEY_BLOCK = re.compile(r"[ \t]*-----BEGIN [^\n]*-----.*-----END [^\n]*-----\s*", re.DOTALL)


def with_lines_from(masked: str, on_disk: str, never_secret: set[str]) -> str:
    """A line stays masked if the disk has none like it, or has several and it cannot be told which.

    `never_secret` are lines that a snapshot kept in clear: what stands in them has replaced the secret.
    """
    fitting: dict[str, list[str]] = defaultdict(list)
    for pattern, line, values in unmasked_lines(masked, on_disk):
        if line not in never_secret and not any(value.startswith(("$", "<", OUR_MASK)) for _, value in values):
            fitting[pattern].append(line)
    lines = masked.splitlines(keepends=True)
    bare = [line.rstrip("\r\n") for line in lines]
    for index, pattern in enumerate(bare):
        found = fitting.get(pattern, [])
        if len(set(found)) == 1 or (found and len(found) == bare.count(pattern)):
            lines[index] = lines[index].replace(pattern, found[min(bare[:index].count(pattern), len(found) - 1)])
        elif _ONLY_A_MASK.fullmatch(pattern) and (secret := _between(lines[:index], lines[index + 1 :], on_disk)):
            lines[index] = lines[index] if secret.strip() in never_secret else secret
    return "".join(lines)


def _between(before: list[str], after: list[str], on_disk: str) -> str:
    """A line that is only a mask is known by the two lines on either side, and is one word or a private key."""
    head, tail = re.escape("".join(before[-2:])) or r"\A", re.escape("".join(after[:2])) or r"\Z"
    found = re.findall(f"{head}(.+?){tail}", on_disk, re.DOTALL) if before or after else []
    is_secret = len(found) == 1 and (len(found[0].split()) == 1 or _KEY_BLOCK.fullmatch(found[0]))
    return found[0] if is_secret and OUR_MASK not in found[0] else ""
