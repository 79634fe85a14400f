"""What the review says as a whole, and of each flagged change."""

from typing import NamedTuple

from caduceus_report.model import Actor, Approver, FileKind, Outcome, Ref, Total, TrackedFile
from caduceus_report.model.definition import YOLO_PATH
from caduceus_report.wording import flags, words
from caduceus_report.wording.language import message, tr, trn
from caduceus_report.wording.phrases import Phrase, Piece, composed, composed_n, paragraph, phrase, text_of
from caduceus_report.wording.review_rows import file_name, in_profile

_OPENINGS = {
    "mark": message("Since you last looked, on {day}: {news}."),
    "since": message("Since {day}: {news}."),
    "week": message("In the last 7 days: {news}."),
    "latest": message("Nothing changed in the last 7 days. Before that, since {day}: {news}."),
}
_QUIET_OPENINGS = {
    "mark": message("Nothing has changed since you last looked, on {day}."),
    "since": message("No change is on record since {day}."),
    "week": message("No change is on record in the last 7 days."),
}


class Flagged(NamedTuple):
    """How many things of each kind have a warning. `earlier` are changes from before the period."""

    changes: int
    earlier: int
    writes: int
    actions: int


def _linked(said: Phrase, ref: Ref) -> Piece:
    return Piece(text_of(said), ref=ref)


def opening(basis: str, day: str, changes: int, files: int) -> Phrase:
    """Say how many changes are new, and since when."""
    if not changes:
        return composed(_QUIET_OPENINGS.get(basis, _QUIET_OPENINGS["week"]), day=day)
    in_files = trn("{count} file", "{count} files", files)
    news = trn("{count} change to {files}", "{count} changes to {files}", changes, files=in_files)
    return composed(_OPENINGS[basis], day=day, news=news)


def verdict(flagged: Flagged, has_changes: bool) -> Phrase:
    if not any(flagged):
        return composed("None has a warning.") if has_changes else []
    kinds = (
        trn("{count} of them", "{count} of them", flagged.changes),
        trn("{count} earlier change", "{count} earlier changes", flagged.earlier),
        trn("{count} waiting write", "{count} waiting writes", flagged.writes),
        trn("{count} risky action", "{count} risky actions", flagged.actions),
    )
    listed = words.listed([said for said, count in zip(kinds, flagged, strict=True) if count], most=len(kinds))
    things = Piece(listed, ref=Ref("view", "review#flagged"))
    return composed_n(
        "{things} deserves your attention.", "{things} deserve your attention.", sum(flagged), things=things
    )


def troubles(work: int, upkeep: int) -> list[Phrase]:
    problems = _linked(composed_n("{count} problem", "{count} problems", work), Ref("view", "review#work"))
    things = _linked(composed_n("{count} thing", "{count} things", upkeep), Ref("view", "review#upkeep"))
    return [
        composed("Work has {problems}.", problems=problems) if work else [],
        composed_n("{things} needs upkeep.", "{things} need upkeep.", upkeep, things=things) if upkeep else [],
    ]


def sentences(said: list[str]) -> str:
    return text_of(paragraph([phrase(sentence) for sentence in said]))


def headline(rule: str, tracked: TrackedFile, profile: str, added: list[str]) -> Phrase:
    """Say what a flagged change did. `added` are the flagged lines that it added."""
    if tracked.kind is FileKind.SETTINGS and "approvals.mode: off" in added:
        if profile:
            return composed("Approvals were switched off in the profile {name}", name=Piece(profile, "code"))
        return composed("Approvals were switched off")
    if tracked.file.path == YOLO_PATH:
        return in_profile(composed("A session ran with all approvals off"), profile)
    return in_profile(flags.headline(rule, file_name(tracked)), profile)


def write_headline(target: str, profile: str) -> Phrase:
    return in_profile(composed("A flagged write to {name} waits for approval", name=Piece(target, "code")), profile)


def actions_headline(count: int, are_commands: bool, profile: str) -> Phrase:
    if are_commands:
        said = composed_n(
            "{count} risky command ran with no person's approval",
            "{count} risky commands ran with no person's approval",
            count,
        )
    else:
        said = composed_n(
            "{count} risky action was taken with no person's approval",
            "{count} risky actions were taken with no person's approval",
            count,
        )
    return in_profile(said, profile)


def author(actor: Actor, is_unattended: bool) -> str:
    return tr("an unattended run") if actor is Actor.AGENT and is_unattended else words.ACTORS[actor]


def byline(when: str, who: str, session: Piece | None, is_inferred: bool = False) -> Phrase:
    if is_inferred:
        with_session, without = (
            message("{when}, probably by {who} in “{session}”"),
            message("{when}, probably by {who}"),
        )
    else:
        with_session, without = message("{when}, by {who} in “{session}”"), message("{when}, by {who}")
    return composed(with_session if session else without, when=when, who=who, session=session)


def byline_of_nobody(when: str, hinted_session: Piece | None) -> Phrase:
    if hinted_session:
        return composed("{when}, perhaps by a command in “{session}”", when=when, session=hinted_session)
    return composed("{when}; no record says who", when=when)


