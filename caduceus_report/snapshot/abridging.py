"""Cutting long texts short. It comes after masking, which would not know the half of a secret."""

from caduceus_report.model import FileHistory, Snapshot, one_line, shorten

LONGEST_RATIONALE = 1500
LONGEST_OPENING = 120
LOG_TAIL_LINES = 60


def abridge(snapshot: Snapshot) -> None:
    for profile in snapshot.profiles:
        for session in profile.sessions:
            session.opening = one_line(session.opening, LONGEST_OPENING)
        for file in profile.files():
            _abridge_history(file)
    for task in (task for board in snapshot.boards for task in board.tasks):
        task.log_tail = "\n".join(task.log_tail.split("\n")[-LOG_TAIL_LINES:])


def _abridge_history(file: FileHistory) -> None:
    rationales = [revision.rationale for revision in file.revisions] + [attempt.rationale for attempt in file.attempts]
    for rationale in filter(None, rationales):
        rationale.text = shorten(rationale.text, LONGEST_RATIONALE)
    for hint in (hint for revision in file.revisions for hint in revision.hints):
        hint.detail = shorten(hint.detail, LONGEST_RATIONALE)
    for attempt in file.attempts:
        attempt.error = shorten(attempt.error, LONGEST_RATIONALE)
