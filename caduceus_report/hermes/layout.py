"""Finding the home, its profiles and the shipped skills."""

import os
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from caduceus_report.errors import CaduceusError
from caduceus_report.fs.errors import Missing, Unreadable
from caduceus_report.fs.files import children, is_folder, real, subfolders, why_unlisted
from caduceus_report.hermes.io.guard import Guard
from caduceus_report.model import Cause
from caduceus_report.wording import problems

DEFAULT_PROFILE = "default"
_PROFILE_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_SIGNS_OF_A_HOME = """
    state.db config.yaml SOUL.md skills memories sessions cron kanban.db .env profiles plugins hermes-agent logs hooks
    kanban pending auth.json
    """.split()


@dataclass(frozen=True)
class Layout:
    """`home` is the folder that the user meant: the root, or one profile in it."""

    home: Path

    @property
    def root(self) -> Path:
        return self.home.parent.parent if self.home.parent.name == "profiles" else self.home

    @property
    def own_profile(self) -> str:
        return DEFAULT_PROFILE if self.home == self.root else self.home.name

    @cached_property
    def profiles(self) -> dict[str, Path]:
        found = {DEFAULT_PROFILE: self.root}
        with suppress(Unreadable):
            folders = subfolders(self.root / "profiles")
            found |= {f.name: f for f in folders if _PROFILE_NAME.fullmatch(f.name) and f.name != DEFAULT_PROFILE}
        return found | {self.own_profile: self.home}

    def profiles_problem(self) -> Cause | None:
        """Why there may be more profiles than were found."""
        return why_unlisted(self.root / "profiles") if self.home == self.root else None

    @cached_property
    def guard(self) -> Guard:
        return Guard(self.profiles.values())

    @property
    def looks_like_a_home(self) -> bool:
        """An empty folder is a new home."""
        names = {path.name for path in children(self.home)}
        return not names or not names.isdisjoint(_SIGNS_OF_A_HOME)

    def select(self, profile: str | None) -> dict[str, Path]:
        if profile is None and self.home == self.root:
            return self.profiles
        name = profile or self.own_profile
        if name not in self.profiles:
            raise CaduceusError(f"{self.root} has no profile '{name}'; it has: {', '.join(self.profiles)}")
        return {name: self.profiles[name]}

    def contains(self, path: Path) -> bool:
        return any(real(path).is_relative_to(real(folder)) for folder in self.profiles.values())

    def checkout(self) -> Path | None:
        """Hermes's own code, where an installer puts it."""
        candidates = (self.root / "hermes-agent", Path("/usr/local/lib/hermes-agent"), Path("/opt/hermes"))
        return next(filter(is_folder, candidates), None)

    def baseline(self, given: Path | None) -> Path | None:
        if given is not None:
            if not is_folder(given):
                raise CaduceusError(f"--baseline {given} is not a folder; name the folder of Hermes's shipped skills")
            return (given / "skills" if is_folder(given / "skills") else given).absolute()
        if (named := os.environ.get("HERMES_BUNDLED_SKILLS", "").strip()) and is_folder(Path(named)):
            return Path(named).absolute()
        checkout = self.checkout()
        return checkout / "skills" if checkout else None


def find_home(given: Path | None) -> Layout:
    candidates = [given] if given else _default_homes()
    for candidate in candidates:
        # Unlike pathlib, these leave an unknown `~name` alone and let a linked profile keep its name.
        home = Path(os.path.abspath(os.path.expanduser(candidate)))  # noqa: PTH100, PTH111
        try:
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
