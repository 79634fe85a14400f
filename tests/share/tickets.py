"""Making a ticket as a user would, and reading all of it."""

import html
import json
import shutil
import zipfile
from functools import cached_property

from tests.support.running import run


def all_text_in(folder):
    """Of every file but the chart library, with HTML entities resolved."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and "vendor" not in path.parts)
    return html.unescape("\n".join(f"{path.relative_to(folder)}\n{path.read_text('utf-8')}" for path in files))


class Ticket:
    def __init__(self, folder, *arguments):
        self.path, self.folder = folder / "ticket.zip", folder / "ticket"
        self.done = run("share", "-o", self.path, *arguments)
        shutil.rmtree(self.folder, ignore_errors=True)
        with zipfile.ZipFile(self.path) as archive:
            archive.extractall(self.folder)

    @cached_property
    def text(self):
        return all_text_in(self.folder)

    @cached_property
    def snapshot(self):
        return json.loads((self.folder / "snapshot.json").read_text("utf-8"))

    @property
    def summary(self):
        return (self.folder / "summary.md").read_text("utf-8")

    def holds(self, *words):
        return {word for word in words if word in self.text}
