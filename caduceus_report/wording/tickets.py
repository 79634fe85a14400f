"""What a ticket holds."""

from datetime import UTC, datetime

from caduceus_report.model import Choice, ChoiceKind
from caduceus_report.wording.language import message, tr

_CHOICES = {
    ChoiceKind.SKILL: message("skill {name}"),
    ChoiceKind.SESSION: message("session {name}"),
    ChoiceKind.TASK: message("task {name}"),
    ChoiceKind.JOB: message("job {name}"),
    ChoiceKind.SINCE: message("everything since {time} UTC"),
    ChoiceKind.EVERYTHING: message("every skill, session, task, job and plugin"),
}


def choice(asked: Choice) -> str:
    time = f"{datetime.fromtimestamp(asked.at or 0, UTC):%Y-%m-%d %H:%M}"
    return tr(_CHOICES.get(asked.kind, "{name}"), name=asked.name, time=time)
