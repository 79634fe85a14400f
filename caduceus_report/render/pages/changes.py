"""The Changes view: this snapshot beside the one before it in the archive."""

from caduceus_report.audit.changes import ProfileChanges
from caduceus_report.audit.comparison import compare_profile, file_pairs, new_findings, skill_pairs, texts_of
from caduceus_report.audit.scope import Scope, scopes
from caduceus_report.lineage.diff import TextDiff
from caduceus_report.model import Snapshot
from caduceus_report.render.diffs import diff_view
from caduceus_report.render.writer import Writer
from caduceus_report.wording import words
from caduceus_report.wording.counts import counted

_MOST_DIFFS = 100


def write(writer: Writer, scope: Scope, earlier: Snapshot | None) -> None:
    old = next((old for old in scopes(earlier) if old.profile.name == scope.profile.name), None) if earlier else None
    if old is None:
        writer.page("changes.html", "changes.html", "changes", changes=None)
        return
    findings = new_findings(old, scope)
    changes = compare_profile(old, scope, findings)
    changed = [file for skill in changes.skills for file in skill.files][:_MOST_DIFFS]
    wanted = {file.path for file in (*changed, changes.soul) if file}
    pairs = [pair for skills in skill_pairs(old.profile, scope.profile) for pair in file_pairs(*skills)]
    pairs.append((old.profile.soul_file, scope.profile.soul_file))
    diffs = {
        file.path: diff_view(TextDiff(*texts_of(before, after)))
        for before, after in pairs
        if (file := after or before) and file.path in wanted
    }
    writer.page(
        "changes.html",
        "changes.html",
        "changes",
        changes=changes,
        diffs=diffs,
        findings=findings,
        summary=_summary(changes),
        since=old.snapshot.taken_at,
    )


def _summary(changes: ProfileChanges) -> str:
    entries = sum(len(memory.gained) + len(memory.lost) for memory in changes.memory)
    parts = {
        f"{counted(len(changes.skills), 'skill')} changed": changes.skills,
        "the soul changed": changes.soul,
        f"{counted(entries, 'memory entry', 'memory entries')} came or went": entries,
        "the setup changed": changes.setup,
        f"{counted(len(changes.failures), 'run')} failed": changes.failures,
    }
    news = words.listed([part for part, holds in parts.items() if holds], most=len(parts)) or "nothing changed"
    return f"{news}, with {counted(changes.new_sessions, 'new session')} and {words.amount(changes.new_tokens)} tokens"
