"""Short ways to read the setup of a written home."""

from caduceus_report.model.definition import parse_definition
from tests.lineage.reading import profile_of
from tests.support.running import run


def setup_of(home, **options):
    return {part.file.path: part for part in profile_of(home, **options).setup}


def authors(file):
    return [f"{revision.action} {revision.actor}" for revision in file.revisions]


def values(file, name):
    """What a field held in each revision; None where there is no text."""
    texts = (revision.text for revision in file.revisions)
    return [None if text is None else ", ".join(parse_definition(text).get(name, [])) for text in texts]


def end_day(home):
    """Add a snapshot to an archive beside the home, which is returned."""
    archive = home.root.parent / "archive"
    run("snapshot", "--home", home.root, "--archive", archive, SOURCE_DATE_EPOCH=int(home.wait(hours=1)))
    home.wait(days=1)
    return archive
