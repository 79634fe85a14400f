"""Where a secret stands in a text, and what takes its place."""

from collections import Counter
from typing import NamedTuple


class Span(NamedTuple):
    """Offsets in UTF-8. Where spans overlap, the lowest `rank` names the mask.

    `spreads` says that the value should be looked for elsewhere. `is_secret` is false for a harmless setting that is
    masked only because .env defines its key, and for what Hermes has already masked in part.
    """

    start: int
    end: int
    label: str
    rank: int
    spreads: bool = False
    is_secret: bool = True


BY_SHAPE, BY_CONTEXT, BY_VALUE = range(3)


def mask_for(label: str) -> str:
    return f"[masked:{label}]"


def numbered_apart(masked: dict[str, str]) -> dict[str, str]:
    """Given the masked form of each name or path, a numbered one for all but the first of those that are alike."""
    seen: Counter[str] = Counter()
    numbered = {}
    for name, form in sorted(masked.items(), key=lambda pair: (pair[0] != pair[1], pair)):
        seen[form] += 1
        if seen[form] > 1:
            end = form.rfind("]") + 1 if "/" in form and "]" in form else len(form)  # a file keeps its extension
            numbered[name] = f"{form[:end]}-{seen[form]}{form[end:]}"
    return numbered


def merged(spans: list[Span]) -> list[Span]:
    result: list[Span] = []
    for span in sorted(spans):
        if result and span.start < result[-1].end:
            last = result.pop()
            best = min(last, span, key=lambda rival: rival.rank)
            is_secret = last.is_secret or span.is_secret
            span = best._replace(start=last.start, end=max(last.end, span.end), is_secret=is_secret)
        result.append(span)
    return result
