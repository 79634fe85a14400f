"""The least that any HTML export must do: select the text of every message, escape it and write it.

Usage: python floor.py OUTPUT DATABASE...
"""

import html
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing

COLUMNS = ("content", "tool_calls", "reasoning", "reasoning_content")


def texts_in(path: str) -> Iterator[str]:
    with closing(sqlite3.connect(path)) as database:
        present = [name for (name,) in database.execute("SELECT name FROM pragma_table_info('messages')")]
        for row in database.execute(f"SELECT {', '.join(name for name in COLUMNS if name in present)} FROM messages"):
            for cell in row:
                if isinstance(cell, str):
                    yield cell


if __name__ == "__main__":
    with open(sys.argv[1], "w", encoding="utf-8") as output:  # noqa: PTH123 - importing pathlib would raise the floor
        for database_path in sys.argv[2:]:
            output.writelines(map(html.escape, texts_in(database_path)))
