"""What every reader of one profile needs."""

from dataclasses import dataclass, field
from pathlib import Path

from caduceus_report.hermes.config import Config
from caduceus_report.hermes.file_times import FileTimes
from caduceus_report.hermes.git_history import GitHistory
from caduceus_report.hermes.io.clock import Clock
from caduceus_report.hermes.io.credential_files import Guard
from caduceus_report.hermes.io.source_log import Sources
from caduceus_report.model import Profile


@dataclass(frozen=True)
class Context:
    """One profile, as its readers see it.

    `previous` is the profile in the newest snapshot of the archive. Readers add to `binaries`, by digest. A home that
    `is_packed` came as a zip or tar, so no path that it names is looked for on this machine.
    """

    name: str
    home: Path
    checkout: Path | None
    baseline: Path | None
    guard: Guard
    config: Config
    clock: Clock
    sources: Sources
    now: float
    previous: Profile | None
    git: GitHistory
    binaries: dict[str, bytes]
    is_packed: bool
    file_times: FileTimes = field(default_factory=FileTimes)
