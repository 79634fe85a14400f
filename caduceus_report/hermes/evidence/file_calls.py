"""What the file tools and the terminal say about the files that have a history."""

import posixpath
import re
from collections.abc import Iterator

from caduceus_report.hermes.edits.file_edits import Diff, Patch, recorded_write
from caduceus_report.hermes.evidence.notes import SOUL_PATH, Note, TextPool
from caduceus_report.hermes.evidence.patch_mode import patched_files
from caduceus_report.hermes.evidence.skill_calls import likely_releases
from caduceus_report.hermes.evidence.turns import Call
from caduceus_report.lineage.altered_text import looks_masked
from caduceus_report.lineage.evidence import Clue, Fidelity, finite
from caduceus_report.model import Action, Hint, HintKind, Outcome, Proof, Tool, Use, UseKind

_SIGNS = (
    "skill",
    "SKILL.md",
    "SOUL.md",
    "MEMORY.md",
    "USER.md",
    "scripts",
    "plugins",
    "hooks",
    "config.yaml",
    "jobs.json",
)
_NUMBERED_LINE = re.compile(r" *(\d{1,9})\|(.*)", re.S)
_WORD = re.compile(r"""[^\s'"`;|&<>(),=]+""")
_WRITES = re.compile(
    r"""\b(?:sed|perl)\b[^|;&\n]{0,200}? -\w*i|\b(?:tee|mv|cp|rm|rsync|truncate|patch|dd|install)\s"""
    r"""|\bgit (?:checkout|restore)"""
    r"""|>\s*["']?[^\s&]{0,200}(?:skills|SKILL|SOUL|memories|scripts|plugins|hooks|config|jobs)|\bwrite(?:_text|_file|_bytes)?\(|\bshutil\."""
)
_MOST_PATHS_IN_A_COMMAND = 50


def may_concern_us(call: Call) -> bool:
    """A cheap test that spares parsing nearly every call."""
    return any(sign in call.call.arguments or sign in call.conversation.session.cwd for sign in _SIGNS)


def written(call: Call, _: TextPool) -> Iterator[Note]:
    if isinstance(content := call.arguments.value("content"), str):
        change = call.change(Action.REWRITTEN, recorded_write(content, likely_releases(call)), Tool.WRITE_FILE)
        change.may_be_absent = not _path(call).endswith(SOUL_PATH)  # Hermes always seeds the soul
        yield Note(_path(call), call.judged(change))


def patched(call: Call, _: TextPool) -> Iterator[Note]:
    arguments = call.arguments
    if arguments.text("mode") == "patch":
        yield from (Note(_absolute(call, path), fact) for path, fact in patched_files(call))
    elif not call.result.flag("no_change"):
        old, new = arguments.text("old_string"), arguments.text("new_string")
        patch = Patch(old, new, arguments.flag("replace_all"), releases=likely_releases(call))
        diff = Diff.parse(call.result.text("diff"), patch)
        yield Note(_path(call), call.judged(call.change(Action.PATCHED, diff if diff.hunks else patch, Tool.PATCH)))


def read(call: Call, pool: TextPool) -> Iterator[Note]:
    if not call.succeeded:
        return
    result = call.result
    path = _path(call)
    yield Note(path, Use(UseKind.CONSULTED, call.place, finite(call.at)))
    lines = [_NUMBERED_LINE.fullmatch(line) for line in result.text("content").split("\n")]
    if result.flag("truncated") or not all(line and int(line[1]) == number for number, line in enumerate(lines, 1)):
        return
    text = "\n".join(line[2] for line in lines if line)
    whole = next((form for form in (text, text + "\n") if len(form.encode()) == result.count("file_size")), None)
    if whole is not None:
        fidelity = Fidelity.ALTERED if looks_masked(whole) else Fidelity.TEXT
        yield Note(path, call.witness(pool(whole), Proof.READ_FILE, fidelity))


def ran(call: Call, _: TextPool) -> Iterator[Note]:
    """A command proves nothing, but one that names a file is worth showing beside an unexplained change to it."""
    command = call.arguments.text("command") or call.arguments.text("code")
    if call.call.outcome in (Outcome.SKIPPED, Outcome.DENIED, Outcome.WAITING):
        return
    words = dict.fromkeys(word for word in _WORD.findall(command) if any(sign in word for sign in _SIGNS))
    writes = _WRITES.search(command) is not None
    kind = HintKind.COMMAND_NAMES_FILE if call.call.name == "terminal" else HintKind.SCRIPT_NAMES_FILE
    for word in list(words)[:_MOST_PATHS_IN_A_COMMAND]:
        hint = Hint(kind, command, finite(call.at), call.place)
        yield Note(_absolute(call, word), Clue(call.at, hint, writes and call.succeeded))
        if not writes:
            yield Note(_absolute(call, word), Use(UseKind.CONSULTED, call.place, finite(call.at)))


def _path(call: Call) -> str:
    """The result knows the file better than the arguments do."""
    named = call.result.strings("files_modified") or [call.arguments.text("path")]
    return call.result.text("resolved_path") or _absolute(call, named[0])


def _absolute(call: Call, path: str) -> str:
    is_anchored = re.match(r"[/\\~$%]|[A-Za-z]:", path)
    return (
        path if is_anchored else posixpath.join(call.arguments.text("workdir") or call.conversation.session.cwd, path)
    )
