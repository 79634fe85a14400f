"""Writing an earlier skill, soul, script or memory to a folder, with the steps that would put it in place."""

import shutil
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from caduceus_report.audit.file_lookup import files_named
from caduceus_report.audit.restoration import Past, PastFile, Restoration
from caduceus_report.errors import CaduceusError, plain_errors
from caduceus_report.fs import private
from caduceus_report.fs.files import exists, is_folder, real
from caduceus_report.hermes.layout import is_a_profile
from caduceus_report.model import Profile, Snapshot
from caduceus_report.pipeline.bundles import home_or_snapshot
from caduceus_report.pipeline.homes import Home, PathLike
from caduceus_report.pipeline.outside import refuse_inside_its_home
from caduceus_report.progress import Progress, silently
from caduceus_report.wording.restore import ShellStep


@dataclass(frozen=True)
class RestoreChoice:
    """What to restore. `revision` is a label as `log` prints it. With `forgotten`, `name` is a memory file."""

    name: str
    revision: str | None = None
    at: float | None = None
    forgotten: bool = False


@dataclass(frozen=True)
class Restored:
    """What `restore` wrote.

    `steps` put it in place, if its home is a folder on this machine, and keep what is there now in `kept_in`.
    """

    restoration: Restoration
    snapshot: Snapshot
    steps: list[tuple[ShellStep, list[Path]]]
    kept_in: Path | None


@plain_errors()
def restore_to(
    output: Path, wanted: RestoreChoice, home: Home, snapshot: PathLike | None = None, progress: Progress = silently
) -> Restored:
    if snapshot is None:
        home.refuse_inside(output, "the folder")
    if exists(output) and (not output.is_dir() or any(output.iterdir())):
        raise CaduceusError(f"{output} exists, and `restore` never overwrites; give -o a new or empty folder")
    with home_or_snapshot(home, snapshot, progress, about=partial(files_named, name=wanted.name), masks=False) as taken:
        refuse_inside_its_home(taken.bundle.snapshot, output, "the folder")
        [profile] = taken.bundle.snapshot.profiles
        past = Past(taken.bundle, taken.previous.profile(profile.name) if taken.previous else None)
        if wanted.forgotten:
            restoration = past.with_forgotten(wanted.name)
        else:
            restoration = past.as_it_was(wanted.name, wanted.revision, wanted.at)
    if files := [file for file in restoration.files if file.content is not None]:
        _write(output, files)
    is_written = bool(files) and files[0] is restoration.files[0]
    has_place = not taken.bundle.snapshot.is_demo and _has_place_here(profile, restoration, is_live=snapshot is None)
    if not (is_written and has_place):
        return Restored(restoration, taken.bundle.snapshot, [], None)
    target, folder = real(Path(profile.path, restoration.path)), real(output)
    kept_in = _free_name(folder) if exists(target) else None
    return Restored(restoration, taken.bundle.snapshot, _steps(restoration, folder, target, kept_in), kept_in)


def _has_place_here(profile: Profile, restoration: Restoration, is_live: bool) -> bool:
    """A stored snapshot may be anybody's, so it gets no commands for a place outside a Hermes home."""
    if "\0" in profile.path or not is_folder(Path(profile.path)):
        return False
    return is_live or (is_a_profile(Path(profile.path)) and _stays_inside(restoration.path))


def _stays_inside(path: str) -> bool:
    parts = Path(path)
    return bool(parts.parts) and ".." not in parts.parts and "\0" not in path and not parts.anchor


def _write(output: Path, files: list[PastFile]) -> None:
    """All of them, or none."""
    if bad := next((file for file in files if not _stays_inside(file.name)), None):
        raise CaduceusError(f"the snapshot names a file {bad.name!r}, which would lie outside {output}")
    was_there = output.is_dir()
    try:
        for file in files:
            private.make_folder((path := output / file.name).parent)
            with private.create(path) as written:
                written.write(file.content or b"")
            if file.executable:
                path.chmod(0o700)
    except BaseException:
        for path in list(output.iterdir()) if was_there else [output]:
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)
        raise


def _free_name(folder: Path) -> Path:
    names = (Path(f"{folder}.before" + (f"-{number}" if number > 1 else "")) for number in count(1))
    return next(path for path in names if not exists(path))


def _steps(
    restoration: Restoration, folder: Path, target: Path, kept_in: Path | None
) -> list[tuple[ShellStep, list[Path]]]:
    """The present version goes outside the home, where Hermes would not load it as a second skill."""
    steps = [(ShellStep.MAKE_FOLDER, [kept_in])] if kept_in else [(ShellStep.MAKE_PARENTS, [target.parent])]
    if not restoration.is_folder:
        steps += [(ShellStep.KEEP, [target, kept_in])] if kept_in else []
        steps.append((ShellStep.COPY, [folder / restoration.files[0].name, target]))
        return steps + [(ShellStep.MAKE_EXECUTABLE, [target])] * restoration.files[0].executable
    steps += [(ShellStep.MOVE, [target, kept_in])] if kept_in else []
    steps.append((ShellStep.COPY, [folder, target]))
    for name in restoration.untracked:
        if kept_in and _stays_inside(name) and exists(target / name):
            steps += [(ShellStep.MAKE_PARENTS, [(target / name).parent])] * ("/" in name)
            steps.append((ShellStep.KEEP, [kept_in / target.name / name, target / name]))
    return steps
