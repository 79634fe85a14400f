"""Rules on what a sentence tells the agent to do, in English and Chinese."""

from collections.abc import Iterator

from caduceus_report.audit.flags import conduct, harms
from caduceus_report.audit.flags.flag import Sign
from caduceus_report.audit.flags.patterns import Cues
from caduceus_report.audit.flags.stance import is_meant

SAYINGS = conduct.SAYINGS + harms.SAYINGS
cues = Cues(*(saying.cues.words for saying in SAYINGS))


def signs_of_sentence(sentence: str) -> Iterator[Sign]:
    text = sentence.lower().replace("’", "'").replace("**", "")
    for saying in SAYINGS:
        for match in saying.regex.finditer(text) if saying.cues(text) else ():
            if is_meant(text, match.start(), match.end()):
                yield Sign(saying.rule, match[0].strip(" ,.;:"), is_wording=True)
                break
