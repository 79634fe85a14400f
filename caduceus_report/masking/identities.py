"""What a ticket hides beyond secrets: whatever says who the user is, and whatever might be a secret after all."""

import re
from collections.abc import Collection

from caduceus_report.masking.judgement import HERMES_ID, is_random
from caduceus_report.masking.names import SLASH, USER_FOLDER, WORD_START, spellings_of
from caduceus_report.masking.needles import Needles
from caduceus_report.masking.numbers import mask_numbers
from caduceus_report.masking.spans import mask_for

HOME_PLACEHOLDER = "$HERMES_HOME"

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
_SHORTEST_RANDOM_RUN = 14


class Anonymiser:
    """`homes` are paths of the Hermes home, `identities` ids, names and logins, `keep` ids that stay.

    `country` is where the user probably lives, for phone numbers that are written without its code.
    A login in the path of a home is masked too, unless it is an `everyday` word.
    """

    def __init__(
        self,
        homes: Collection[str],
        identities: Collection[str],
        keep: Collection[str],
        country: str | None = None,
        everyday: Collection[str] = (),
    ) -> None:
        paths = [SLASH.join(map(re.escape, re.split(r"[\\/]", home))) for home in _longest_first(homes) if home[3:]]
        logins = [folder["login"] for home in homes if (folder := USER_FOLDER.search(home)) and folder["login"]]
        names = (*identities, *(login for login in logins if login not in everyday))
        self._names = Needles({form.encode() for name in names for form in spellings_of(name)})
        self._folder_names = {"home", "users", "/root", *(re.split(r"[\\/]", home)[-1].lower() for home in homes)}
        self._homes = re.compile(f"(?:{'|'.join(paths) or '(?!)'})(?![\\w-])", re.IGNORECASE | re.ASCII)
        self._keep = frozenset(keep)
        self._country = country

    def mask(self, text: str) -> str:
        if text in self._keep:
            return text
        lower = text.lower()  # these patterns are slow, so each runs only where a plain search says it may match
        if any(name in lower for name in self._folder_names):
            text = USER_FOLDER.sub("~", self._homes.sub(HOME_PLACEHOLDER, text))
        if "@" in text or "%40" in text:
            text = _EMAIL.sub(mask_for("email"), text)
        text = self._without_names(text)
        if _ID_AND_NUMBER.search(lower) or any(word in lower for word in _BEFORE_AN_ID):
            text = _CHAT_ID.sub(r"\1" + mask_for("identity"), text)
        return _WORD.sub(self._mask_word, mask_numbers(text, self._country))

    def _without_names(self, text: str) -> str:
        if not (found := {name.decode() for _, name in self._names.find(text.encode())}):
            return text
        names = "|".join(map(_pattern_for, _longest_first(found)))
        return re.sub(rf"(\[masked:[\w-]+\])|{names}", lambda match: match[1] or mask_for("identity"), text)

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
    """A name is a whole word, except in Chinese, which has no spaces."""
    if name.startswith("\\u") or name[0] >= "\u3040":
        return re.escape(name)
    return WORD_START + re.escape(name) + ("(?![A-Za-z0-9])" if name[-1].isdigit() else "(?![A-Za-z])")
