"""What the findings about changes and upkeep say."""

from caduceus_report.model import Action, Actor, Revision, Status, one_line
from caduceus_report.wording import words
from caduceus_report.wording.language import message, tr
from caduceus_report.wording.phrases import Phrase, Piece, composed, composed_n, phrase
from caduceus_report.wording.review import author
from caduceus_report.wording.terms import Terms

RULES = Terms(
    {
        "unattended": message("unattended"),
        "unexplained": message("unexplained"),
        "vanished": message("vanished"),
        "soul": message("soul"),
        "forgotten": message("forgotten"),
        "full": message("full"),
        "duplicate": message("duplicate"),
        "crashed": message("crashed"),
        "failed": message("failed"),
        "looping": message("looping"),
        "blocked": message("blocked"),
        "failing": message("failing"),
        "no-answer": message("no answer"),
        "missing-script": message("no script"),
        "spending": message("spending"),
        "stopped": message("stopped"),
        "pending": message("pending"),
        "unconfigured": message("unconfigured"),
        "secret": message("secret"),
        "unreadable": message("unreadable"),
    }
)
_BY_SOMEBODY = {
    Action.CREATED: message("{name} was created by {actor}"),
    Action.DELETED: message("{name} was deleted by {actor}"),
    Action.ARCHIVED: message("{name} was archived by {actor}"),
}
_BY_NOBODY = {
    Action.CREATED: message("{name} appeared and no record says why"),
    Action.DELETED: message("{name} was deleted and no record says why"),
    Action.ARCHIVED: message("{name} was archived and no record says why"),
}


def _code(text: str) -> Piece:
    return Piece(text, "code")


def _quote(text: str) -> Phrase:
    return phrase(Piece(f" {text}", "quote"))


def change(name: str, revision: Revision, is_first: bool = False) -> Phrase:
    action = Action.CREATED if is_first and revision.between_snapshots else revision.action
    if revision.actor is Actor.UNKNOWN:
        return composed(_BY_NOBODY.get(action, message("{name} changed and no record says why")), name=_code(name))
    sentence = _BY_SOMEBODY.get(action, message("{name} was changed by {actor}"))
    return composed(sentence, name=_code(name), actor=author(revision.actor, revision.unattended))


def repeated(said: Phrase, times: int) -> Phrase:
    if times == 1:
        return said
    return composed_n("{change}, {count} time in all", "{change}, {count} times in all", times, change=said)


def absorbed(name: str, status: Status, into: str) -> Phrase:
    values = {"name": _code(name), "other": _code(into)}
    if status is Status.ARCHIVED:
        return composed("{name} was archived and absorbed into {other}", **values)
    return composed("{name} was deleted and absorbed into {other}", **values)


def still_named(name: str, status: Status, users: list[str], first_is_job: bool) -> Phrase:
    """Say that a skill is gone although jobs or tasks need it."""
    first = Piece(users[0], "name")
    user = composed("the job {name}", name=first) if first_is_job else composed("the task {name}", name=first)
    if len(users) > 1:
        user = composed_n("{named} and {count} more", "{named} and {count} more", len(users) - 1, named=user)
    if status is Status.ARCHIVED:
        return composed_n(
            "{name} was archived, and {users} still names it",
            "{name} was archived, and {users} still name it",
            len(users),
            name=_code(name),
            users=user,
        )
    return composed_n(
        "{name} was deleted, and {users} still names it",
        "{name} was deleted, and {users} still name it",
        len(users),
        name=_code(name),
        users=user,
    )


def profile_gone() -> Phrase:
    return composed("A whole profile is gone, and only the archive still has it")


def skills_gone(names: list[str]) -> Phrase:
    return composed_n(
        "{count} skill is gone and no record says why", "{count} skills are gone and no record says why", len(names)
    ) + _quote(words.listed(names))


def entries_lost(name: str, count: int, latest: str) -> Phrase:
    said = composed_n("{name} lost {count} entry", "{name} lost {count} entries", count, name=_code(name))
    return said + _quote(one_line(latest, 70))


def memory_full(name: str, share: float) -> Phrase:
    return composed(
        "{name} is {share} full, so the agent must forget in order to learn", name=_code(name), share=f"{share:.0%}"
    )


def name_claimed_twice(name: str, paths: list[str]) -> Phrase:
    return composed_n(
        "{count} folder claims the name {name}, and Hermes lists only the first",
        "{count} folders claim the name {name}, and Hermes lists only the first",
        len(paths),
        name=_code(name),
    ) + _quote(words.listed(paths))


def writes_waiting(count: int, are_to_memory: bool) -> Phrase:
    if are_to_memory:
        return composed_n("{count} memory write waits for approval", "{count} memory writes wait for approval", count)
    return composed_n("{count} skill write waits for approval", "{count} skill writes wait for approval", count)


def keys_missing(plugin: str, keys: list[str]) -> Phrase:
    return composed(
        "The plugin {name} is on, but .env lacks {keys}", name=_code(plugin), keys=_code(words.listed(keys))
    )


def in_files(count: int, latest: str) -> Phrase:
    if count == 1:
        return composed("the file {name}", name=_code(latest))
    return composed_n("{count} file", "{count} files", count)


def in_sessions(count: int, latest: str) -> Phrase:
    if count == 1:
        return composed("the session {name}", name=Piece(latest, "name"))
    return composed_n("{count} session", "{count} sessions", count)


def secrets_stored(kinds: list[str], places: Phrase) -> Phrase:
    if len(kinds) == 1:
        return composed("A secret is stored unmasked in {places}", places=places) + _quote(kinds[0])
    return composed("Secrets are stored unmasked in {places}", places=places) + _quote(words.listed(kinds))


def secret_in(kind: str, place: str) -> str:
    return tr("{kind} in {place}", kind=kind, place=place)


def source_unread(place: str, is_lost: bool) -> Phrase:
    if is_lost:
        return composed("{source} could not be read", source=_code(place))
    return composed("{source} could be read only in part", source=_code(place))
