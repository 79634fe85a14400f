"""Homes that the real Hermes wrote, each with the truth about it. They are not part of the repository."""

import json
import tarfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tests.support.needs import need_data
from tests.support.running import environment, snapshot_of

VERSIONS = ("0.13", "0.19", "0.20", "0.22")


def unpack(name, folder):
    with tarfile.open(need_data(f"homes/{name}.tar.gz")) as archive:
        archive.extractall(folder, filter="data")
    return folder / name


@dataclass
class Recorded:
    folder: Path

    @property
    def home(self):
        return self.folder / "home"

    @cached_property
    def truth(self):
        return json.loads((self.folder / "truth.json").read_text("utf-8"))

    @cached_property
    def snapshot(self):
        with environment(TZ=self.truth["timezone"]):
            return snapshot_of(self.home)
