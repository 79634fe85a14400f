"""The code that Hermes runs: job scripts, and the user's plugins and hooks."""

import posixpath
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from caduceus_report.fs.decoding import well_formed
from caduceus_report.fs.files import children, display, is_folder, real
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.notes import Facts
from caduceus_report.hermes.evidence.paths import HomePaths
from caduceus_report.hermes.evidence.review_log import FILE_TOOLS
from caduceus_report.hermes.file_evidence import ABSENT, FileCopy, read_copy
from caduceus_report.hermes.io.credential_files import is_credential_name
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.hermes.plugins import NO_PLUGIN
from caduceus_report.hermes.skills.folders import EXCLUDED_FOLDERS
from caduceus_report.hermes.traced_file import earlier_files, traced
from caduceus_report.lineage.evidence import Change, Clue, Witness
from caduceus_report.model import Attempt, Cause, FileKind, Presence, Profile, SetupFile, SourceKind, Topic, Why

MOST_FILES = 2000
_KINDS = {"scripts": FileKind.SCRIPT, "plugins": FileKind.PLUGIN, "hooks": FileKind.HOOK, "agent-hooks": FileKind.HOOK}
_SECTIONS_THAT_RUN = {"mcp_servers": FileKind.SCRIPT, "quick_commands": FileKind.SCRIPT, "hooks": FileKind.HOOK}
_NOT_THE_SETUP = ("skills/", "memories/", "profiles/", "hermes-agent/")
_CODE_SUFFIXES = frozenset(
    """
    .py .pyw .pth .sh .bash .zsh .fish .js .mjs .cjs .jsx .ts .tsx .rb .pl .php .lua .r .go .rs .swift .awk .sql
    .ps1 .psm1 .bat .cmd .vbs .applescript .scpt .command .so .pyd .dll .dylib .exe .wasm .jar
    """.split()
)
_MANIFESTS = frozenset(
    """
    plugin.yaml plugin.yml plugin.json HOOK.yaml SKILL.md mcp.json requirements.txt pyproject.toml package.json
    """.split()
)


def read_code(
    context: Context, profile: Profile, paths: HomePaths, facts: Facts, review_calls: list[Clue]
) -> Iterator[SetupFile]:
    log = context.sources.open(SourceKind.SCRIPTS, "scripts/", Topic.SETTINGS)
    earlier = earlier_files(context, *_KINDS.values())
    run_by_jobs = {posixpath.normpath(f"scripts/{job.script}") for job in profile.jobs if job.script}
    is_code = partial(_is_code, run_by_jobs=run_by_jobs)
    found = {path: file for top in _KINDS for path, file in _code_in(context.home, top, is_code, log)}
    committed = [path for top in _KINDS for path in context.git.paths(top, _is_searched)]
    in_calls = [
        path for path, known in facts.items() if any(isinstance(fact, Change | Witness | Attempt) for fact in known)
    ]
    kinds = {path: _KINDS[path.partition("/")[0]] for path in (*found, *filter(is_code, committed + in_calls))}
    kinds = _run_by_settings(context, paths) | kinds | {path: tracked.kind for path, tracked in earlier.items()}
    file_writes = [clue for clue in review_calls if clue.tool in FILE_TOOLS]
    owners = {f"{plugin.path}/".removeprefix(f"{display(context.home)}/"): plugin.key for plugin in profile.plugins}
    for path, kind in sorted(kinds.items()):
        copy = _read(found.get(path, context.home / path), path, context, log)
        known = [*facts.get(path, ()), *context.git.witnesses(path), *file_writes, *_writes_around(path, facts)]
        known += filter(None, [context.git.absence_of_new(path, context.file_times.trusted(copy.modified_at))])
        if history := traced(path, copy, known, earlier, context):
            was = earlier[path].setup if path in earlier and copy is ABSENT else None
            yield SetupFile(kind, history, was.owner if was else _owner(path, owners))


def _is_code(path: str, run_by_jobs: Collection[str]) -> bool:
    """Tell code by its name: these folders also hold data, logs and settings, which change all day or hold secrets."""
    top, *parts = path.split("/")
    if top not in _KINDS or not parts or "\0" in path or not EXCLUDED_FOLDERS.isdisjoint(parts):
        return False
    *_, folder, name = top, *parts
    is_manifest = name in _MANIFESTS and not NO_PLUGIN.fullmatch(folder)
    is_program = "." not in name and (top in ("scripts", "agent-hooks") or "bin" in parts)
    return is_program or _has_code_suffix(name) or is_manifest or path in run_by_jobs


def _has_code_suffix(name: str) -> bool:
    return posixpath.splitext(name)[1].lower() in _CODE_SUFFIXES


def _is_searched(folder: str) -> bool:
    return folder not in EXCLUDED_FOLDERS


def _run_by_settings(context: Context, paths: HomePaths) -> dict[str, FileKind]:
    """The code, anywhere in the home, that the command of a hook, an MCP server or a quick command names."""
    return {
        path: kind
        for section, kind in _SECTIONS_THAT_RUN.items()
        for path in filter(None, map(paths.relative, context.config.paths_run(section)))
        if _has_code_suffix(path) and "\0" not in path and not path.startswith(_NOT_THE_SETUP)
    }


def _writes_around(path: str, facts: Facts) -> Iterator[Clue]:
    """A command that writes and names one of the file's folders is a hint, but no sign that it wrote this file."""
    for folder in PurePosixPath(path).parents:
        clues = (fact for fact in facts.get(str(folder), ()) if isinstance(fact, Clue) and fact.writes)
        yield from (replace(clue, writes=False) for clue in clues)


def _code_in(home: Path, top: str, is_code: Callable[[str], bool], log: SourceLog) -> Iterator[tuple[str, Path]]:
    """Each file by its path in the home, the shallow ones first."""
    folders, count = [(top, home / top)], 0
    for place, folder in folders:
        with log.item(place):
            for child in children(folder):
                path = f"{place}/{well_formed(child.name)}"
                if is_folder(child):
                    if _is_searched(child.name) and (not child.is_symlink() or _is_followed(child, path)):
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


def _read(file: Path, path: str, context: Context, log: SourceLog) -> FileCopy:
    if is_folder(file):
        return ABSENT
    target = real(file)
    if target.name != file.name and not target.is_relative_to(real(context.home / path.partition("/")[0])):
        return FileCopy(Presence.WITHHELD, problem=Cause(Why.LINKS_OUTSIDE))  # its name does not say what it is
    if is_credential_name(path):
        return FileCopy(Presence.WITHHELD, problem=Cause(Why.MAY_HOLD_CREDENTIALS))
    copy, _ = read_copy(file, path, context.guard, log)
    if copy is not ABSENT:
        log.found(copy.modified_at)
    return copy


def _owner(path: str, plugin_keys: dict[str, str]) -> str:
    folders = path.split("/")[:-1]
    by_folder = "".join(folders[1:2]) if path.startswith(("plugins/", "hooks/")) else ""
    return next((key for folder, key in plugin_keys.items() if path.startswith(folder)), by_folder)
