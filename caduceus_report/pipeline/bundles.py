"""What a command works on: the home as it is now, or the stored snapshot that `--from` names."""

from collections.abc import Iterator
from contextlib import contextmanager

from caduceus_report.audit.lookup import no_such
from caduceus_report.errors import CaduceusError
from caduceus_report.model import Bundle
from caduceus_report.pipeline.homes import Home, PathLike, Taken, reading
from caduceus_report.pipeline.stored import Location
from caduceus_report.progress import Progress, silently
from caduceus_report.snapshot.glance import Question
from caduceus_report.store.spool import open_spool


@contextmanager
def home_or_snapshot(
    home: Home,
    snapshot: PathLike | None,
    progress: Progress = silently,
    *,
    about: Question | None = None,
    masks: bool = True,
) -> Iterator[Taken]:
    """Read the home, or open `snapshot` if one is named. A question `about` some files gets one profile."""
    if snapshot is None:
        with reading(home, progress, about=about, masks=masks) as taken:
            yield taken
        return
    if home.path or home.demo:
        raise CaduceusError("--from reads a snapshot, so it cannot go with --home or --demo")
    location = Location.of(snapshot)
    with open_spool() as spool:
        bundle = location.salvage(spool, with_bodies=about is None)
        if name := home.profile or (bundle.snapshot.profiles[0].name if about else None):
            bundle = one_profile(bundle, name)
        yield Taken(bundle, None, location.entry.path if location.entry else None, spool)


def one_profile(bundle: Bundle, name: str) -> Bundle:
    if bundle.snapshot.profile(name) is None:
        raise no_such("profile", name, [profile.name for profile in bundle.snapshot.profiles])
    return bundle.with_profiles({name})
