"""What every reader of one profile needs."""

from dataclasses import dataclass
from pathlib import Path

from caduceus_report.hermes.config import Config
from caduceus_report.hermes.io.clock import Clock
from caduceus_report.hermes.io.guard import Guard
from caduceus_report.hermes.io.source_log import Sources
from caduceus_report.model import Profile


@dataclass(frozen=True)
class Context:
    """`previous` is the profile in the newest snapshot of the archive."""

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
