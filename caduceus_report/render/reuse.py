"""Skipping work that the last build did. A memo in the output folder says what a piece of work wrote and returned.

A memo is named by the digest of all that the work was given. It holds only what pages show, and is used only if its
files are intact and each link that the work asked for still leads to the same place.
"""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import babel
import jinja2
import markdown_it
import msgspec

from caduceus_report.render.links import Links, Question, questions_asked
from caduceus_report.render.manifest import MEMOS
from caduceus_report.render.output import Output, digest_of
from caduceus_report.render.theme import BUILT_IN

T = TypeVar("T")


class _Memo(msgspec.Struct):
    files: list[tuple[str, str]]
    questions: list[Question]
    answers: str
    result: msgspec.Raw


def reused(output: Output, links: Links, inputs: object, work: Callable[[], T], result_type: Any) -> T:
    """Do `work`, or give its last result and keep its files. `inputs` must have a `repr` that says all of it."""
    if output.earlier is None:
        return work()
    path = f"{MEMOS}/{digest_of(repr(inputs).encode())[:40]}"
    stored = output.read_earlier(path) or b""
    if (memo := _opened(stored)) and _still_holds(memo, output, links):
        output.files.extend([*memo.files, (path, digest_of(stored))])
        result: T = msgspec.json.decode(memo.result, type=result_type)
        return result
    first = len(output.files)
    with questions_asked() as asked:
        result = work()
    questions = list(asked)
    memo = _Memo(output.files[first:], questions, _answers(links, questions), msgspec.Raw(msgspec.json.encode(result)))
    body = msgspec.json.encode(memo)
    output.write(path, b"%s\n%s" % (digest_of(body).encode(), body))
    return result


def _opened(stored: bytes) -> _Memo | None:
    digest, _, body = stored.partition(b"\n")
    return msgspec.json.decode(body, type=_Memo) if digest == digest_of(body).encode() else None


def _still_holds(memo: _Memo, output: Output, links: Links) -> bool:
    return _answers(links, memo.questions) == memo.answers and all(
        digest_of(output.read_earlier(path) or b"") == digest for path, digest in memo.files
    )


def _answers(links: Links, questions: list[Question]) -> str:
    return digest_of(msgspec.json.encode([links.answer(question) for question in questions]))


def makers_digest(theme: Path | None) -> str:
    """Digest the code, translations and templates, which change also between releases with one version."""
    return _own_digest() + (_digest_of_files(theme / "templates", "*") if theme else "")


@cache
def _own_digest() -> str:
    package = Path(__file__).parents[1]
    parts = [_digest_of_files(package, pattern) for pattern in ("*.py", "*.[mp]o")]
    versions = [sys.version, *(library.__version__ for library in (babel, jinja2, markdown_it, msgspec))]
    return digest_of(" ".join([*parts, _digest_of_files(BUILT_IN / "templates", "*"), *versions]).encode())


def _digest_of_files(folder: Path, pattern: str) -> str:
    files = sorted(filter(Path.is_file, folder.rglob(pattern)))
    return digest_of(repr([(str(file.relative_to(folder)), digest_of(file.read_bytes())) for file in files]).encode())
