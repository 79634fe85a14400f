"""The command line: arguments, progress, messages and exit status."""

import gc
import signal
import sys
from contextlib import suppress

INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> None:
    try:
        gc.set_threshold(50_000)  # we make many objects and few cycles
        _end_on_any_signal_as_on_ctrl_c()
        from caduceus_report.cli.group import run  # not above, where Ctrl-C would print a traceback

        sys.exit(run(arguments))
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        sys.exit(INTERRUPTED)


def _end_on_any_signal_as_on_ctrl_c() -> None:
    """Unwinding removes the private copies."""
    for name in ("SIGTERM", "SIGHUP"):
        with suppress(AttributeError, ValueError):
            if signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
                signal.signal(getattr(signal, name), signal.default_int_handler)
