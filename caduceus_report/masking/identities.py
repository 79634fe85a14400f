"""What a ticket hides beyond secrets: whatever says who the user is, and whatever might be a secret after all."""

import re
from collections.abc import Collection

from caduceus_report.masking.judgement import is_random
from caduceus_report.masking.spans import mask_for

HOME_PLACEHOLDER = "$HERMES_HOME"

# A letter before a word may be the end of a JSON escape.
_START = r"(?:(?<![A-Za-z0-9_])|(?<=\\[nrt]))"
_SLASH = r"(?:\\*/|\\+|%2[Ff])"
_NAME = r"""[^\s/\\"'`<>:;,()\[\]|*?%]+"""
_USER_FOLDER = re.compile(
    rf"(?:[A-Za-z]:|/mnt/[a-z])?{_SLASH}(?i:home|users){_SLASH}(?:{_NAME}(?: {_NAME})?(?=\\+[A-Z.])|{_NAME})"
    rf"|{_START}/root(?![\w-])"
)
_EMAIL = re.compile(r"(?:(?<![\w.+%\\-])|(?<=\\[nrt]))[\w.+%-]{1,64}(?:@|%40)(?:[A-Za-z0-9-]{1,63}\.)+[A-Za-z]{2,}")
_CHAT_ID = re.compile(
    r"""((?:chat|user|channel|thread|guild|sender)[_ -]?id\\*["'`*]*\s?[:=]?[*\s]*\\*["'`]?"""
    r"""|(?:telegram|discord|slack|whatsapp|signal):(?:(?:dm|group|channel):)?|<[@#]!?)[-+]?[A-Z]?(?=[A-Z]*\d)[A-Z0-9]{5,}""",
    re.IGNORECASE,
)
_WORD = re.compile(r"(?:(?<![\w+\\-])|(?<=\\[nrt])|(?<=\\)(?![nrt]))[\w+-]{16,}={0,2}", re.ASCII)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_SESSION_ID = re.compile(r"\d{8}_\d{6}_[0-9a-f]{6,8}|cron_[0-9a-f]{12}_\d{8}_\d{6}")
_ORDINARY_NAMES = {"user", "default", "local", "unknown", "none", "agent", "hermes", "cli", "origin", "home", "general"}
_SHORTEST_RANDOM_RUN = 14


class Anonymiser:
    """`homes` are paths of the Hermes home, `identities` ids and names of people and chats, `keep` ids that stay."""

    def __init__(self, homes: Collection[str], identities: Collection[str], keep: Collection[str]) -> None:
        paths = [
            _SLASH.join(map(re.escape, re.split(r"[\\/]", home))) for home in _longest_first(homes) if len(home) > 3
        ]
        names = [re.escape(name) for name in _longest_first(identities) if _is_telling(name)]
        self._homes = re.compile("|".join(paths) or "(?!)", re.IGNORECASE)
        self._identities = re.compile(f"{_START}(?:{'|'.join(names)})(?![A-Za-z0-9_])" if names else "(?!)")
        self._keep = frozenset(keep)

    def mask(self, text: str) -> str:
        if text in self._keep:
            return text
        text = _USER_FOLDER.sub("~", self._homes.sub(HOME_PLACEHOLDER, text))
        if "@" in text or "%40" in text:
            text = _EMAIL.sub(mask_for("email"), text)
        text = _CHAT_ID.sub(r"\1" + mask_for("identity"), self._identities.sub(mask_for("identity"), text))
        return _WORD.sub(self._mask_word, text)

    def _mask_word(self, match: re.Match[str]) -> str:
        word = match[0]
        if word in self._keep or _SESSION_ID.fullmatch(word):
            return word
        runs = re.split(r"[-_+=]", word)
        is_mixed = not (word.islower() or word.isupper()) and len(word) >= 24 and len(runs) <= len(word) / 8
        is_opaque = any(len(run) >= _SHORTEST_RANDOM_RUN and is_random(run) for run in runs)
        return mask_for("random-word") if is_opaque or _UUID.search(word) or (is_mixed and is_random(word)) else word


def _longest_first(values: Collection[str]) -> list[str]:
    return sorted(set(values), key=lambda value: (-len(value), value))


def _is_telling(name: str) -> bool:
    return len(name.encode()) >= (5 if name.isdigit() else 3) and name.lower() not in _ORDINARY_NAMES
