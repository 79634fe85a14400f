"""What a row of the review says about changes that have no warning."""

from caduceus_report.model import Action, Actor, FileKind, Revision, TrackedFile, one_line
from caduceus_report.wording import flags, words
from caduceus_report.wording.language import tr, trn
from caduceus_report.wording.phrases import Phrase, Piece, composed, composed_n, phrase

_LONGEST_ENTRY = 70
_LONGEST_REASON = 110
_MOST_NOTES = 4


def in_profile(said: Phrase, profile: str) -> Phrase:
    return composed("{what} (profile {profile})", what=said, profile=Piece(profile, "code")) if profile else said


def file_name(tracked: TrackedFile) -> Piece:
    if tracked.kind is FileKind.JOB:
        return Piece(tr("Job “{name}”", name=one_line(tracked.name, 80)))
    return Piece(tracked.name, "code")


def title(tracked: TrackedFile, profile: str) -> Phrase:
    return in_profile(phrase(file_name(tracked)), profile)


def folder_title(name: str, profile: str) -> Phrase:
    return in_profile(phrase(Piece(f"{name}/", "code")), profile)


def files_changed(count: int, new: int) -> str:
    if new == count:
        return trn("{count} new file", "{count} new files", count)
    if new:
        return trn("{count} file, {new} of them new", "{count} files, {new} of them new", count, new=f"{new:,}")
    return trn("{count} file", "{count} files", count)


def flag_note(rule: str, details: list[str], is_undone: bool) -> str:
    if is_undone:
        return flags.undone_label(rule)
    met = words.listed([one_line(detail, 60) for detail in dict.fromkeys(details) if detail])
    return tr("{flag}: {detail}", flag=flags.label(rule), detail=met) if met else flags.label(rule)


def summary(parts: list[str]) -> str:
    return tr("{first}; {second}", first="", second="").join(filter(None, parts[:_MOST_NOTES]))


def what_happened(revisions: list[Revision], is_new_file: bool, first_line: str) -> str:
    """Tell a file's changes by the latest: its reason, or else the first line that it changed."""
    last = revisions[-1]
    deed = tr("A new file") if is_new_file and last.action is Action.UNEXPLAINED else words.VERBS[last.action]
    if last.absorbed_into:
        said = tr("Absorbed into {name}", name=last.absorbed_into)
    elif last.rationale:
        said = with_reason(deed, last.rationale.text)
    elif is_new_file or last.is_gone or last.action is Action.RESTORED:
        said = deed
    else:
        said = one_line(first_line, _LONGEST_ENTRY) or no_diff(last)
    if len(revisions) == 1:
        return said
    return trn(
        "{what} (the latest of {count} change)", "{what} (the latest of {count} changes)", len(revisions), what=said
    )


def with_reason(what: str, reason: str, limit: int = _LONGEST_REASON) -> str:
    return tr("{what}: “{reason}”", what=what, reason=one_line(reason, limit))


def only_spacing() -> str:
    return tr("Only spaces or line breaks changed")


def no_diff(revision: Revision) -> str:
    """Say why a change has no lines to show."""
    if revision.binary:
        return tr("The file is not text.")
    if revision.secret_changed:
        return tr("It was written again; only a masked value can differ.")
    if revision.action is Action.MODE_CHANGED:
        return tr("It is now executable.") if revision.executable else tr("It is no longer executable.")
    return tr("No differing line is on record.")


def entries(gained: list[str], lost: list[str]) -> str:
    """Say what a memory file learned and forgot."""
    said = [tr("Learned {entries}", entries=_first_of(gained))] if gained else []
    return summary(said + ([tr("Dropped {entries}", entries=_first_of(lost))] if lost else []))


def _first_of(texts: list[str]) -> str:
    first, rest = tr("“{text}”", text=one_line(texts[0], _LONGEST_ENTRY)), len(texts) - 1
    return trn("{named} and {count} more", "{named} and {count} more", rest, named=first) if rest else first


def authors(revisions: list[Revision]) -> str:
    actors = dict.fromkeys(revision.actor for revision in revisions)
    if list(actors) == [Actor.UNKNOWN]:
        return tr("no record says who")
    who = words.listed([words.ACTORS[actor] for actor in actors])
    if not (unattended := sum(revision.unattended and revision.actor is Actor.AGENT for revision in revisions)):
        return who
    if unattended == len(revisions):
        return tr("{who}, unattended", who=who)
    return trn("{who}, {count} of them unattended", "{who}, {count} of them unattended", unattended, who=who)


def sweep(revisions: list[Revision], are_skills: bool, profile: str) -> Phrase:
    """Say what was done to many files at once."""
    actions, count = {revision.action for revision in revisions}, len(revisions)
    if are_skills and actions == {Action.ARCHIVED}:
        said = composed_n("{count} skill archived", "{count} skills archived", count)
    elif are_skills and actions <= {Action.ARCHIVED, Action.DELETED}:
        said = composed_n("{count} skill removed", "{count} skills removed", count)
    elif actions <= {Action.ARCHIVED, Action.DELETED}:
        said = composed_n("{count} file removed", "{count} files removed", count)
    elif actions <= {Action.SHIPPED, Action.UPDATED}:
        said = composed_n("{count} file updated", "{count} files updated", count)
    else:
        said = composed_n("{count} file changed", "{count} files changed", count)
    return in_profile(said, profile)


def spent_jobs(count: int, profile: str) -> Phrase:
    return in_profile(
        composed_n("{count} one-off job came to its end", "{count} one-off jobs came to their end", count), profile
    )


def swept(names: list[str], reasons: set[str]) -> str:
    """Name the files of a sweep, with its reason if they all have the same."""
    listed = words.listed(names, most=4)
    return with_reason(listed, min(reasons)) if len(reasons) == 1 and all(reasons) else listed


def sweeper(actor: Actor | None) -> str:
    if actor is Actor.CURATOR:
        return tr("the curator, one run")
    if actor is Actor.HERMES:
        return tr("Hermes, one upgrade")
    return words.ACTORS[actor] if actor is Actor.USER else tr("no record says who")
