"""Running the product: as a command in this process or another, or for the model that it reads."""

import io
import os
import subprocess
import sys
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

from caduceus_report import Home
from caduceus_report.cli import main
from caduceus_report.model import Transcript, load
from caduceus_report.pipeline.homes import reading

COMMAND = (sys.executable, "-m", "caduceus_report")


class Done(NamedTuple):
    status: int
    out: str
    err: str


@contextmanager
def environment(**variables):
    """`SOURCE_DATE_EPOCH` sets the product's clock, and `TZ` its zone."""
    reset_zone = getattr(time, "tzset", lambda: None)
    try:
        with mock.patch.dict(os.environ, {name: str(value) for name, value in variables.items()}):
            reset_zone()
            yield
    finally:
        reset_zone()


def run(*arguments, status=0, **variables):
    """Run a command in this process, and check its exit status unless that is None."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with environment(**variables), redirect_stdout(out), redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as ending:
            done = Done(ending.code, *(stream.buffer.getvalue().decode("utf-8", "replace") for stream in (out, err)))
    assert status in (None, done.status), done
    return done


def start(*arguments, env=None, **options):
    """Start a command as a process of its own."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], env=os.environ | (env or {}), **pipes | options)


def read_home(path, masks=True, **options):
    """The snapshot of a home, and its transcripts by session id."""
    with reading(Home(path=path, **options), masks=masks) as taken:
        bundle = taken.bundle
        return bundle.snapshot, {key.id: load(stored, Transcript) for key, stored in bundle.transcripts.items()}


def snapshot_of(path, **options):
    return read_home(path, **options)[0]
