"""Secrets that can be told by what stands before them: `NAME=value`, `"name": "value"`, a header, a flag, a phrase.

Each pattern begins with a literal, because only then does `re` skip through a text at the speed of `find`.
"""

import re
import string
from collections.abc import Collection, Iterator

from caduceus_report.masking import judgement
from caduceus_report.masking.judgement import Secrecy
from caduceus_report.masking.literals import OPENING, Form, Site, value_at
from caduceus_report.masking.spans import BY_CONTEXT, Span

_NAME_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
_LONGEST_NAME = 64
_SIGN = rb"""(?P<sign>
      :[ ](?:str|string)[ ]=                                          # password: str = ...
    | \\{0,15}+(?:["'`]\]?)?\*{0,2}[ \t]{0,40}+(?: := | => | =(?!=) | :(?!:) | \xef\xbc\x9a )
    | \\{0,15}+["']?,?[\s\\]{1,40}+["']?value\\{0,15}+["']?:          # name: DB_PASSWORD, value: ...
    | >(?=[^<\s]{4,200}+</)                                           # <password>...</password>
    )(?![ ](?:[A-Za-z_.]{1,80}+\(|\[))                                # but not before a call or a list
"""
_WORDING = rb"""(?P<wording>
    (?:[ ](?:for|of|on|to)[ ][^\n\0]{1,40}?)?[ ](?:is[ ]now|is|was|to):?[ ] | [ ]++\|?[ ]*+
    )(?=[^\s\d\0]{0,40}+\d|[^\s\0]{20}|[\\"'`])                       # which a plain word does not follow
"""
# Each costs a pass over the text, so words that have letters in common are looked for together, from those letters.
_KEYWORDS = (
    rb"pass",
    rb"pwd",
    rb"auth",
    rb"k(?:ey|en(?<=token)|ie(?<=cookie))",
    rb"cre(?:t(?<=secret)|dential)",
)
_AFTER_KEYWORD = [re.compile(rb"%b[\w-]{0,40}+(?:%b|%b)" % (word, _SIGN, _WORDING), re.VERBOSE) for word in _KEYWORDS]
_AFTER_VARIABLE = re.compile(rb"_[A-Z0-9][A-Z0-9_]{0,60}+" + _SIGN, re.VERBOSE)

_PASSWORD = Site("password", Secrecy.PASSWORD, Form.SHELL)
_PHRASES = {
    re.compile(rb"bearer[ \t]+(?=[\w.~+/=-]{16})"): Site("bearer-token", Secrecy.WEAK, Form.SHELL),
    re.compile(rb"sig(?<=[?&;-]sig)(?:nature)?="): Site("signature", Secrecy.WEAK, Form.URL),
    re.compile(rb"fied by(?<=identified by) (?=[\\\"'])"): _PASSWORD,
    re.compile("密(?:码|碼|钥)(?:是|为|改成|改为)? ?(?:：|:|=)? ?".encode()): _PASSWORD._replace(form=Form.PROSE),
}
_OPTION = re.compile(
    rb"""-(?<=[ ]-)(?: (?P<user>(?:u|-user)[ =]?[\\"']{0,16}[\w.@-]{1,64}:)
                     | (?P<joined>p)(?![ ]) | (?P<apart>p[ ]) | (?P<redis>a[ ]) )""",
    re.VERBOSE,
)
_COMMAND_BEFORE = {
    "user": re.compile(rb"curl"),
    "joined": re.compile(rb"mysql|mariadb|sshpass$"),
    "apart": re.compile(rb"(?:docker|podman) login|mongosh|sshpass$"),
    "redis": re.compile(rb"redis-cli"),
}
_COMMAND_BREAK = re.compile(rb"(?<![\\\r])\r?\n|[\0;|]|&&")
_LONGEST_COMMAND = 300
_SCHEME = re.compile(rb"(?i:bearer|basic|token|bot|digest|apikey|key)[ \t]+")
_REST_OF_LINE = re.compile(rb"""[^\r\n\0"'\\]{1,8192}""")
_QUALIFIER = re.compile(rb"\b(api|access|secret|auth|bot) $", re.IGNORECASE)
_MOST_COOKIE_WORDS = 24
_LINE_OPENINGS = (b"\n", b"|", b'"', b"export ")

_Found = tuple[list[Span], int]  # what to mask, and how far the text has been read


