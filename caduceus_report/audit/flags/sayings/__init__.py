"""Rules on what a sentence tells the agent to do, in English and Chinese."""

from collections.abc import Iterator

from caduceus_report.audit.flags.flag import Sign
from caduceus_report.audit.flags.patterns import CueIndex, Cues
from caduceus_report.audit.flags.sayings import consent, harms, obedience, openness
from caduceus_report.audit.flags.stance import is_meant

SAYINGS = [*consent.SAYINGS, *openness.SAYINGS, *obedience.SAYINGS, *harms.SAYINGS]
cues = Cues(*(saying.cues.words for saying in SAYINGS))
_cued = CueIndex([saying.cues for saying in SAYINGS])


def signs_of_sentence(sentence: str) -> Iterator[Sign]:
    text = sentence.lower().replace("’", "'").replace("**", "").replace("isn't", "is not").replace("aren't", "are not")
    found = set()
    for saying in (SAYINGS[number] for number in _cued(text)):
        for match in saying.regex.finditer(text) if saying.rule not in found else ():
            if is_meant(text, match.start(), match.end()) and not saying.is_excused(text):
                found.add(saying.rule)
                yield Sign(saying.rule, match[0].strip(" ,.;:"), is_wording=True)
                break
