"""Rules about what only the user can put right: approvals, keys, secrets and unreadable sources."""

from collections.abc import Iterator
from typing import NamedTuple

from caduceus_report.audit.findings.finding import Finding, Severity
from caduceus_report.audit.scope import Scope
from caduceus_report.model import Exposure, Ref, SourceState
from caduceus_report.wording import problems, words
from caduceus_report.wording.counts import counted
from caduceus_report.wording.phrases import Piece, phrase, quoted


class _Sighting(NamedTuple):
    """A secret in the file or session that has this name."""

    exposure: Exposure
    name: str
    ref: Ref


def waiting_writes(scope: Scope) -> Iterator[Finding]:
    for subsystem, noun in (("skills", "skill write"), ("memory", "memory write")):
        if writes := [write for write in scope.profile.pending if write.subsystem == subsystem]:
            yield Finding(
                "pending",
                Severity.NOTICE,
                phrase(f"{counted(len(writes), noun)} {'waits' if len(writes) == 1 else 'wait'} for approval"),
                Ref("view", f"{subsystem}#pending"),
                at=writes[-1].at,
                since=writes[0].at,
                lasts=True,
                marks={write.id for write in writes},
            )


def unconfigured_plugins(scope: Scope) -> Iterator[Finding]:
    for plugin in scope.profile.plugins:
        if plugin.is_unconfigured:
            keys = Piece(words.listed(plugin.missing_keys), "code")
            text = phrase("The plugin ", Piece(plugin.key, "code"), " is on, but .env lacks ", keys)
            marks = {(plugin.key, key) for key in plugin.missing_keys}
            yield Finding("unconfigured", Severity.WARNING, text, Ref("plugin", plugin.key), lasts=True, marks=marks)


def exposed_secrets(scope: Scope) -> Iterator[Finding]:
    session_names = {session.id: session.name for session in scope.profile.sessions}
    file_names = {
        file.path: words.file_name(file, skill)
        for file, _, skill, _ in scope.profile.files()
        if file.changes or not (skill and skill.shipped)  # an example in a shipped skill is nobody's secret
    }
    in_files, in_sessions = [], []
    for exposure in sorted(scope.profile.exposures, key=lambda exposure: -(exposure.at or 0)):
        if exposure.path in file_names:
            in_files.append(_Sighting(exposure, file_names[exposure.path], Ref("file", exposure.path)))
        if place := exposure.place:
            name = session_names.get(place.session_id, place.session_id)
            in_sessions.append(_Sighting(exposure, name, Ref.to(place)))
    if in_files:
        yield _secrets_in(in_files, "file", Piece(in_files[0].name, "code"))
    if in_sessions:
        yield _secrets_in(in_sessions, "session", Piece(in_sessions[0].name, "name"))


def _secrets_in(sightings: list[_Sighting], noun: str, name_of_latest: Piece) -> Finding:
    kinds = list(dict.fromkeys(sighting.exposure.kind for sighting in sightings))
    places = {sighting.ref.id for sighting in sightings}
    subject = "A secret is" if len(kinds) == 1 else "Secrets are"
    where = phrase(f"the {noun} ", name_of_latest) if len(places) == 1 else phrase(counted(len(places), noun))
    each = [Piece(f"{exposure.kind} in {name}", ref=ref) for exposure, name, ref in sightings]
    return Finding(
        "secret",
        Severity.WARNING,
        phrase(f"{subject} stored unmasked in ", *where, Piece(f" {words.listed(kinds)}", "quote")),
        sightings[0].ref,
        at=sightings[0].exposure.at,
        lasts=True,
        marks={(sighting.exposure.kind, sighting.ref.id) for sighting in sightings},
        others=each if len(each) > 1 else [],
    )


def unreadable_sources(scope: Scope) -> Iterator[Finding]:
    for source in scope.sources:
        if source.is_faulty:
            is_lost = source.state is SourceState.UNREADABLE
            said = " could not be read" if is_lost else " could be read only in part"
            cause = quoted(problems.cause(source.problems[0].cause)) if source.problems else None
            yield Finding(
                "unreadable",
                Severity.FAULT if is_lost else Severity.WARNING,
                phrase(Piece(problems.source_place(source), "code"), said, cause),
                Ref("view", "sources"),
                lasts=True,
                marks={(source.kind, source.name, is_lost)},
            )
