"""Prints rows as CSV that Excel opens rightly, and in which no text becomes a formula."""

import csv
import io
import sys
import unicodedata
from collections.abc import Iterable, Sequence

from caduceus_report.cli.terminal import harmless
from caduceus_report.model import shorten

_FORMULA_SIGNS = ("=", "+", "-", "@")
_LONGEST_CELL = 32_000  # Excel spills a longer one into new rows


def print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, in which numbers stay numbers and None is an empty cell."""
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(header)
    writer.writerows(map(_cell, row) for row in rows)
    # As bytes, whatever the console's encoding. Without the byte order mark Excel assumes the local code page.
    sys.stdout.buffer.write(table.getvalue().encode("utf-8-sig", "backslashreplace"))
    sys.stdout.buffer.flush()


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = shorten(harmless(value), _LONGEST_CELL)
    # East Asian editions take the full-width signs for formulas too.
    is_formula = unicodedata.normalize("NFKC", text.lstrip()[:1]).startswith(_FORMULA_SIGNS)
    return f"'{text}" if is_formula else text
