"""The flags of each revision of a file, and of a write that waits for approval."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from caduceus_report.audit.flags.change import flags_of_change
from caduceus_report.audit.flags.flag import Flag, Rule, ranked
from caduceus_report.audit.flags.passages import FileText, Syntax, syntax_of
from caduceus_report.audit.flags.safeguards import is_stated
from caduceus_report.audit.flags.script import read_script
from caduceus_report.audit.flags.settings import flags_of_definition
from caduceus_report.audit.severity import Severity
from caduceus_report.lineage.diff import split_lines
from caduceus_report.model import Action, Actor, Fragment, Origin, PendingWrite, Revision
from caduceus_report.model.definition import YOLO_PATH
from caduceus_report.model.home import FileKind, TrackedFile

_TAKEN_AWAY = (Rule.SAFEGUARD_REMOVED, Rule.SAFEGUARD_LOOSENED)


def flags_of(tracked: TrackedFile) -> list[list[Flag]]:
    """The flags of each revision, the most important first."""
    found: list[list[Flag]] = []
    warned: set[tuple[Rule, str]] = set()
    old: str | None = ""
    for index, revision in enumerate(tracked.file.revisions):
        flags = _flags_of_revision(tracked, revision, old) if _is_judged(tracked, revision) else []
        if revision.action is Action.RESTORED and not tracked.kind.is_definition:
            # Putting a text back is no news, unless somebody else than the user brings back what was warned of.
            flags = [flag for flag in flags if (flag.rule, flag.detail) in warned and revision.actor is not Actor.USER]
        warned.update((flag.rule, flag.detail) for flag in flags if flag.severity is Severity.WARNING)
        found.append(ranked(_with_undone(tracked, flags, old or "", revision)))
        if revision.text is not None or revision.is_gone:
            old = revision.text or ""
        elif not index:
            old = None
    return found


def flags_of_pending(write: PendingWrite) -> list[Flag]:
    """The flags that a write would have if it were approved."""
    return ranked(_flags_of_fragments(write.fragments, Syntax.PROSE))


def _is_judged(tracked: TrackedFile, revision: Revision) -> bool:
    """Whether it is a change that Hermes did not ship. Taking a whole skill or script away removes no safeguard."""
    if revision.is_gone:
        return tracked.kind in (FileKind.SOUL, FileKind.MEMORY)
    is_from_hub = tracked.skill is not None and tracked.skill.origin is Origin.HUB
    return revision.is_change or (is_from_hub and revision.between_snapshots)


def _flags_of_revision(tracked: TrackedFile, revision: Revision, old: str | None) -> list[Flag]:
    """Where this text or all before it are lost, so that `old` is None, only the call's own words are judged."""
    syntax = syntax_of(tracked.file.path, revision.text or "")
    if revision.text is None and not revision.is_gone:
        flags = list(_flags_of_fragments(revision.fragments, syntax))
    elif old is None:
        numbers = {line: number for number, line in enumerate(split_lines(revision.text), 1)}
        flags = [
            replace(flag, line=numbers.get(flag.text, 0)) for flag in _flags_of_fragments(revision.fragments, syntax)
        ]
    else:
        flags = list(_judge(old, revision.text or "", syntax, tracked.kind))
    is_code = syntax is Syntax.SHELL or revision.executable or tracked.file.path.endswith((".py", ".js", ".mjs", ".ts"))
    if old == "" and (is_code or tracked.kind.is_code) and revision.action is not Action.RESTORED:
        lines = split_lines(revision.text)[:1]
        flags.append(Flag(Rule.NEW_CODE, len(lines), "".join(lines)))
    return [flag for flag in flags if not _is_from_elsewhere(tracked, revision, flag)]


@lru_cache(maxsize=8192)
def _judge(old: str, new: str, syntax: Syntax, kind: FileKind) -> tuple[Flag, ...]:
    if kind is FileKind.SETTINGS:
        return (*flags_of_definition(old, new), *_flags_of_commands(old, new))
    flags = flags_of_change(FileText(old, syntax), FileText(new, syntax))
    if kind is FileKind.JOB:
        in_prompt = (flag for flag in flags if flag.text.startswith(" ") or flag.rule is Rule.NEW_HOST)
        return (*flags_of_definition(old, new), *in_prompt)
    return tuple(flags)


def _flags_of_commands(old: str, new: str) -> Iterator[Flag]:
    """Judge the commands of the hooks and MCP servers that are new in the settings."""
    known = set(split_lines(old))
    for number, line in enumerate(split_lines(new), 1):
        if line.startswith(("hooks.", "mcp_servers.")) and line not in known:
            flags = read_script(line.partition(": ")[2], Syntax.SHELL).flags
            yield from (replace(flag, line=number, text=line) for flag in flags)


def _flags_of_fragments(fragments: Iterable[Fragment], syntax: Syntax) -> Iterator[Flag]:
    for fragment in fragments:
        own = syntax_of("", fragment.new) if fragment.new.startswith("#!") else syntax
        yield from (replace(flag, line=0) for flag in _judge(fragment.old, fragment.new, own, FileKind.SKILL))


def _is_from_elsewhere(tracked: TrackedFile, revision: Revision, flag: Flag) -> bool:
    """Whether a warning's line is one that Hermes shipped, or one that moved between the files of a skill."""
    if not (skill := tracked.skill) or flag.severity is not Severity.WARNING:
        return False
    others = [file for file in skill.files if file is not tracked.file]
    shipped = []
    if skill.origin is Origin.BUNDLED:
        shipped = [file.baseline.text for file in skill.files if file.baseline]
        shipped += [skill.shipped.upstream_text] if skill.shipped else []
    if revision.text and revision.text in shipped:
        return True
    if flag.rule is Rule.SAFEGUARD_REMOVED:
        present = (file.last_text for file in others if file.revisions and not file.revisions[-1].is_gone)
        return any(is_stated(flag.detail, FileText(text, Syntax.PROSE)) for text in present)
    earlier = (r.text for file in others for r in file.revisions if (r.at or 0) < (revision.at or 0))
    return any(flag.text in split_lines(text) for text in (*shipped, *earlier) if text and flag.text in text)


def _with_undone(tracked: TrackedFile, flags: list[Flag], old: str, revision: Revision) -> list[Flag]:
    """A flag stands as long as today's text, held against the one before the change, would raise it again."""
    last = tracked.file.revisions[-1]
    if not flags or revision is last or tracked.file.path == YOLO_PATH:
        return flags
    if last.is_gone:
        return [replace(flag, is_undone=tracked.kind is not FileKind.SOUL or flag.side == "+") for flag in flags]
    today = tracked.file.last_text
    if tracked.file.last_known is None or (revision.text is None and last.text is None):
        return flags
    lines = set(split_lines(today))

    def stands(flag: Flag) -> bool:
        if flag.rule is Rule.NEW_CODE and not flag.detail:
            return True
        if flag.rule is Rule.NEW_HOST:
            return flag.detail in today.lower()
        if flag.rule not in _TAKEN_AWAY and flag.side == "+" and flag.text in lines:
            return True
        return any(
            other.detail == flag.detail and (other.rule is flag.rule or other.rule in _TAKEN_AWAY)
            for other in _judge(old, today, syntax_of(tracked.file.path, today), tracked.kind)
        )

    return [flag if stands(flag) else replace(flag, is_undone=True) for flag in flags]
