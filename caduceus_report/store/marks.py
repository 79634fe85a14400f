"""The archive's `marks.json`. It stands beside the snapshots, so pruning or migrating them leaves it as it is."""

import msgspec

from caduceus_report.fs import private
from caduceus_report.model.marks import Marks
from caduceus_report.store.archive import Archive
from caduceus_report.store.versions import DECODING_ERRORS

FILE = "marks.json"


def read_marks(archive: Archive) -> Marks | None:
    """Read the marks, of which a new archive has none. Returns None if the file is damaged."""
    try:
        return msgspec.json.decode((archive.folder / FILE).read_bytes(), type=Marks)
    except (FileNotFoundError, NotADirectoryError):
        return Marks()
    except DECODING_ERRORS:
        return None


def write_marks(archive: Archive, marks: Marks) -> None:
    """Replace the marks. The caller holds the archive's lock."""
    with private.replacing(archive.folder / FILE) as file:
        file.write(msgspec.json.encode(marks))
