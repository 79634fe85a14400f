"""Skills that Hermes pasted into a user's message: by slash command, bundle, cron job or channel."""

import re
from collections.abc import Iterator

from caduceus_report.hermes.evidence.notes import Note, SkillAddress, TextPool
from caduceus_report.hermes.evidence.turns import Moment
from caduceus_report.hermes.sessions.transcript import INSTRUCTION_MARK
from caduceus_report.lineage.evidence import Fidelity, finite
from caduceus_report.model import Proof, Use, UseKind

_MARKER = re.compile(
    r'^\[(?:IMPORTANT: The user has invoked the "(?P<invoked>[^"\n]+)" skill, indicating'
    r'|IMPORTANT: The "(?P<bound>[^"\n]+)" skill is auto-loaded'
    r'|Loaded as part of the stacked skill invocation "(?P<stacked>[^"\n]+)"'
    r'|Loaded as part of the "[^"\n]+" skill bundle).*\n\n',
    re.M,
)
_DIRECTORY = re.compile(r"\n\n\[Skill directory: (.+)\]")


def injected(moment: Moment, pool: TextPool) -> Iterator[Note]:
    text = moment.message.text
    markers = list(_MARKER.finditer(text)) if "[IMPORTANT: The " in text else []
    for marker, following in zip(markers, [*markers[1:], None], strict=False):
        block = text[marker.end() : following.start() if following else None]
        directory = _DIRECTORY.search(block)
        body, instruction, _ = block[: directory.start() if directory else None].partition(INSTRUCTION_MARK)
        folder = directory[1] if directory else ""
        name = marker["invoked"] or marker["bound"] or marker["stacked"] or re.split(r"[\\/]", folder)[-1]
        address = SkillAddress(name, folder=folder)
        yield Note(address, Use(_kind_of_use(moment, marker), moment.place, finite(moment.at)))
        if directory or instruction or following:  # otherwise nothing shows where the skill ends
            yield Note(address, moment.witness(pool(body.strip() + "\n"), Proof.INJECTION, Fidelity.ALTERED))


def _kind_of_use(moment: Moment, marker: re.Match[str]) -> UseKind:
    if moment.conversation.session.source == "cron":
        return UseKind.SCHEDULED
    return UseKind.AUTO_LOADED if marker["bound"] else UseKind.INVOKED
