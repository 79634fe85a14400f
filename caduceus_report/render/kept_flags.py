"""The flags of each file, kept from build to build, since with no mark a review judges every past revision."""

from functools import partial

import msgspec

from caduceus_report.audit.flags import Flag, flags_of
from caduceus_report.model import FileHistory, Skill, TrackedFile
from caduceus_report.render.output import digest_of
from caduceus_report.render.writer import Writer


class KeptFlags:
    """Stands in for `flags_of`. Files are known by identity, so it serves one snapshot."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._flags: dict[int, list[list[Flag]]] = {}
        self._digests: dict[int, str] = {}

    def __call__(self, tracked: TrackedFile) -> list[list[Flag]]:
        if id(tracked.file) not in self._flags:
            inputs = "flags", tracked.kind, tracked.file.path, self._digest_of(tracked.skill or tracked.file)
            self._flags[id(tracked.file)] = self._writer.reused(inputs, partial(flags_of, tracked), list[list[Flag]])
        return self._flags[id(tracked.file)]

    def _digest_of(self, whole: Skill | FileHistory) -> str:
        """Digest all that a file is judged by: a skill's file is held against the skill's others."""
        if id(whole) not in self._digests:
            self._digests[id(whole)] = digest_of(msgspec.json.encode(whole))
        return self._digests[id(whole)]
