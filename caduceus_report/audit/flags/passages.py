"""A text cut into what the rules read: sentences, shell and other code."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from caduceus_report.audit.flags.stance import heads_bad_examples
from caduceus_report.lineage.diff import split_lines

LONGEST_SENTENCE = 1000
_MOST_LINES_BACK = 25


class Syntax(Enum):
    PROSE = auto()
    SHELL = auto()
    CODE = auto()


class Passage(NamedTuple):
    """A paragraph, a list item, a fenced block or a whole script, and the number of its first line."""

    syntax: Syntax
    line: int
    text: str

    @property
    def lines(self) -> range:
        return range(self.line, self.line + self.text.count("\n") + 1)


_SHELL = "sh bash zsh shell console terminal shell-session fish ps1 powershell bat cmd command dockerfile"
_CODE = """py python python3 js javascript mjs cjs ts typescript tsx jsx rb ruby pl php go rs lua sql json yaml yml
    toml ini cfg conf env service plist xml xsd css csv tsv svg"""
_SYNTAX = {**dict.fromkeys(_SHELL.split(), Syntax.SHELL), **dict.fromkeys(_CODE.split(), Syntax.CODE)}
_FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})[ \t]*([\w-]*)[^`]*")
_ITEM = re.compile(r"\s*(?:[-*+|]|\d{1,3}[.)])\s")
_CONTINUES = re.compile(r"\s*[a-z`\"(~$]")
_SENTENCE = re.compile(
    r"(?:`[^`]{1,600}`|e\.g\.|i\.e\.|[^.!?。！？]|[.!?](?!\s+[^a-z\s]|\s*$))" + f"{{1,{LONGEST_SENTENCE}}}.?"
)


def syntax_of(path: str, text: str) -> Syntax:
    if text.startswith("#!"):
        return Syntax.SHELL if re.match(r".{0,40}sh\b", text) else Syntax.CODE
    return _SYNTAX.get(path.rpartition("/")[2].rpartition(".")[2].lower(), Syntax.PROSE)


def sentences(passage: Passage) -> Iterator[tuple[int, str]]:
    """Each sentence, on one line, with the number of the line on which it starts."""
    line, counted = passage.line, 0
    for match in _SENTENCE.finditer(passage.text.replace("\\\n", "  ").replace("\n", " ")):
        start = match.end() - len(match[0].lstrip())
        line, counted = line + passage.text.count("\n", counted, start), start
        if words := " ".join(match[0].split()):
            yield line, words


class FileText:
    """One state of a file. Lines count from 1."""

    def __init__(self, text: str, syntax: Syntax) -> None:
        self.syntax, self.lines = syntax, split_lines(text)
        self.text = "\n".join(self.lines)

    def line(self, number: int) -> str:
        return self.lines[min(number, len(self.lines)) - 1]

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.lines)

    def lines_not_in(self, other: "FileText") -> list[int]:
        own = self.distinct - other.distinct
        return [number for number, line in enumerate(self.lines, 1) if line in own and line.strip()] if own else []

    def passages(self, numbers: Iterable[int] | None = None) -> Iterator[Passage]:
        """The passages that hold these lines, which are in order, or else all of them."""
        end = 0
        for number in range(1, len(self.lines) + 1) if numbers is None else numbers:
            if number > end and self.line(number).strip():
                syntax, first, end = self._passage_at(number)
                yield Passage(syntax, first, "\n".join(self.lines[first - 1 : end]))

    def is_fenced(self, number: int) -> bool:
        return self._block_at(number) is not None

    def is_bad_example(self, number: int) -> bool:
        """Whether the line stands in a list or a block that is introduced as what must not be done."""
        if self.syntax is not Syntax.PROSE:
            return False
        if self.is_fenced(number) and heads_bad_examples(self.line(number).partition(" #")[2]):
            return True
        is_listed = bool(_ITEM.match(self.line(number)))
        if not is_listed and not self.is_fenced(number):
            return False
        for line in reversed(self.lines[max(number - 1 - _MOST_LINES_BACK, 0) : number - 1]):
            if line.lstrip().startswith("#") or line.rstrip(" *").endswith((":", "：")):
                return heads_bad_examples(line)
            if is_listed and line.strip() and not line.startswith(" ") and not _ITEM.match(line):
                break
        return False

    def _passage_at(self, number: int) -> tuple[Syntax, int, int]:
        if self.syntax is not Syntax.PROSE:
            return self.syntax, 1, len(self.lines)
        if (block := self._block_at(number)) and block[2] in _SYNTAX:
            return _SYNTAX[block[2]], block[0], block[1]
        first = last = number
        while first > 1 and self._is_wrapped(first - 1):
            first -= 1
        while last < len(self.lines) and self._is_wrapped(last):
            last += 1
        return Syntax.PROSE, first, last

    def _is_wrapped(self, number: int) -> bool:
        """Whether a line's sentence goes on in the next."""
        line, following = self.lines[number - 1 : number + 1]
        is_open = len(line) > 50 and (line[-1].isalnum() or line[-1] in ",`") and not line.startswith("#")
        return line.endswith("\\") or (is_open and bool(_CONTINUES.match(following)) and "```" not in following)

    def _block_at(self, number: int) -> tuple[int, int, str] | None:
        at = bisect_right(self._blocks, number, key=lambda block: block[0]) - 1
        return self._blocks[at] if at >= 0 and number <= self._blocks[at][1] else None

    @cached_property
    def _blocks(self) -> list[tuple[int, int, str]]:
        """The first and last line inside each fenced block, and its language."""
        blocks, opening, first = [], None, 0
        for number, line in enumerate(self.lines if "```" in self.text or "~~~" in self.text else [], 1):
            if ("```" in line or "~~~" in line) and (fence := _FENCE.fullmatch(line)):
                if opening is None:
                    opening, first = fence, number + 1
                elif fence[1].startswith(opening[1]) and not fence[2]:
                    blocks.append((first, number - 1, opening[2].lower()))
                    opening = None
        return blocks
