"""Keeping output out of the home that a stored snapshot was taken from."""

from pathlib import Path

from caduceus_report.fs.files import is_folder
from caduceus_report.hermes.layout import Layout
from caduceus_report.model import Snapshot
from caduceus_report.pipeline.homes import Home


def refuse_inside_its_home(snapshot: Snapshot, path: Path, what: str) -> None:
    """Refuse a path in that home, which may be on this machine."""
    root = Path(snapshot.home.replace("\0", ""))
    if root.is_absolute() and is_folder(root) and Layout(root).contains(path):
        Home(path=root).refuse_inside(path, what)
