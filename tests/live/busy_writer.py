"""Stands in for a running Hermes until its input closes: `python busy_writer.py HOME JOURNAL_MODE`.

Each turn is one transaction that adds a session with its messages and retitles the first session with the turn's
number, so a torn copy shows. It never waits for a lock: meeting one ends it with an error.
"""

import sqlite3
import sys
import threading
from itertools import count
from pathlib import Path

MESSAGES_A_TURN = 3


def skill_of(turn):
    return "---\nname: busy\n---\n" + f"Turn {turn}.\n" * 500


def main(home, journal_mode):
    stop = threading.Event()
    threading.Thread(target=lambda: (sys.stdin.read(), stop.set()), daemon=True).start()
    connection = sqlite3.connect(home / "state.db", timeout=0)
    connection.executescript(f"PRAGMA journal_mode = {journal_mode}; PRAGMA synchronous = OFF; PRAGMA cache_size = 2")
    for turn in count(1):
        with connection:
            connection.execute("INSERT INTO sessions (id) VALUES (?)", (f"turn-{turn}",))
            message = (f"turn-{turn}", "user", "Words. " * 100)
            connection.executemany(
                "INSERT INTO messages (session_id, role, content) VALUES (?, ?, ?)", [message] * MESSAGES_A_TURN
            )
            connection.execute("UPDATE sessions SET title = ? WHERE id = 'first'", (turn,))
        if turn % 3 == 0:
            is_blocked, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            assert not is_blocked
        (home / "skills/busy/.draft").write_text(skill_of(turn), newline="\n")
        (home / "skills/busy/.draft").replace(home / "skills/busy/SKILL.md")
        if turn == 1:
            print("writing", flush=True)
        if stop.wait(0.02):
            break
    connection.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
