"""What a ticket hides beyond secrets: whatever says who the user is, and whatever might be a secret after all."""

import json
import re
from collections.abc import Collection

from caduceus_report.masking.judgement import HERMES_ID, is_random
from caduceus_report.masking.spans import mask_for

HOME_PLACEHOLDER = "$HERMES_HOME"

# A letter before a word may be the end of a JSON escape.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4}))"
_SLASH = r"(?:\\{0,8}/|\\{1,8}|%2[Ff])"
_NAME = r"""[^\s/\\"'`<>:;,()\[\]|*?%]+"""
_USER_FOLDER = re.compile(
    rf"(?:(?:[A-Za-z]:|/mnt/[a-z]){_SLASH}[Uu]sers|(?<!skills){_SLASH}(?:home|Users)){_SLASH}"
    rf"(?P<login>{_NAME}(?: {_NAME})?(?=\\+[A-Z.])|{_NAME})|{_START}/root(?![\w-])"
)
_EMAIL = re.compile(r"(?:(?<![\w.+%\\-])|(?<=\\[nrt]))[\w.+%-]{1,64}(?:@|%40)(?:[A-Za-z0-9-]{1,63}\.)+[A-Za-z]{2,}")
_CHAT_ID = re.compile(
    r"""((?:chat|user|channel|thread|guild|sender)[_ -]?id\\*["'`*]*\s?[:=]?[*\s]*\\*["'`]?"""
    r"""|(?:telegram|discord|slack|whatsapp|signal):(?:(?:dm|group|channel):)?|<[@#]!?)[-+]?[A-Z]?(?=[A-Z]*\d)[A-Z0-9]{5,}""",
    re.IGNORECASE,
)
_ID_AND_NUMBER = re.compile(r"id\W{0,40}[a-z]{0,40}\d")
_BEFORE_AN_ID = ("telegram:", "discord:", "slack:", "whatsapp:", "signal:", "<@", "<#")
_WORD = re.compile(r"(?:(?<![\w+\\-])|(?<=\\[nrt])|(?<=\\)(?![nrt]))[\w+-]{16,}={0,2}", re.ASCII)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_ORDINARY_NAMES = set(
    """
    admin agent app cli dashboard data debian default deploy dev dispatcher docker general hermes home human local
    main node none origin owner root runner server shared system test ubuntu unknown user work worker
    """.split()
)
_SHORTEST_RANDOM_RUN = 14


class Anonymiser:
    """`homes` are paths of the Hermes home, `identities` ids and names of people and chats, `keep` ids that stay."""

    def __init__(self, homes: Collection[str], identities: Collection[str], keep: Collection[str]) -> None:
        paths = [_SLASH.join(map(re.escape, re.split(r"[\\/]", home))) for home in _longest_first(homes) if home[3:]]
        logins = [folder["login"] for home in homes if (folder := _USER_FOLDER.search(home)) and folder["login"]]
        names = [name for name in [*identities, *logins] if _is_telling(name)]
        names += [json.dumps(name)[1:-1] for name in names]
        spellings = map(_pattern_for, _longest_first(names))
        self._names = {name.lower() for name in names}
        self._folder_names = {"home", "users", "/root", *(re.split(r"[\\/]", home)[-1].lower() for home in homes)}
        self._homes = re.compile(f"(?:{'|'.join(paths) or '(?!)'})(?![\\w-])", re.IGNORECASE | re.ASCII)
        self._identities = re.compile(f"{_START}(?:{'|'.join(spellings) or '(?!)'})(?![A-Za-z0-9])")
        self._keep = frozenset(keep)

    def mask(self, text: str) -> str:
        if text in self._keep:
            return text
        lower = text.lower()  # these patterns are slow, so each runs only where a plain search says it may match
        if any(name in lower for name in self._folder_names):
            text = _USER_FOLDER.sub("~", self._homes.sub(HOME_PLACEHOLDER, text))
        if "@" in text or "%40" in text:
            text = _EMAIL.sub(mask_for("email"), text)
        if any(name in lower for name in self._names):
            text = self._identities.sub(mask_for("identity"), text)
        if _ID_AND_NUMBER.search(lower) or any(word in lower for word in _BEFORE_AN_ID):
            text = _CHAT_ID.sub(r"\1" + mask_for("identity"), text)
        return _WORD.sub(self._mask_word, text)

    def _mask_word(self, match: re.Match[str]) -> str:
        word = match[0]
        if word in self._keep or HERMES_ID.fullmatch(word):
            return word
        runs = re.split(r"[-_+=]", word)
        is_mixed = not (word.islower() or word.isupper()) and len(word) >= 24 and len(runs) <= len(word) / 8
        is_opaque = any(len(run) >= _SHORTEST_RANDOM_RUN and is_random(run) for run in runs)
        return mask_for("random-word") if is_opaque or _UUID.search(word) or (is_mixed and is_random(word)) else word


def _longest_first(values: Collection[str]) -> list[str]:
    return sorted(set(values), key=lambda value: (-len(value), value))


def _pattern_for(name: str) -> str:
    """One word keeps its case, so that Will is not every will."""
    return f"(?i:{re.escape(name)})" if " " in name else re.escape(name)


def _is_telling(name: str) -> bool:
    return len(name.encode()) >= (5 if name.isdigit() else 3) and name.lower() not in _ORDINARY_NAMES
