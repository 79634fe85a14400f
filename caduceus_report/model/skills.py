"""Skills: where each came from, who used it, and the history of its files."""

import re

from caduceus_report.model.base import Count, Model, Place, Time, Word
from caduceus_report.model.history import Action, FileHistory, Revision

SKILL_FILE = "SKILL.md"
_COPY_ENDING = re.compile(r"~|[ ._-]+(?:bak|backup|old|orig|copy|副本|备份|\(\d+\)|\d{4}-?\d\d-?\d\d)(?![a-z])", re.I)


def is_named_as_copy(folder_name: str, name: str) -> bool:
    """Such as `deploy.bak-20261210` for a skill that calls itself `deploy`."""
    return folder_name.startswith(name) and _COPY_ENDING.match(folder_name, len(name)) is not None


class Status(Word):
    """What has become of a skill, judged by its SKILL.md alone."""

    UNTOUCHED = "untouched"
    UPSTREAM_NEWER = "upstream-newer"
    PATCHED = "patched"
    DRIFTED = "drifted"
    PATCHED_AND_DRIFTED = "patched-and-drifted"
    CREATED = "created"
    LOCAL = "local"
    ARCHIVED = "archived"
    DELETED = "deleted"


class Origin(Word):
    BUNDLED = "bundled"
    HUB = "hub"
    LOCAL = "local"
    EXTERNAL = "external"


class Shipped(Model):
    """What is known of a skill as Hermes or the hub supplied it.

    `verified` says that Hermes's own hash vouches for the baseline, `intact` that the folder on disk has that hash.
    `folder` holds today's shipped copy, and `upstream_text` is its SKILL.md where that is not the baseline.
    """

    verified: bool = False
    folder: str = ""
    intact: bool | None = None
    upstream_text: str | None = None
    source: str = ""
    installed_at: Time | None = None


class Counters(Model):
    """Hermes's own record of a skill."""

    views: Count | None = None
    uses: Count | None = None
    patches: Count | None = None
    last_used_at: Time | None = None
    last_patched_at: Time | None = None
    created_at: Time | None = None
    created_by: str = ""
    archived_at: Time | None = None
    state: str = ""
    pinned: bool = False


class UseKind(Word):
    LOADED = "loaded"
    INVOKED = "invoked"
    SCHEDULED = "scheduled"
    AUTO_LOADED = "auto-loaded"
    CONSULTED = "consulted"
    REVIEWED = "reviewed"


class Use(Model):
    kind: UseKind
    place: Place
    at: Time | None = None
    file: str = ""


class Skill(Model):
    """A skill, living or gone.

    `path` is the folder, or where it last was. `name` is from the frontmatter and need not be the folder's. `hidden_by`
    is the path of another live skill of this name, which Hermes lists in its place.
    """

    path: str
    name: str
    main: FileHistory
    status: Status = Status.LOCAL
    origin: Origin = Origin.LOCAL
    category: str = ""
    description: str = ""
    disabled: bool = False
    former_paths: list[str] = []
    linked_to: str = ""
    archived_in: str = ""
    shipped: Shipped | None = None
    counters: Counters | None = None
    uses: list[Use] = []
    supporting: list[FileHistory] = []
    hidden_by: str = ""

    @property
    def folder_name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def is_copy(self) -> bool:
        return is_named_as_copy(self.folder_name, self.name)

    @property
    def aliases(self) -> list[str]:
        return [self.path, self.path.removeprefix("skills/"), self.folder_name, self.name]

    @property
    def files(self) -> list[FileHistory]:
        return [self.main, *self.supporting]

    @property
    def working_uses(self) -> list[Use]:
        """Its uses, but for those of a background review, which reads a skill only to change it."""
        return [use for use in self.uses if use.kind is not UseKind.REVIEWED]

    @property
    def is_gone(self) -> bool:
        return self.status in (Status.ARCHIVED, Status.DELETED)

    @property
    def creation(self) -> Revision | None:
        return next((revision for revision in self.main.revisions if revision.action is Action.CREATED), None)

    @property
    def baseline(self) -> Revision | None:
        return self.main.baseline

    def relative(self, file: FileHistory) -> str:
        return file.path.removeprefix(f"{self.path}/")
