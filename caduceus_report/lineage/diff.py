"""Line diffs and word diffs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rapidfuzz.distance import Indel

from caduceus_report.model import Revision, plain

CONTEXT_LINES = 3
LONGEST_WORD_DIFF = 4000
MOST_LINE_PAIRS = 2_500_000_000  # the comparison needs one bit of memory for each pair
_WORDS = re.compile(r"[A-Za-z0-9_]+|\s+|.", re.S)


@dataclass(frozen=True, slots=True)
class Line:
    """Numbers count from 1, and are 0 on the side that lacks the line."""

    sign: Literal[" ", "-", "+"]
    text: str
    old_number: int = 0
    new_number: int = 0


@dataclass(frozen=True, slots=True)
class Block:
    """Lines that are the same on both sides, or lines that one side has in place of the other's."""

    is_same: bool
    old: range
    new: range

    def part(self, start: int, stop: int) -> "Block":
        return Block(self.is_same, self.old[start:stop], self.new[start:stop])


def split_lines(text: str | None) -> list[str]:
    return plain(text).removesuffix("\n").split("\n") if text else []


def blocks(old: list[str], new: list[str]) -> list[Block]:
    """A shortest way from one list to the other."""
    ids: dict[str, int] = {}
    old_ids, new_ids = ([ids.setdefault(item, len(ids)) for item in side] for side in (old, new))
    head = _common_head(old_ids, new_ids)
    tail = _common_head(old_ids[head:][::-1], new_ids[head:][::-1])
    old_ids, new_ids = old_ids[head : len(old) - tail], new_ids[head : len(new) - tail]
    is_affordable = len(old_ids) * len(new_ids) <= MOST_LINE_PAIRS
    inner = Indel.editops(old_ids, new_ids).as_matching_blocks() if is_affordable else []
    matches = [(0, 0, head), *((m.a + head, m.b + head, m.size) for m in inner if m.size)]
    found = []
    old_at = new_at = 0
    for old_from, new_from, size in [*matches, (len(old) - tail, len(new) - tail, tail)]:
        if old_from > old_at or new_from > new_at:
            found.append(Block(False, range(old_at, old_from), range(new_at, new_from)))
        old_at, new_at = old_from + size, new_from + size
        if size:
            found.append(Block(True, range(old_from, old_at), range(new_from, new_at)))
    return found


def _common_head(a: list[int], b: list[int]) -> int:
    return next((index for index, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


class TextDiff:
    def __init__(self, old: str | None, new: str | None) -> None:
        self.old, self.new = split_lines(old), split_lines(new)
        self.blocks = blocks(self.old, self.new)
        self.added = sum(len(block.new) for block in self.blocks if not block.is_same)
        self.removed = sum(len(block.old) for block in self.blocks if not block.is_same)

    def lines(self, block: Block) -> list[Line]:
        if block.is_same:
            return [Line(" ", self.new[j], i + 1, j + 1) for i, j in zip(block.old, block.new, strict=True)]
        removed = [Line("-", self.old[i], old_number=i + 1) for i in block.old]
        return removed + [Line("+", self.new[j], new_number=j + 1) for j in block.new]

    def folded(self) -> Iterator[tuple[Block, bool]]:
        """Each block, with whether it is too far from any change to show."""
        for index, block in enumerate(self.blocks):
            head = CONTEXT_LINES if index else 0
            tail = CONTEXT_LINES if index < len(self.blocks) - 1 else 0
            if not block.is_same or len(block.old) <= head + tail + 1:
                yield block, False
                continue
            end = len(block.old)
            if head:
                yield block.part(0, head), False
            yield block.part(head, end - tail), True
            if tail:
                yield block.part(end - tail, end), False

    def first_change(self) -> Line | None:
        changed = (line for block in self.blocks if not block.is_same for line in self.lines(block))
        return next((line for line in changed if line.text.strip()), None)

    def unified(self) -> str:
        """The hunks of a unified diff, without the file names."""
        hunks: list[list[Block]] = [[]]
        for block, is_folded in self.folded():
            if is_folded:
                hunks.append([])
            else:
                hunks[-1].append(block)
        return "".join(self._hunk(hunk) for hunk in hunks if any(not block.is_same for block in hunk))

    def _hunk(self, hunk: list[Block]) -> str:
        old = _hunk_range(hunk[0].old.start, hunk[-1].old.stop)
        new = _hunk_range(hunk[0].new.start, hunk[-1].new.stop)
        body = "".join(f"{line.sign}{line.text}\n" for block in hunk for line in self.lines(block))
        return f"@@ -{old} +{new} @@\n{body}"


def _hunk_range(start: int, stop: int) -> str:
    """An empty range is numbered by the line before it."""
    return f"{start + 1},{stop - start}" if stop > start else f"{start},0"


def changed_words(old: str, new: str) -> tuple[list[tuple[str, bool]], list[tuple[str, bool]]] | None:
    """Each line in pieces, with whether the piece changed; None where the lines have too little in common."""
    if len(old) + len(new) > LONGEST_WORD_DIFF or Indel.normalized_similarity(old, new) < 0.5:
        return None
    a, b = _WORDS.findall(old), _WORDS.findall(new)
    parts = blocks(a, b)
    return (
        [("".join(a[part.old.start : part.old.stop]), not part.is_same) for part in parts if part.old],
        [("".join(b[part.new.start : part.new.stop]), not part.is_same) for part in parts if part.new],
    )


def base_of(revisions: list[Revision], index: int) -> int | None:
    """The nearest earlier revision whose state is known."""
    return next((i for i in reversed(range(index)) if revisions[i].state is not None or revisions[i].is_gone), None)


def step(revisions: list[Revision], index: int) -> TextDiff | None:
    """What a revision changed, where both sides are known."""
    revision = revisions[index]
    if revision.text is None and not revision.is_gone:
        return None
    if (base := base_of(revisions, index)) is None:
        return None if index else TextDiff(None, revision.text)
    return TextDiff(revisions[base].text, revision.text)
