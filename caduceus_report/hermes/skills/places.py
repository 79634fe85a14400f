"""The folders that hold skills, and which of them a path in a record means."""

import os
import posixpath
from pathlib import Path

from caduceus_report.fs.files import display, real
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.paths import HomePaths, is_absolute, normalised


class Places:
    """The roots that hold skills.

    A skill's path starts with `skills`, or with the path of one of the `external` roots. `external` gives the folder to
    search for each, or None where that is not to be looked for on this machine. `create_dir` is the root that receives
    new skills: absolute, or relative to `skills/`.
    """

    def __init__(self, context: Context, paths: HomePaths) -> None:
        self._paths = paths
        self.external: dict[str, Path | None] = {}
        self._spellings: dict[str, str] = {}  # a root as records may spell it, and as we do
        home, own = context.home, real(context.home / "skills")
        for root in context.config.extra_skill_folders():
            if real(root).is_relative_to(own):
                continue
            spellings = [real(root), root, *([root.relative_to(home)] if root.is_relative_to(home) else [])]
            prefix = normalised(display(spellings[-1 if context.is_packed else 0]))
            is_elsewhere = context.is_packed and not real(root).is_relative_to(real(home))
            self.external[prefix] = None if is_elsewhere else root
            self._spellings |= {normalised(display(spelling)): prefix for spelling in spellings}
        root = real(home / _expanded(context.config.section("skills").text("create_dir") or "skills"))
        self.create_dir = display(root.relative_to(own) if root.is_relative_to(own) else root)

    def learn(self, folder: str) -> None:
        """Learn a former place of the home from a folder that Hermes gave for a skill."""
        if not self._as_external(normalised(folder)):
            self._paths.learn(folder)

    def of_folder(self, folder: str) -> str:
        """Give the skill's path for a folder, which is absolute or relative to `skills/`."""
        return self.of_path(folder) if is_absolute(normalised(folder)) else posixpath.join("skills", normalised(folder))

    def of_path(self, typed: str) -> str:
        path = normalised(typed)
        if external := self._as_external(path):
            return external
        relative = self._paths.relative(path)
        return (self._as_external(relative) or relative) if relative else path

    def _as_external(self, path: str) -> str | None:
        found = (ours + path[len(root) :] for root, ours in self._spellings.items() if path.startswith(f"{root}/"))
        return next(found, None)


def _expanded(path: str) -> str:
    return os.path.expanduser(os.path.expandvars(path.replace("\0", "")))  # noqa: PTH111 - pathlib's can raise
