"""Finding the home, its profiles and the shipped skills."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from caduceus_report.errors import CaduceusError
from caduceus_report.fs.errors import Missing, Unreadable
from caduceus_report.fs.files import children, display, exists, is_folder, real, subfolders, why_unlisted
from caduceus_report.hermes.io.credential_files import Guard
from caduceus_report.model import Cause, Why
from caduceus_report.wording import problems

DEFAULT_PROFILE = "default"
PROFILE_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_SIGNS_OF_A_HOME = """
    state.db config.yaml SOUL.md skills memories sessions cron kanban.db .env profiles plugins hermes-agent logs hooks
    kanban pending auth.json
    """.split()
_MARKS_OF_A_PROFILE = ("config.yaml", ".env", "SOUL.md", "profile.yaml", "auth.json", "state.db")
_ONLY_IN_A_ROOT = ("profiles", "kanban.db", "kanban", "hermes-agent")


@dataclass(frozen=True)
class Package:
    """A zip or tar that is read as the home. `profile` names what is at its top; `refused` members were left packed."""

    file: Path
    left_out: Why
    profile: str
    refused: tuple[str, ...]


def holds_any(folder: Path, names: Iterable[str]) -> bool:
    return any(exists(folder / name) for name in names)


def is_a_profile(folder: Path) -> bool:
    return holds_any(folder, _MARKS_OF_A_PROFILE)


@dataclass(frozen=True)
class Layout:
    """Where a home's parts lie.

    `home` is the folder that the user meant, the root or one profile in it, or where its `package` is unpacked.
    """

    home: Path
    package: Package | None = None

    @cached_property
    def root(self) -> Path:
        """The folder of the default profile.

        A whole home may be kept under some other folder that is named `profiles`.
        """
        if self.package or self.home.parent.name != "profiles":
            return self.home
        above = self.home.parent.parent
        return self.home if holds_any(self.home, _ONLY_IN_A_ROOT) and not is_a_profile(above) else above

    @property
    def own_profile(self) -> str:
        return self._root_profile if self.home == self.root else self.home.name

    @property
    def _root_profile(self) -> str:
        return self.package.profile if self.package else DEFAULT_PROFILE

    @cached_property
    def folders(self) -> list[Path]:
        """The root and every folder in `profiles/`: what Hermes has left of a deleted profile may hold secrets too."""
        with suppress(Unreadable):
            return list(dict.fromkeys([self.root, *subfolders(self.root / "profiles"), self.home]))
        return list(dict.fromkeys([self.root, self.home]))

    @cached_property
    def profiles(self) -> dict[str, Path]:
        live = {folder.name: folder for folder in self.folders[1:] if _is_live_profile(folder)}
        return {self._root_profile: self.root} | live | {self.own_profile: self.home}

    def place_of(self, folder: Path) -> str:
        """A folder of the home as a snapshot names it. Where a package was unpacked means nothing to anyone."""
        return display(self.package.file / folder.relative_to(self.home) if self.package else folder)

    def profiles_problem(self) -> Cause | None:
        """Why there may be more profiles than were found."""
        return why_unlisted(self.root / "profiles") if self.home == self.root else None

    @cached_property
    def guard(self) -> Guard:
        return Guard(self.folders)

    @property
    def looks_like_a_home(self) -> bool:
        """Whether it has some of Hermes's files, or is empty, as a new home is."""
        names = {path.name for path in children(self.home)}
        return not names or not names.isdisjoint(_SIGNS_OF_A_HOME)

    def select(self, profile: str | None) -> dict[str, Path]:
        if profile is None and self.home == self.root:
            return self.profiles
        name = profile or self.own_profile
        if name not in self.profiles:
            raise CaduceusError(
                f"{self.place_of(self.root)} has no profile '{name}'; it has: {', '.join(self.profiles)}"
            )
        return {name: self.profiles[name]}

    def contains(self, path: Path) -> bool:
        return any(real(path).is_relative_to(real(folder)) for folder in self.folders)

    def checkout(self) -> Path | None:
        """Hermes's own code, where an installer puts it."""
        elsewhere = () if self.package else (Path("/usr/local/lib/hermes-agent"), Path("/opt/hermes"))
        return next(filter(is_folder, (self.root / "hermes-agent", *elsewhere)), None)

    def baseline(self, given: Path | None) -> Path | None:
        if given is not None:
            if not is_folder(given):
                raise CaduceusError(f"--baseline {given} is not a folder; name the folder of Hermes's shipped skills")
            return (given / "skills" if is_folder(given / "skills") else given).absolute()
        named = "" if self.package else os.environ.get("HERMES_BUNDLED_SKILLS", "").strip()
        if named and is_folder(Path(named)):
            return Path(named).absolute()
        checkout = self.checkout()
        return checkout / "skills" if checkout else None


def _is_live_profile(folder: Path) -> bool:
    """A late process can make a deleted profile's folder again. A copy in git may have only its skills or memory."""
    if not PROFILE_NAME.fullmatch(folder.name) or folder.name == DEFAULT_PROFILE:
        return False
    if os.path.lexists(folder.parent / ".deleted" / folder.name):
        return False
    return is_a_profile(folder) or any(folder.glob("memories/*.md")) or any(folder.glob("skills/**/SKILL.md"))


def find_home(given: Path | None) -> Layout:
    """Find the home that was named, or the default one.

    The `home` of the result may be a zip or tar, yet to be unpacked.
    """
    candidates = [given] if given else _default_homes()
    for candidate in candidates:
        # Unlike pathlib, these leave an unknown `~name` alone and let a linked profile keep its name.
        home = Path(os.path.abspath(os.path.expanduser(candidate)))  # noqa: PTH100, PTH111
        try:
            if not os.path.isfile(home):  # noqa: PTH113 - `Path.is_file` raises where permission is denied
                children(home)
        except Missing:
            continue
        except Unreadable as error:
            raise CaduceusError(f"cannot read the Hermes home {home}: {problems.cause(error.cause)}") from error
        return Layout(home)
    looked = " or ".join(map(str, candidates))
    raise CaduceusError(f"no Hermes home at {looked}; name yours with --home DIR, or try --demo")


def _default_homes() -> list[Path]:
    if named := os.environ.get("HERMES_HOME", "").strip():
        return [Path(named)]
    usual = Path.home() / ".hermes"
    local_data = os.environ.get("LOCALAPPDATA") if sys.platform == "win32" else None
    return [Path(local_data, "hermes"), usual] if local_data else [usual]