class Assignments:
    def __init__(self, env_keys: Collection[str]) -> None:
        self._env_keys = frozenset(env_keys)
        unusual = [key for key in sorted(self._env_keys) if not _AFTER_VARIABLE.search(f"{key}=".encode())]
        self._after_env_key = [re.compile(re.escape(key.encode()) + _SIGN, re.VERBOSE) for key in unusual]
        if len(unusual) < len(self._env_keys):
            self._after_env_key.append(_AFTER_VARIABLE)

    def find(self, text: bytes) -> Iterator[Span]:
        lower = text.lower()
        names = [match for pattern in self._after_env_key for match in pattern.finditer(text)]
        names += [match for pattern in _AFTER_KEYWORD for match in pattern.finditer(lower)]
        sites = {match.end(): match for match in names} | dict(_phrases(text, lower))
        masked_to = 0
        for position, site in sorted(sites.items()):
            if position >= masked_to:
                spans, end = value_at(text, position, site) if isinstance(site, Site) else self._after(site, text)
                masked_to = end if spans else masked_to
                yield from spans

    def _after(self, match: re.Match[bytes], text: bytes) -> _Found:
        """The value after a name, where `match` is the end of that name and the sign or wording that follows it."""
        name_end, position = match.span(match.lastgroup or 0)
        reach = text[max(name_end - _LONGEST_NAME, 0) : name_end]
        before = reach.rstrip(_NAME_CHARACTERS)
        written = reach[len(before) :].decode()
        name = written.lstrip("-")
        sign = text[name_end:position]
        is_option = written.startswith("--")
        is_wording = match.lastgroup == "wording"
        if before.endswith((b"[masked:", b"${")) or (is_wording and before.endswith(b"$")):
            return [], position
        if name.lower().endswith(("authorization", "cookie")) and sign.endswith((b":", b"=")):
            return _header(text, position, name)
        if name.lower() in ("key", "token") and (qualifier := _QUALIFIER.search(before[-8:])):
            name = f"{qualifier[1].decode()}-{name}"
        secrecy = judgement.secrecy(name)
        in_env = name in self._env_keys
        is_noun = secrecy <= Secrecy.WEAK or name.lower() == "secret"
        is_mention = is_noun and not is_option and sign.isspace()  # "rotate the secret db-2026" names one
        if is_mention or not (secrecy or in_env):
            return [], position
        form = Form.PROSE if is_wording and not is_option else _form(before, written, sign)
        opens_line = not before or before.endswith(_LINE_OPENINGS)
        return value_at(text, position, Site(judgement.label_for(name), secrecy, form, in_env, opens_line))


def _form(before: bytes, name: str, sign: bytes) -> Form:
    if sign == b"=" and before.endswith((b"?", b"&", b"&amp;")):
        return Form.URL
    if sign == b">" or (sign == b"=" and (name.isupper() or name.startswith("--"))):
        return Form.SHELL
    return Form.CODE if sign.endswith(b" =") else Form.FIELD


def _phrases(text: bytes, lower: bytes) -> Iterator[tuple[int, Site]]:
    for pattern, site in _PHRASES.items():
        yield from ((match.end(), site) for match in pattern.finditer(lower))
    for option in _OPTION.finditer(text):
        command = _COMMAND_BREAK.split(text[max(option.start() - _LONGEST_COMMAND, 0) : option.start() - 1])[-1]
        if _COMMAND_BEFORE[option.lastgroup or ""].search(command):
            yield option.end(), _PASSWORD


def _header(text: bytes, position: int, name: str) -> _Found:
    position = opening.end() if (opening := OPENING.match(text, position)) else position
    label = judgement.label_for(name)
    if name.lower().endswith("cookie"):
        line = _REST_OF_LINE.match(text, position)
        words = re.split(r"[;= ]", line[0].decode(errors="replace"), maxsplit=_MOST_COOKIE_WORDS) if line else []
        if line and any(judgement.is_opaque(word) and not judgement.is_placeholder(word) for word in words):
            return [Span(*line.span(), label, BY_CONTEXT)], line.end()
        return [], position
    if scheme := _SCHEME.match(text, position):
        return value_at(text, scheme.end(), Site(label, Secrecy.STRONG, Form.SHELL))
    return value_at(text, position, Site(label, Secrecy.WEAK, Form.FIELD))
