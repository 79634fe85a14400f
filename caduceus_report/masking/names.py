"""The words by which people are known: the parts and spellings of their names, and their logins."""

import json
import re
from collections.abc import Iterator

SLASH = r"(?:\\{0,8}/|\\{1,8}|%2[Ff])"
WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4}))"  # a letter may be the end of a JSON escape

_FOLDER_NAME = r"""[^\s/\\"'`<>:;,()\[\]|*?%]+"""
USER_FOLDER = re.compile(
    rf"(?:(?:[A-Za-z]:|/mnt/[a-z]){SLASH}[Uu]sers|(?<!skills){SLASH}(?:home|Users)){SLASH}"
    rf"(?P<login>{_FOLDER_NAME}(?: {_FOLDER_NAME})?(?=\\+[A-Z.])|{_FOLDER_NAME})|{WORD_START}/root(?![\w-])"
)
_STARTS_A_PATH = re.compile(WORD_START)
_LOGIN = r"([A-Za-z][\w.-]{2,31}+)"
_LOGIN_PLACES = {
    ("@",): re.compile(rf"\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id)[ :][^\n|;&@]{{0,200}}?(?<=[ /\"']){_LOGIN}@[\w\[]"),
    (":~", ":/", " ~ %", "]$", "]#"): re.compile(
        rf"(?:(?<![\w.\\-])|(?<=\\n)){_LOGIN}@([A-Za-z][\w-]*+)(?::[~/][^\s$#]*+[$#]| ~ %| \S++\][$#])"
    ),
    ("uid=", "USER", "LOGNAME="): re.compile(rf"(?:uid=\d+\(|(?:\b|\\n)(?:SUDO_USER|USER|USERNAME|LOGNAME)=){_LOGIN}"),
}
_PART = re.compile(r"[^\W\d_]+")
_CHINESE_NAME = re.compile(r"[\u3400-\u9fff]{3,4}")
_SHORTEST_IN_SMALL_LETTERS = 5  # Will is not every will
# Accounts that are nobody's, the words of which chats' names are made, and words that pages rely on.
_ORDINARY = set(
    """
    admin agent alert alerts and announcements app assistant backup bot bots build channel chat cli code config cron
    daily dashboard data debian default deploy dev direct dispatcher docker ec2-user error errors example family for
    general git group hermes home human job jobs linuxbrew local log logs main memory message messages name news node
    none notes notifications office ops origin owner personal postgres private project projects public random report
    reports research room root runner scripts server session sessions shared skill skills soul status support system
    task tasks team telegram terminal test testing the topic ubuntu unknown updates user username van von weekly work
    worker www-data you your yourname
    """.split()
)


def spellings_of(name: str) -> set[str]:
    """A recorded name or id, and each part of it, as text may spell them."""
    is_an_id = " " not in name and (any(map(str.isdigit, name)) or not name[:1].isupper()) and name.isascii()
    parts = [] if is_an_id else [part for part in _PART.findall(name) if _is_telling(part)]
    words = [name, name.removeprefix("-100"), *parts]  # Telegram's links leave a group's prefix out
    if " " in name:
        words += ["".join(name.split()), name.lower(), name.upper()]
    words += [form for part in parts for form in (part.capitalize(), part.upper())]
    words += [part.lower() for part in parts if len(part) >= _SHORTEST_IN_SMALL_LETTERS]
    words += [part[-2:] for part in parts if _CHINESE_NAME.fullmatch(part)]  # the given name
    return {form for word in words if _is_telling(word) for form in (word, json.dumps(word)[1:-1])}


def logins_in(text: str) -> Iterator[str]:
    """The accounts that home folders, remote commands and the shell give away, and the machine in a prompt."""
    if "home" in text or "sers" in text:
        for folder in USER_FOLDER.finditer(text):
            if folder["login"] and _STARTS_A_PATH.match(text, folder.start()):  # not the /home of a web site
                yield from re.findall(r"\A[\w. -]*\w", folder["login"])
    for cues, place in _LOGIN_PLACES.items():
        if any(cue in text for cue in cues):
            yield from (name.rstrip(".") for found in place.finditer(text) for name in found.groups())


def _is_telling(word: str) -> bool:
    if word.lstrip("-").isdigit():
        return len(word) >= 5
    return len(word) >= (3 if word.isascii() else 2) and word.lower() not in _ORDINARY