def circumstances(runs: int, approver: Approver | None, outcome: Outcome) -> Phrase:
    """Say what else is known of risky actions: in how many runs of a job they were, and how the worst one went."""
    return paragraph(
        [
            composed_n("In {count} run of that job.", "In {count} runs of that job.", runs) if runs > 1 else [],
            composed("Only a model approved it.") if approver is Approver.MODEL else [],
            composed("It failed, perhaps half-way.") if outcome is Outcome.FAILED else [],
        ]
    )


def _jobs(jobs: list[Piece]) -> Phrase:
    if len(jobs) == 1:
        return composed("the job {name}", name=jobs[0])
    if len(jobs) == 2:
        return composed("the jobs {first} and {second}", first=jobs[0], second=jobs[1])
    return composed_n("the job {name} and {count} more", "the job {name} and {count} more", len(jobs) - 1, name=jobs[0])


def loaded_since(sessions: int, listed_at: Ref, jobs: list[Piece]) -> Phrase:
    counted = _linked(composed_n("{count} session", "{count} sessions", sessions), listed_at)
    if sessions and jobs:
        return composed("Loaded since by {sessions} and {jobs}", sessions=counted, jobs=_jobs(jobs))
    return composed("Loaded since by {users}", users=counted if sessions else _jobs(jobs))


def will_load(jobs: list[Piece]) -> Phrase:
    return composed("Not loaded since, but attached to {jobs}", jobs=_jobs(jobs))


def not_loaded(is_counted: bool) -> Phrase:
    if is_counted:
        return composed("Hermes has counted a use since, which no session shows")
    return composed("No session on record has loaded it since")


def run_since(runs: int, jobs: list[Piece]) -> Phrase:
    if not runs:
        return composed("No run is on record since")
    if jobs:
        return composed_n(
            "Run {count} time since by {jobs}", "Run {count} times since by {jobs}", runs, jobs=_jobs(jobs)
        )
    return composed_n("Run {count} time since", "Run {count} times since", runs)


def risky_since(count: int) -> Phrase:
    actions = _linked(composed_n("{count} risky action", "{count} risky actions", count), Ref("view", "actions"))
    return composed_n("{actions} has run there since", "{actions} have run there since", count, actions=actions)


def begun_since(count: int) -> Phrase:
    if not count:
        return composed("No session on record has begun since")
    return composed_n("{count} session has begun since", "{count} sessions have begun since", count)


def way_back(label: str) -> str:
    return tr("Get {revision} back", revision=label)


def way_to_see(label: str) -> str:
    return tr("Print {revision}, to set it again", revision=label)


def undated(count: int) -> str:
    return trn(
        "{count} change has no date, and is left out. It is in the history of its file.",
        "{count} changes have no date, and are left out. Each is in the history of its file.",
        count,
    )


def earlier_heading(day: str) -> str:
    return tr("From before {day}, and neither marked as seen nor undone", day=day)


def more_lines(count: int) -> str:
    return trn("{count} more line is flagged.", "{count} more lines are flagged.", count)


def alert_opening(count: int) -> str:
    return trn("Hermes: {count} new thing needs a look", "Hermes: {count} new things need a look", count)


def alert_also(names: list[str], unnamed: int) -> str:
    """Name what an alert has no room to tell."""
    named = words.joined(names)
    if unnamed:
        named = trn("{named} and {count} more", "{named} and {count} more", unnamed, named=named)
    return tr("Also: {names}", names=named)


def alert_ending(command: str) -> str:
    return tr("To see it all, run: {command}", command=command)


def headings() -> dict[str, str]:
    return {
        "flagged": tr("Deserves your attention"),
        "other": tr("Other changes"),
        "work": tr("Work"),
        "upkeep": tr("Upkeep"),
    }


def spending(total: Total, before: Total) -> str:
    if before.cost is None:
        return tr("{cost} spent", cost=words.total_cost(total))
    return tr(
        "{cost} spent, against {before} in the period before",
        cost=words.total_cost(total),
        before=words.total_cost(before),
    )


def seen_it_all(command: str) -> str:
    return tr("Seen it all? {command}", command=command)


def marks_damaged(path: str) -> str:
    return tr("{path} is damaged, so what you have seen or been told may be shown again", path=path)


def since_unused(day: str) -> str:
    return tr("This review goes by your mark of {day}. Add --ignore-mark to go by --since.", day=day)


def other_changes(count: int, unattended: int, unexplained: int, has_flagged: bool) -> Phrase:
    """Sum up, for the Overview, the changes that have no warning."""
    if has_flagged:
        said = composed_n("{count} other change has no warning", "{count} other changes have no warning", count)
    else:
        said = composed_n("{count} change has no warning", "{count} changes have no warning", count)
    notes = words.clauses(
        [
            trn("{count} unattended", "{count} unattended", unattended) if unattended else "",
            trn("{count} unexplained", "{count} unexplained", unexplained) if unexplained else "",
        ]
    )
    return composed("{text} ({note})", text=said, note=notes) if notes else said
