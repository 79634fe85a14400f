"""Hermes's own HTML export, for comparison. Hermes contacts outside hosts, so it never runs with a network."""

import os
import shutil
import sys
from pathlib import Path

from bench.costs import Cost, Failed, best_of, cost_of


def require_isolation() -> None:
    try:
        cost_of([sys.executable, "-c", ""], offline=True)
    except Failed as error:
        raise Failed(f"--hermes needs a network namespace from `unshare --net`, and has none: {error}") from error


def export_cost(hermes: Path, database: Path, scratch: Path, repeats: int) -> Cost:
    """It gets a copy of the database and nothing else: no key, from a file or from the environment."""
    home = scratch / "hermes-home"
    home.mkdir()
    shutil.copyfile(database, home / "state.db")
    env = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(home), "HERMES_HOME": str(home)}
    page = home / "export.html"
    command = [hermes, "sessions", "export", "--format", "html", page]
    cost_of(command, env, offline=True)  # the first run may migrate and index the database, which is no part of it
    if not page.exists():
        raise Failed(f"{hermes} wrote no export")
    cost = best_of([cost_of(command, env, offline=True) for _ in range(repeats)])
    shutil.rmtree(home)
    return cost
