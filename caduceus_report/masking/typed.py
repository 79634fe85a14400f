"""Secrets that the agent typed into a web page. The call names the field by a number, which the page explains."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from caduceus_report.masking import judgement
from caduceus_report.masking.judgement import Secrecy

_FIELD = re.compile(r"""textbox \\*"([^"\\]{1,80})\\*"[^\\\n]{0,80}?\bref=(\w+)""")
_CHINESE_LABELS = {"密码": "password", "密碼": "password", "口令": "password", "密钥": "secret", "令牌": "secret"}


class BrowserStep(NamedTuple):
    """A call's `result`, and the `text` that it typed into the field `ref`, if any."""

    result: str
    ref: str = ""
    text: str = ""


def typed_secrets(steps: Iterable[BrowserStep]) -> Iterator[tuple[str, str]]:
    """Pairs of a name and the value that went into a field of that name."""
    labels: dict[str, str] = {}
    for step in steps:
        if name := _secret_name(labels.get(step.ref.removeprefix("@"), "")):
            yield name, step.text
        labels |= {ref: label for label, ref in _FIELD.findall(step.result)}


def _secret_name(label: str) -> str | None:
    if name := next((name for word, name in _CHINESE_LABELS.items() if word in label), None):
        return name
    if re.search(r"\bpass(?:word|phrase|code)\b", label, re.IGNORECASE):
        return "password"
    return "secret" if judgement.secrecy(label) > Secrecy.WEAK else None
