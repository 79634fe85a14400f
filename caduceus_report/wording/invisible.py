"""Characters that cannot be seen, or that change the direction of text, spelled out as what they are."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import groupby

from caduceus_report.wording.language import tr

# Controls but for tab and the line ends, and what Unicode tells a renderer to ignore.
INVISIBLE = re.compile(
    "[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u2028-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_PLAIN_ASCII = bytes(range(0x20, 0x7F)) + b"\t\n\r"
_TAGS = 0xE0000  # added to an ASCII character, it gives its invisible twin
_EMOJI = "[\xa9\xae\u203c\u2049\u2122\u2139\u2194-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_FLAGS = "|".join("".join(chr(_TAGS + ord(letter)) for letter in f"gb{land}\x7f") for land in ("eng", "sct", "wls"))
_PART_OF_WRITING = re.compile(
    f"""(?<={_EMOJI}) (?: \ufe0f?\u200d(?={_EMOJI}) | [\ufe0e\ufe0f] )
      | (?<=[0-9\\#*]) \ufe0f (?=\u20e3)                                # a keycap
      | (?<=\U0001f3f4) (?:{_FLAGS})
      | (?<=[\u0600-\u0dff\u1000-\u109f\ufb50-\ufdff]) [\u200c\u200d]   # Persian and Indic spelling
      | (?<=[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]) \u200b           # between words in Thai and its like
      | (?<={_RIGHT_TO_LEFT}) [\u061c\u200e\u200f] | [\u061c\u200e\u200f] (?={_RIGHT_TO_LEFT})
      | (?<=[\u1820-\u18aa]) [\u180b-\u180f]                            # a form of a Mongolian letter
    """,
    re.VERBOSE,
)
# A character with the invisible ones after it and what they join it to. Cut apart, they would no longer be explained.
CLUSTER = re.compile(f".(?:{INVISIBLE.pattern}|(?<=[\u061c\u200d-\u200f]).|\u20e3)*", re.DOTALL)


def invisible_runs(text: str) -> Iterator[re.Match[str]]:
    """Find the invisible characters, except a few that emoji and some scripts need in just that place."""
    unusual = text.encode(errors="ignore").translate(None, _PLAIN_ASCII).decode()  # far quicker than searching it all
    for run in INVISIBLE.finditer(text) if INVISIBLE.search(unusual) else ():
        needed = _PART_OF_WRITING.match(text, run.start())
        if not needed or needed.end() < run.end():
            yield run


def visible(text: str, mark: Callable[[str], str] = str) -> str:
    """Spell out each run of invisible characters between ⟦ and ⟧, and pass that through `mark`."""
    pieces, done = [], 0
    for run in invisible_runs(text):
        groups = groupby(run[0], key=lambda character: 0x20 <= ord(character) - _TAGS < 0x7F)
        spelled = ((_hidden_text if is_text else _names)("".join(group)) for is_text, group in groups)
        pieces += [text[done : run.start()], *(mark(f"⟦{words}⟧") for words in spelled)]
        done = run.end()
    return "".join([*pieces, text[done:]])


def _hidden_text(tags: str) -> str:
    return tr("hidden text: {text}", text="".join(chr(ord(tag) - _TAGS) for tag in tags))


def _names(characters: str) -> str:
    if len(set(characters)) > 1:
        return " ".join(f"U+{ord(character):04X}" for character in characters)
    name = f"U+{ord(characters[0]):04X} {unicodedata.name(characters[0], '').lower()}".rstrip()
    return f"{name} ×{len(characters)}" if characters[1:] else name
