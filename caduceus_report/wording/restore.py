"""What `restore` reports, and the commands that it offers."""

from enum import Enum
from pathlib import Path

from caduceus_report.wording.commands import quoted
from caduceus_report.wording.language import message, tr, trn

_REMARKS = {
    "lost": message("{name} is lost: nothing holds it as it was then, so it was not written"),
    "replayed": message("{name} is only replayed from patches, and may differ from what the file held"),
    "masked": message("{name} still has masked secrets, which you must put back yourself"),
    "from-disk": message("{name} had masked lines, which were taken from the file as it is today"),
    "unsure": message("{name} changed at an unknown time, so it may have been different then"),
    "left-out": message("{name} was last written later and was left out, but may have existed then"),
    "never-read": message("{name} was too large, unreadable or a credential file, so no copy of it was kept"),
    "withheld": message("{name} may hold credentials or lies outside the skill, so it has no history; keep today's"),
}


class ShellStep(Enum):
    """A command for a POSIX shell, and for PowerShell."""

    MAKE_FOLDER = "mkdir {}", "New-Item -ItemType Directory -Path {}"
    MAKE_PARENTS = "mkdir -p {}", "New-Item -ItemType Directory -Force -Path {}"
    MOVE = "mv {} {}", "Move-Item -LiteralPath {} -Destination {}"
    COPY = "cp -R {} {}", "Copy-Item -Recurse -LiteralPath {} -Destination {}"
    KEEP = "cp -Rp {} {}", "Copy-Item -Recurse -Force -LiteralPath {} -Destination {}"
    MAKE_EXECUTABLE = "chmod u+x {}", ""


def script(steps: list[tuple[ShellStep, list[Path]]], system: str) -> str:
    """The steps as one command of several lines, which stops at the first that fails."""
    is_windows = system.startswith("Windows")
    lines = [step.value[is_windows].format(*(quoted(str(path), system) for path in paths)) for step, paths in steps]
    if is_windows:
        return ";\n".join(f"  {line} -ErrorAction Stop" for line in lines if line)
    return " &&\n".join(f"  {line}" for line in lines)


def remark(kind: str, name: str) -> str:
    return tr(_REMARKS[kind], name=name)


def wrote(count: int, folder: Path, path: str, label: str, when: str) -> str:
    return trn(
        "Wrote {count} file to {folder}: {path} at revision {label} ({when}).",
        "Wrote {count} files to {folder}: {path} at revision {label} ({when}).",
        count,
        folder=folder,
        path=path,
        label=label,
        when=when,
    )


def put_back(count: int, folder: Path, path: str) -> str:
    if not count:
        return tr("No entry of {path} is known to have been lost, so nothing was written.", path=path)
    return trn(
        "Wrote today's {path} to {folder}, with {count} lost entry put back at its end.",
        "Wrote today's {path} to {folder}, with {count} lost entries put back at its end.",
        count,
        folder=folder,
        path=path,
    )


def quota(used: int, limit: int) -> str:
    numbers = {"used": f"{used:,}", "limit": f"{limit:,}"}
    if used > limit:
        return tr(
            "It has {used} characters, over the quota of {limit}: shorten it, or Hermes will add nothing to it.",
            **numbers,
        )
    return tr("It has {used} characters, within the quota of {limit}.", **numbers)


def how_to_put_in_place(kept_in: Path | None) -> str:
    if kept_in:
        return tr(
            "The home was not changed. To put this in place, and keep the present version in {folder}:", folder=kept_in
        )
    return tr("The home was not changed. To put this in place:")


def belongs_at(path: str) -> str:
    return tr("Nothing else was changed. In the home, this belongs at {path}.", path=path)
