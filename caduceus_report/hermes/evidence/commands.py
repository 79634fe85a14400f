"""Hints from commands. A command proves nothing, but it is worth showing beside a change that it may explain."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from caduceus_report.hermes.evidence.notes import Note, TextPool, in_home
from caduceus_report.hermes.evidence.paths import anchored, may_name_tracked_file
from caduceus_report.hermes.evidence.turns import Call
from caduceus_report.lineage.evidence import Clue, finite
from caduceus_report.model import Approver, Hint, HintKind, Outcome, Use, UseKind
from caduceus_report.model.definition import JOBS_FOLDER, SETTINGS_PATH

_MOST_PATHS = 50
_WORD = re.compile(r"""[^\s'"`;|&<>(),=]+""")
_FILE_NAME = re.compile(r"[\w./-]+\.\w{1,5}")
_WRITES = re.compile(
    r"""\b(?:sed|perl)\b[^|;&\n]{0,200}?\ -\w*i
      | \b(?:tee|mv|cp|rm|rsync|truncate|patch|dd|install)\s
      | \bgit\ (?:-C\ \S+\ )?(?:checkout|restore|reset|pull|clone|apply)
      | >\s*["']?[^\s&]{0,200}(?:skills|SKILL|SOUL|memories|scripts|plugins|hooks|config|jobs|\.(?:sh|py)\b)
      | \bwrite(?:_text|_file|_bytes)?\(
      | \bshutil\.""",
    re.VERBOSE,
)
_NAME = r""" +(?:--?[\w-]+ +)*["']?([\w./:@-]+)"""
# Hermes's own commands: what each may change, with `{}` for the last part of the name that it is given.
_CHANGED_SETTINGS = {
    re.compile(rf"\bhermes +config +(?:set|unset){_NAME}"): "{}",
    re.compile(rf"\bhermes +mcp +(?:add|install|configure|remove|rm){_NAME}"): "mcp_servers.{}",
    re.compile(rf"\bhermes +plugins +(?:install|enable|disable|remove|rm|uninstall){_NAME}"): "plugins",
}
_CHANGED_PATHS = {
    re.compile(rf"\bhermes +cron +(?:edit|remove|rm|delete){_NAME}"): JOBS_FOLDER + "{}",
    re.compile(rf"\bhermes +plugins +(?:install|update|remove|rm|uninstall){_NAME}"): "plugins/{}",
}


def files_named(call: Call, _: TextPool) -> Iterator[Note]:
    """A hint for each file that a command names, and a use of it if the command only reads."""
    if call.call.outcome in (Outcome.SKIPPED, Outcome.DENIED, Outcome.WAITING):
        return
    command = _command(call)
    writes = _WRITES.search(command) is not None
    kind = HintKind.COMMAND_NAMES_FILE if call.call.name == "terminal" else HintKind.SCRIPT_NAMES_FILE
    for path in islice(dict.fromkeys(_paths_in(command, call.folder, writes)), _MOST_PATHS):
        yield Note(path, _clue(call, kind, command, writes and call.succeeded))
        if not writes:
            yield Note(path, Use(UseKind.CONSULTED, call.place, finite(call.at)))


def _paths_in(command: str, folder: str, writes: bool) -> Iterator[str]:
    """Follow each `cd`. In a folder that matters, a command that writes may mean any word that looks like a file."""
    for previous, word in pairwise(["", *_WORD.findall(command)]):
        if may_name_tracked_file(word) or (writes and _FILE_NAME.fullmatch(word) and may_name_tracked_file(folder)):
            yield anchored(word, folder)
        if previous == "cd":
            folder = anchored(word, folder)


def setup_changed(call: Call) -> Iterator[Note]:
    """Hints from one of Hermes's own commands, or from a command that the user approved."""
    if call.call.approved_by is Approver.USER:
        reason = call.result.text("approval").partition("(")[2].rpartition(")")[0]
        yield Note(in_home(SETTINGS_PATH), _clue(call, HintKind.COMMAND_APPROVED, reason))
    if "hermes " in call.call.arguments and call.succeeded:
        command = _command(call)
        for path in _changed_by(command, _CHANGED_PATHS):
            yield Note(in_home(path), _clue(call, HintKind.COMMAND_NAMES_FILE, command))
        if settings_changed_by(command):
            yield Note(in_home(SETTINGS_PATH), _clue(call, HintKind.COMMAND_SETS_CONFIG, command))


def settings_changed_by(command: str) -> list[str]:
    """The names of settings, or of whole sections."""
    return _changed_by(command, _CHANGED_SETTINGS)


def _changed_by(command: str, forms: dict[re.Pattern[str], str]) -> list[str]:
    named = ((form, name) for pattern, form in forms.items() for name in pattern.findall(command))
    return [form.format(name.rpartition("/")[2].removesuffix(".git")) for form, name in named]


def _command(call: Call) -> str:
    return call.arguments.text("command") or call.arguments.text("code")


def _clue(call: Call, kind: HintKind, detail: str, writes: bool = True) -> Clue:
    return Clue(call.at, Hint(kind, detail, finite(call.at), call.place), writes)
