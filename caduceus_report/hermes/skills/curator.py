"""The curator's runs: its reports, the only place that gives its reasons, and the summary in `.curator_state`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.files import display, subfolders
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.notes import Note, SkillAddress
from caduceus_report.hermes.evidence.skill_calls import operations, requested
from caduceus_report.hermes.io.clock import stamp_in
from caduceus_report.hermes.io.records import Record, read_json
from caduceus_report.lineage.edits import GONE, Write
from caduceus_report.lineage.evidence import Change, Clue
from caduceus_report.model import Action, Actor, Cause, Hint, HintKind, Rationale, Setback, SourceKind, Tool, Voice, Why

STATE_PATH = "skills/.curator_state"
_SLACK = 60.0
_LONGEST_RUN = 86_400
_LISTED = re.compile(r"^ *• (\S+)(?: → (\S+)| — .*)$", re.M)
_ARCHIVED_MORE = re.compile(r"\b[1-9]\d* archived|… and \d+ more")


@dataclass(frozen=True)
class Removal:
    into: str
    reason: str


@dataclass(frozen=True)
class CuratorRun:
    """One run of the curator. With `archived_more`, it archived skills that it does not name."""

    started_at: float
    ended_at: float
    summary: str
    removals: dict[str, Removal]
    calls: list[Record]
    archived_more: bool = False

    def covers(self, at: float) -> bool:
        return self.started_at - _SLACK <= at <= self.ended_at + _SLACK

    def mentions(self, name: str) -> bool:
        return re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", self.summary) is not None

    def rationale(self, removal: Removal | None = None) -> Rationale | None:
        text = (removal.reason if removal else "") or self.summary
        return Rationale(text, Voice.CURATOR) if text else None

    def notes(self) -> list[Note]:
        """A report keeps no results, and a dry run writes one too, so all that it lists is in doubt."""
        notes = []
        for index, call in enumerate(self.calls):
            for address, action, edit in filter(None, map(requested, operations(call.record("arguments")))):
                if action is not Action.DELETED:
                    change = Change(self.started_at, action, edit, Actor.CURATOR, Tool.SKILL_MANAGE)
                    notes.append(Note(address, self._doubtful(change, str(index), None)))
            if not call.record("arguments") and (name := _name_in(call.text("arguments"))):
                hint = Hint(HintKind.CURATOR_LISTS_CALL, call.text("arguments"), self.ended_at)
                notes.append(Note(SkillAddress(name), Clue(self.ended_at, hint)))
        for name, removal in self.removals.items():
            change = Change(self.ended_at, Action.DELETED, Write(GONE), Actor.CURATOR, absorbed_into=removal.into)
            notes.append(Note(SkillAddress(name), self._doubtful(change, name, removal)))
        return notes

    def _doubtful(self, change: Change, part: str, removal: Removal | None) -> Change:
        change.doubt, change.unattended, change.rationale = Setback.UNKNOWN, True, self.rationale(removal)
        change.keys = [f"curator {self.started_at} {part}"]
        return change


def read_curator_runs(context: Context, past_states: Iterable[Record]) -> list[CuratorRun]:
    """Read the curator's runs, oldest first.

    `past_states` are earlier versions of `.curator_state`, each of which tells of the run that was then the last.
    """
    log = context.sources.open(SourceKind.CURATOR_REPORTS, "logs/curator/")
    runs = []
    with log.whole():
        for folder in subfolders(context.home / "logs" / "curator"):
            with log.item(display(folder.name)):
                runs.append(_run(read_json(folder / "run.json", log, context.guard), folder.name))
                log.found(runs[-1].started_at)
    states = list(past_states)
    with log.item(STATE_PATH):
        states.append(read_json(context.home / STATE_PATH, log, context.guard))
    summed_up = {run.started_at: run for run in map(_last_run, states) if run}
    runs += [run for run in summed_up.values() if not any(reported.covers(run.started_at) for reported in runs)]
    return sorted(runs, key=lambda run: run.started_at)


def _last_run(state: Record) -> CuratorRun | None:
    """Hermes writes a time before the first run, too."""
    started_at, summary = state.time("last_run_at"), state.text("last_run_summary")
    if started_at is None or state.count("run_count") == 0 or summary.startswith(("dry-run", "deferred")):
        return None
    removals = {name: Removal(into, "") for name, into in _LISTED.findall(summary)}
    ended_at = started_at + min(state.number("last_run_duration_seconds") or 0, _LONGEST_RUN)
    return CuratorRun(started_at, ended_at, summary, removals, [], _ARCHIVED_MORE.search(summary) is not None)


def _run(report: Record, folder_name: str) -> CuratorRun:
    started_at = report.time("started_at") or stamp_in(folder_name)
    if started_at is None:
        raise Unreadable(Cause(Why.UNDATED_REPORT))
    removals = dict.fromkeys(report.strings("archived") + report.strings("pruned_names"), Removal("", ""))
    for entry in report.records("pruned") + report.records("consolidated"):
        removals[entry.text("name")] = Removal(entry.text("into"), entry.text("reason"))
    calls = [call.quiet() for call in report.records("tool_calls") if call.text("name") == "skill_manage"]
    ended_at = started_at + min(report.number("duration_seconds") or 0, _LONGEST_RUN)
    summary, idle = report.text("llm_final") or report.text("llm_summary"), report.record("auto_transitions")
    return CuratorRun(started_at, ended_at, summary, removals, calls, bool(idle.count("archived")))


def _name_in(cut_arguments: str) -> str:
    return cut_arguments.partition('"name":')[2].strip().removeprefix('"').partition('"')[0]
