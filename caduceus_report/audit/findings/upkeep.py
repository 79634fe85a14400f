"""Rules about what only the user can put right: approvals, names, keys, secrets and unreadable sources."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from caduceus_report.audit.findings.finding import Finding
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.severity import Severity
from caduceus_report.model import Exposure, Ref, SourceState
from caduceus_report.wording import findings as say
from caduceus_report.wording import problems
from caduceus_report.wording.phrases import Phrase, Piece, phrase, quoted


class _Sighting(NamedTuple):
    """A secret in the file or session that has this name."""

    exposure: Exposure
    name: str
    ref: Ref


def waiting_writes(scope: Scope) -> Iterator[Finding]:
    for subsystem in ("skills", "memory"):
        if writes := [write for write in scope.profile.pending if write.subsystem == subsystem]:
            yield Finding(
                "pending",
                Severity.NOTICE,
                say.writes_waiting(len(writes), are_to_memory=subsystem == "memory"),
                Ref("view", f"{subsystem}#pending"),
                at=writes[-1].at,
                since=writes[0].at,
                lasts=True,
                occurrences={write.id for write in writes},
            )


def names_claimed_twice(scope: Scope) -> Iterator[Finding]:
    hidden = defaultdict(list)
    for skill in scope.profile.skills:
        if skill.hidden_by and not skill.is_gone:
            hidden[skill.name, skill.hidden_by].append(skill.path)
    for (name, listed), paths in hidden.items():
        text = say.name_claimed_twice(name, [listed, *paths])
        yield Finding("duplicate", Severity.WARNING, text, Ref("skill", paths[0]), lasts=True, occurrences=set(paths))


def unconfigured_plugins(scope: Scope) -> Iterator[Finding]:
    for plugin in scope.profile.plugins:
        if plugin.is_unconfigured:
            text = say.keys_missing(plugin.key, plugin.missing_keys)
            occurrences = {(plugin.key, key) for key in plugin.missing_keys}
            yield Finding(
                "unconfigured", Severity.WARNING, text, Ref("plugin", plugin.key), lasts=True, occurrences=occurrences
            )


def exposed_secrets(scope: Scope) -> Iterator[Finding]:
    file_names = {
        tracked.file.path: tracked.name
        for tracked in scope.profile.files()
        if tracked.file.changes or not (tracked.skill and tracked.skill.shipped)  # a shipped skill's are examples
    }
    in_files, in_sessions = [], []
    for exposure in sorted(scope.profile.exposures, key=lambda exposure: -(exposure.at or 0)):
        if exposure.path in file_names:
            in_files.append(_Sighting(exposure, file_names[exposure.path], Ref("file", exposure.path)))
        if place := exposure.place:
            name = scope.session_names.get(place.session_id, place.session_id)
            in_sessions.append(_Sighting(exposure, name, Ref.to(place)))
    if in_files:
        yield _secrets_in(in_files, say.in_files)
    if in_sessions:
        yield _secrets_in(in_sessions, say.in_sessions)


def _secrets_in(sightings: list[_Sighting], name_places: Callable[[int, str], Phrase]) -> Finding:
    kinds = list(dict.fromkeys(sighting.exposure.kind for sighting in sightings))
    places = {sighting.ref.id for sighting in sightings}
    each = [Piece(say.secret_in(exposure.kind, name), ref=ref) for exposure, name, ref in sightings]
    return Finding(
        "secret",
        Severity.WARNING,
        say.secrets_stored(kinds, name_places(len(places), sightings[0].name)),
        sightings[0].ref,
        at=sightings[0].exposure.at,
        lasts=True,
        occurrences={(sighting.exposure.kind, sighting.ref.id) for sighting in sightings},
        others=each if len(each) > 1 else [],
    )


def unreadable_sources(scope: Scope) -> Iterator[Finding]:
    for source in scope.sources:
        if source.is_faulty:
            is_lost = source.state is SourceState.UNREADABLE
            cause = quoted(problems.cause(source.problems[0].cause)) if source.problems else None
            yield Finding(
                "unreadable",
                Severity.FAULT if is_lost else Severity.WARNING,
                say.source_unread(problems.source_place(source), is_lost) + phrase(cause),
                Ref("view", "sources"),
                lasts=True,
                occurrences={(source.kind, source.name, is_lost)},
            )
