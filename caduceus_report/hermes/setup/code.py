"""The code that Hermes runs: job scripts, and the user's plugins and hooks."""

import posixpath
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path

from caduceus_report.fs.decoding import well_formed
from caduceus_report.fs.files import children, display, is_folder, real
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.notes import Facts
from caduceus_report.hermes.evidence.review_log import FILE_TOOLS
from caduceus_report.hermes.file_evidence import ABSENT, Copy, read_copy
from caduceus_report.hermes.io.guard import is_credential_name
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.hermes.skills.folders import EXCLUDED_FOLDERS
from caduceus_report.hermes.traced_file import earlier_files, traced
from caduceus_report.lineage.evidence import Change, Clue, Witness
from caduceus_report.model import Attempt, Cause, FileKind, Presence, Profile, SetupFile, SourceKind, Topic, Why

MOST_FILES = 2000
_KINDS = {"scripts": FileKind.SCRIPT, "plugins": FileKind.PLUGIN, "hooks": FileKind.HOOK}
_CODE_SUFFIXES = frozenset(
    """
    .py .pyw .pth .sh .bash .zsh .fish .js .mjs .cjs .jsx .ts .tsx .rb .pl .php .lua .r .go .rs .swift .awk .sql
    .ps1 .psm1 .bat .cmd .vbs .applescript .scpt .command .so .pyd .dll .dylib .exe .wasm .jar
    """.split()
)
_DECLARATIONS = frozenset(
    """
    plugin.yaml plugin.yml plugin.json HOOK.yaml SKILL.md mcp.json requirements.txt pyproject.toml package.json
    """.split()
)


def read_code(context: Context, profile: Profile, facts: Facts, review_calls: list[Clue]) -> Iterator[SetupFile]:
    log = context.sources.open(SourceKind.SCRIPTS, "scripts/", Topic.SETTINGS)
    earlier = earlier_files(context, *_KINDS.values())
    is_code = partial(_is_code, run_by_jobs={posixpath.normpath(f"scripts/{job.script}") for job in profile.jobs})
    found = {path: file for top in _KINDS for path, file in _code_in(context.home, top, is_code, log)}
    committed = [path for top in _KINDS for path in context.git.paths(top, lambda name: name not in EXCLUDED_FOLDERS)]
    in_calls = [
        path for path, known in facts.items() if any(isinstance(fact, Change | Witness | Attempt) for fact in known)
    ]
    file_writes = [clue for clue in review_calls if clue.tool in FILE_TOOLS]
    owners = {f"{plugin.path}/".removeprefix(f"{display(context.home)}/"): plugin.key for plugin in profile.plugins}
    for path in sorted({*found, *earlier, *filter(is_code, committed + in_calls)}):
        copy = _read(found.get(path, context.home / path), path, context, log)
        known = [*facts.get(path, ()), *context.git.witnesses(path), *file_writes]
        if history := traced(path, copy, known, earlier, context):
            was = earlier[path].setup if path in earlier and copy is ABSENT else None
            yield SetupFile(_KINDS[path.partition("/")[0]], history, was.owner if was else _owner(path, owners))


def _is_code(path: str, run_by_jobs: Collection[str]) -> bool:
    """By its name, since these folders also hold data, logs and settings, which change all day or hold secrets."""
    top, *parts = path.split("/")
    if top not in _KINDS or not parts or "\0" in path or not EXCLUDED_FOLDERS.isdisjoint(parts):
        return False
    name = parts[-1]
    is_program = "." not in name and (top == "scripts" or "bin" in parts)
    is_known = posixpath.splitext(name)[1].lower() in _CODE_SUFFIXES or name in _DECLARATIONS
    return is_program or is_known or path in run_by_jobs


def _code_in(home: Path, top: str, is_code: Callable[[str], bool], log: SourceLog) -> Iterator[tuple[str, Path]]:
    """Each file by its path in the home, the shallow ones first."""
    folders, count = [(top, home / top)], 0
    for place, folder in folders:
        with log.item(place):
            for child in children(folder):
                path = f"{place}/{well_formed(child.name)}"
                if is_folder(child):
                    if child.name not in EXCLUDED_FOLDERS and (not child.is_symlink() or _is_followed(child, path)):
                        folders.append((path, child))
                elif is_code(path):
                    if count == MOST_FILES:
                        log.problem(f"{top}/", Cause(Why.ONLY_FIRST_FILES, count=count))
                        return
                    count += 1
                    yield path, child


def _is_followed(link: Path, path: str) -> bool:
    """A link to a folder is followed only where it can stand for a whole plugin or hook, and makes no loop."""
    return not path.startswith("scripts/") and path.count("/") <= 2 and not real(link.parent).is_relative_to(real(link))


def _read(file: Path, path: str, context: Context, log: SourceLog) -> Copy:
    if is_folder(file):
        return ABSENT
    target = real(file)
    if target.name != file.name and not target.is_relative_to(real(context.home / path.partition("/")[0])):
        return Copy(Presence.WITHHELD, problem=Cause(Why.LINKS_OUTSIDE))  # its name does not say what it is
    if is_credential_name(path):
        return Copy(Presence.WITHHELD, problem=Cause(Why.MAY_HOLD_CREDENTIALS))
    copy, _ = read_copy(file, path, context.guard, log)
    if copy is not ABSENT:
        log.found(copy.modified_at)
    return copy


def _owner(path: str, plugin_keys: dict[str, str]) -> str:
    top, *folders, _ = path.split("/")
    by_folder = "" if top == "scripts" else "".join(folders[:1])
    return next((key for folder, key in plugin_keys.items() if path.startswith(folder)), by_folder)
