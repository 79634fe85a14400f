"""A system prompt in parts: it opens with the soul and ends with the memory of its day."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from caduceus_report.model import Personal, PromptPart

_AFTER_SOUL = re.compile(r"\n\n(?=You run on Hermes Agent|If the user asks about configuring)")
_RULE = "═" * 46
_MEMORY_HEADER = re.compile(
    rf"{_RULE}\n(MEMORY \(your personal notes\)|USER PROFILE \(who the user is\)) "
    rf"\[\d+% — ([\d,]{{1,9}})/[\d,]+ chars\]\n{_RULE}\n"
)


class _Block(NamedTuple):
    target: str
    start: int
    end: int


def split_prompt(prompt: str) -> list[PromptPart]:
    parts = []
    position = 0
    if soul_end := _AFTER_SOUL.search(prompt):
        position = soul_end.start()
        parts.append(PromptPart(prompt[:position], Personal.SOUL))
    for _, start, end in _memory_blocks(prompt):
        if start >= position:
            parts += [PromptPart(prompt[position:start]), PromptPart(prompt[start:end], Personal.MEMORY)]
            position = end
    return [*parts, PromptPart(prompt[position:])]


def soul_in(prompt: str) -> str | None:
    soul = prompt[: end.start()] if (end := _AFTER_SOUL.search(prompt)) else None
    return None if not soul or "[BLOCKED: SOUL.md" in soul or "[...truncated SOUL.md" in soul else soul


def memories_in(prompt: str) -> dict[str, str]:
    """Find the memories in a prompt, by target. A block has no end mark: its header gives its length."""
    blocks = {target: prompt[start:end] for target, start, end in _memory_blocks(prompt)}
    return {target: text for target, text in blocks.items() if "[BLOCKED: " not in text}


def _memory_blocks(prompt: str) -> Iterator[_Block]:
    for header in _MEMORY_HEADER.finditer(prompt):
        length = int(header[2].replace(",", "") or 0)
        yield _Block("memory" if header[1].startswith("MEMORY") else "user", header.end(), header.end() + length)
