"""Paths in records, as paths in this home. The home may be a copy, and its records name its first place."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from caduceus_report.fs.files import display, real
from caduceus_report.hermes.evidence.notes import THIS_HOME, Facts, Note
from caduceus_report.hermes.layout import DEFAULT_PROFILE

_USER = r"(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%|/root|(?:[A-Z]:|/[a-z])?/(?:home|Users)/[^/]+)"
_USUAL_ROOT = rf"(?:{_USER}/(?:\.hermes|AppData/Local/hermes)|%LOCALAPPDATA%/hermes|/opt/data)"
_SIGNS = "skill SKILL.md SOUL.md MEMORY.md USER.md scripts plugins hooks mcp config.yaml jobs.json".split()


class HomePaths:
    def __init__(self, home: Path, profile: str) -> None:
        suffix = "" if profile == DEFAULT_PROFILE else f"/profiles/{re.escape(profile)}"
        self._usual = re.compile(f"{_USUAL_ROOT}{suffix}/", re.IGNORECASE)
        self._own = [display(home), display(real(home)), THIS_HOME, "${HERMES_HOME}"]
        self._former: list[str] = []

    @property
    def former_places(self) -> list[str]:
        return sorted(set(self._former) - {self._own[0]})

    def learn(self, skill_folder: str) -> None:
        """Learn a former place of the home from a path that Hermes itself gave for a skill."""
        home, found, _ = normalised(skill_folder).rpartition("/skills/")
        if found and is_absolute(home) and home not in self._former:
            self._former.append(home)

    def relative(self, path: str) -> str | None:
        """Make a path relative to this profile, or give None for one outside it."""
        path = normalised(path)
        # A cloned profile's ledger names the root that it came from, which lies around the profile's own place.
        for home in (*self._own, *sorted(self._former, key=len, reverse=True)):
            if path.startswith(f"{home}/"):
                return path[len(home) + 1 :]
        return path[match.end() :] if (match := self._usual.match(path)) else None

    def facts_by_file(self, notes: Iterable[Note]) -> Facts:
        """Those notes that name a path in this profile."""
        facts: Facts = {}
        for address, fact in notes:
            if isinstance(address, str) and (path := self.relative(address)):
                facts.setdefault(path, []).append(fact)
        return facts


def may_name_tracked_file(text: str) -> bool:
    return any(sign in text for sign in _SIGNS)


def anchored(path: str, folder: str) -> str:
    """The path as it reads from anywhere, given the folder in which it was typed."""
    return path if re.match(r"[/\\~$%]|[A-Za-z]:", path) else posixpath.join(folder, path)


def normalised(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/")) if path else ""


def is_absolute(path: str) -> bool:
    return re.match(r"/|[A-Za-z]:/", path) is not None
