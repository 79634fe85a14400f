"""What the home's commits hold of its skills: every file, and the manifest and counters of each day."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice

import msgspec

from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.parsers import parse_json
from caduceus_report.hermes.git_history import GitHistory, Version
from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.skills.folders import EXCLUDED_FOLDERS, Folder, by_skill, frontmatter_name, is_tracked
from caduceus_report.hermes.skills.hashes import has_hash
from caduceus_report.hermes.skills.registry import Draft, Registry
from caduceus_report.hermes.skills.sidecars import counters_of, parse_manifest
from caduceus_report.model import SKILL_FILE, Counters, Proof

_MOST_STATES_HASHED = 200
_EVENTS = ("created_at", "created_by", "last_patched_at", "archived_at")


class Commits:
    """The committed past of the skills.

    `first_listed_at` says when the manifest first had a name. Some owners commit none of the skills in it.
    """

    def __init__(self, git: GitHistory) -> None:
        self._git = git
        self._paths = list(filter(is_tracked, git.paths("skills", lambda name: name not in EXCLUDED_FOLDERS)))
        self._hashes: dict[str, set[str]] = defaultdict(set)
        self.first_listed_at: dict[str, float] = {}
        self.hold_supplied_skills = False
        self._read_manifests()

    def _read_manifests(self) -> None:
        seen: set[str] = set()
        for version in self._git.versions("skills/.bundled_manifest"):
            lines = set(version.text.split("\n")) - seen
            seen |= lines
            for line in lines:
                for name, digest in parse_manifest(line).items():
                    self._hashes[name].add(digest)
                    self.first_listed_at.setdefault(name, version.commit.at)

    def sight(self, registry: Registry) -> None:
        for folder in by_skill(dict.fromkeys(self._paths)):
            if not (lifetimes := self._git.lifetimes(main := f"{folder}/{SKILL_FILE}")) or folder == "skills":
                continue
            draft = registry.sight(folder, lifetimes[0].commit.at)
            registry.sight(folder, lifetimes[-1].last_at)
            if not draft.names and (held := [version for version in self._git.versions(main) if version.data]):
                draft.add_name(frontmatter_name(held[-1].copy.text))

    def add(self, registry: Registry, hashes_today: dict[str, str]) -> None:
        """Give each skill's files their witnesses. `hashes_today` are those of supplied skills, by name or path."""
        paths: dict[Draft, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for path in self._paths:
            if (found := registry.containing(posixpath.dirname(path))) and self._git.may_show(path):
                paths[found[0]][posixpath.join(found[1], posixpath.basename(path))].append(path)
        for name, digest in hashes_today.items():
            self._hashes[name].add(digest)
        for draft in registry.drafts:
            hashes = {digest for name in (*draft.aliases, *draft.paths) for digest in self._hashes.get(name, ())}
            versions = {
                name: self._git.latest_versions(*_today_last(former, f"{draft.path}/{name}"))
                for name, former in paths[draft].items()
            }
            self.hold_supplied_skills |= bool(hashes and versions)
            _add_versions(draft, versions, hashes)


def _today_last(paths: list[str], today: str) -> list[str]:
    return [*(path for path in paths if path != today), today]


def committed_records(git: GitHistory, path: str) -> Iterator[Record]:
    """Each committed version of a JSON file, oldest first."""
    for version in git.versions(path):
        with suppress(Unreadable):
            yield Record.of(parse_json(version.text))


def committed_counters(git: GitHistory) -> dict[str, list[Counters]]:
    """Each skill's record in `.usage.json`, oldest first, whenever it told of another creation, patch or removal."""
    counters: dict[str, list[Counters]] = defaultdict(list)
    told: dict[str, tuple[object, ...]] = {}
    for name, record in _changed_records(git, "skills/.usage.json"):
        if told.get(name) != (news := tuple(map(record.fields.get, _EVENTS))):
            told[name] = news
            counters[name].append(counters_of(record))
    return counters


def _changed_records(git: GitHistory, path: str) -> Iterator[tuple[str, Record]]:
    """A commit changes few of an object's many records, so the others are not parsed."""
    before: dict[str, msgspec.Raw] = {}
    for version in git.versions(path):
        with suppress(msgspec.DecodeError, RecursionError):
            records = msgspec.json.decode(version.text, type=dict[str, msgspec.Raw])
            for name, raw in records.items():
                if raw != before.get(name) and isinstance(fields := msgspec.json.decode(raw), dict):
                    yield name, Record(fields)
            before = records


def _add_versions(draft: Draft, versions: dict[str, list[Version]], hashes: set[str]) -> None:
    supplied = dict(_supplied_states(draft, versions, hashes)) if hashes else {}
    draft.backed_up += supplied.values()
    for name, history in versions.items():
        for version in history:
            if version.is_before_first and hashes and name == SKILL_FILE:
                continue  # a skill that Hermes brings is no news
            for witness in version.witnesses(version.copy):
                witness.as_shipped = any(version.commit.at <= at <= version.last_at for at in supplied)
                draft.file(name).add(witness)


def _supplied_states(
    draft: Draft, versions: dict[str, list[Version]], hashes: set[str]
) -> Iterator[tuple[float, Folder]]:
    """The commits, by their times, at which the folder came to have one of the hashes that Hermes recorded for it."""
    changes = sorted((v.commit.at, name, index) for name in versions for index, v in enumerate(versions[name]))
    files: dict[str, Version] = {}
    for at, committed in islice(groupby(changes, key=lambda change: change[0]), _MOST_STATES_HASHED):
        files |= {name: versions[name][index] for _, name, index in committed}
        data = {name: version.data for name, version in files.items() if version.data is not None}
        if has_hash(data, *hashes):
            yield at, Folder(draft.path, {name: files[name].copy for name in data}, data=data, proof=Proof.GIT)
