"""Secrets that can be told by what stands before them: `NAME=value`, `"name": "value"`, a header, a flag."""

import re
import string
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from caduceus_report.masking import judgement
from caduceus_report.masking.judgement import Secrecy
from caduceus_report.masking.spans import BY_CONTEXT, Span

_NAME_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
_LONGEST_NAME = 64
_SIGN = rb"""(?P<sign>\\*["'`]?\]?\*{0,2}[ \t]*(?::=|=>|=(?!=)|:(?!:)|\xef\xbc\x9a))"""

# One pattern a keyword: `re` is fast only while a pattern begins with a literal.
_KEYWORDS = (b"pass", b"pwd", b"secret", b"token", b"key", b"auth", b"credential", b"cookie", b"sig")
_AFTER_KEYWORD = [re.compile(keyword + rb"[\w-]{0,40}+" + _SIGN) for keyword in _KEYWORDS]
_AFTER_VARIABLE = re.compile(rb"_[A-Z0-9][A-Z0-9_]{0,60}+" + _SIGN)
_PHRASES = {
    re.compile(rb"bearer[ \t]+(?=[\w.~+/=-]{16})"): "bearer-token",
    re.compile(rb"pass(?:word|phrase|code) (?:is|was|to):? "): "password",
    re.compile("密码(?:是|为|改成)?(?:：|:|=)? ?".encode()): "password",
    re.compile(rb"--(?:[a-z]+-)?(?:password|token|secret|api-key)[ \t]+(?!-)"): "command-option",
    re.compile(rb"curl [^\n\0]{0,300}?(?<= )(?:-u|--user)[ =][\\\"']*[\w.@-]+:"): "password",
}

_OPENING = re.compile(rb"""(?:\*\*(?=[ \t]))?[ \t]*(?:[bfr](?=\\*["']))?(?P<quote>(\\*)(?:"(?:\2"\2")?|'(?:'')?|`))?""")
_SCHEME = re.compile(rb"(?i:bearer|basic|token|bot|digest|apikey|key)[ \t]+")
_LETTER = rb"""[!#-&(-\[\]-_a-~]|[\xc2-\xdf][\x80-\xbf]"""
_BARE = re.compile(rb"(?:" + _LETTER + rb"""|\\+(?=[A-Za-z0-9!#$%&*@])){1,8192}""")
_BARE_IN_URL = re.compile(rb"[\w%.~+/=:!*@$-]{1,8192}")
_REST_OF_LINE = re.compile(rb"""[^\r\n\0"'\\]{1,8192}""")
_NEXT_FIELD = re.compile(rb"[,;&](?=[A-Za-z_][\w ]*=)")
_LINE_END = re.compile(rb"""[ \t]*(?:\\*[\r\n\0]|\\*"|#|\Z)""")
_INDENTED_BLOCK = re.compile(rb"[|>][+-]?((?:\\*\r?\n(?:\d+\|)?[ \t]+[^\s:\"\\\0]+(?=[\s\"\\]))+)")
_UNCLOSED = re.compile(rb"""[^\s"'\\\0]+(?:\\*\r?\n(?:\d+\|)?[\w+/=-]{16,})*""")
_VALUE_LINE = re.compile(rb"(?:(?<=\n) *\d+\|)?[ \t]*((?:[^\r\n\\]|\\+(?![\r\\]))+)")
_LONGEST_QUOTED = 16_384


@dataclass(frozen=True, slots=True)
class _Site:
    """What is known before the value is read."""

    label: str
    secrecy: Secrecy
    in_env: bool = False
    is_shell: bool = False  # `NAME=value`, where even a bare word is a value
    is_spaced: bool = False  # `name = value`, where a bare word is a variable
    in_url: bool = False
    is_phrase: bool = False  # "the password is ...", where a short value counts too


class Assignments:
    def __init__(self, env_keys: Collection[str]) -> None:
        self._env_keys = frozenset(env_keys)
        unusual = (key for key in sorted(self._env_keys) if not _AFTER_VARIABLE.search(f"{key}=".encode()))
        self._after_env_key = [_AFTER_VARIABLE, *(re.compile(re.escape(key.encode()) + _SIGN) for key in unusual)]

    def find(self, text: bytes) -> Iterator[Span]:
        lower = text.lower()
        matches = [match for pattern in _AFTER_KEYWORD for match in pattern.finditer(lower)]
        if self._env_keys:
            matches += [match for pattern in self._after_env_key for match in pattern.finditer(text)]
        for match in {match.end(): match for match in matches}.values():
            yield from self._after_name(text, match.start("sign"), match.end())
        for pattern, label in _PHRASES.items():
            for match in pattern.finditer(lower):
                yield from _value(text, match.end(), _Site(label, Secrecy.WEAK, is_shell=True, is_phrase=True))

    def _after_name(self, text: bytes, name_end: int, position: int) -> Iterator[Span]:
        reach = text[max(name_end - _LONGEST_NAME, 0) : name_end]
        before = reach.rstrip(_NAME_CHARACTERS)
        name, sign = reach[len(before) :].decode().lstrip("-"), text[name_end:position]
        if before.endswith((b"[masked:", b"${")):
            return
        if name.lower().endswith(("authorization", "cookie")) and sign.endswith((b":", b"=")):
            yield from _header(text, position, name)
            return
        in_url = before.endswith((b"?", b"&", b"&amp;")) and sign == b"="
        secrecy = judgement.secrecy(name)
        if in_url and name.lower().endswith(("sig", "signature")):
            secrecy = Secrecy.WEAK
        if secrecy or name in self._env_keys:
            label = "secret" if any(map(judgement.is_random, re.split("[-_]", name))) else name
            is_shell = sign == b"=" and (name.isupper() or in_url or reach[len(before) :].startswith(b"--"))
            site = _Site(label, secrecy, name in self._env_keys, is_shell, sign.endswith(b" ="), in_url)
            yield from _value(text, position, site)


def _header(text: bytes, position: int, name: str) -> Iterator[Span]:
    position = opening.end() if (opening := _OPENING.match(text, position)) else position
    if name.lower().endswith("cookie"):
        line = _REST_OF_LINE.match(text, position)
        words = re.split(r"[;= ]", line[0].decode(errors="replace")) if line else []
        if line and any(judgement.is_opaque(word) and not judgement.is_placeholder(word) for word in words):
            yield Span(*line.span(), name, BY_CONTEXT)
        return
    scheme = _SCHEME.match(text, position)
    site = _Site(name, Secrecy.STRONG if scheme else Secrecy.WEAK, is_shell=bool(scheme))
    yield from _value(text, scheme.end() if scheme else position, site)


def _value(text: bytes, position: int, site: _Site) -> Iterator[Span]:
    opening = _OPENING.match(text, position)
    start, quote = (opening.end(), opening["quote"]) if opening else (position, None)
    if quote:
        end = _closing(text, start, quote, over_lines=site.label.isupper() or len(quote.lstrip(b"\\")) > 1)
    elif block := _INDENTED_BLOCK.match(text, start):
        start, end = block.span(1)
    elif start > position and site.is_shell:
        return  # `NAME= word` assigns nothing
    else:
        end = _bare_end(text, start, site)
    lines = [line.span(1) for line in _VALUE_LINE.finditer(text, start, end)]
    for first, last in lines:
        value = text[first:last].decode(errors="replace")
        stands_alone = bool(quote) or _LINE_END.match(text, last) is not None
        is_wanted = len(lines) > 1 or _is_secret(value, site, bool(quote), stands_alone)
        if is_wanted and not judgement.is_placeholder(value):
            spreads = judgement.spreads(value) and not judgement.names_a_setting(site.label)
            is_secret = spreads or (site.secrecy is not Secrecy.NONE and not judgement.is_half_masked(value))
            yield Span(first, last, site.label, BY_CONTEXT, spreads, is_secret)


def _closing(text: bytes, start: int, quote: bytes, over_lines: bool) -> int:
    """Where a quoted value ends. It is empty where the quote in fact closes an earlier string."""
    if text[start : start + 1] in b" ,)}];+" or (text[start : start + 1] in b"\r\n" and not over_lines):
        return start
    limit = start + _LONGEST_QUOTED
    for stop in (b"\0",) if over_lines else (b"\0", b"\n"):
        limit = found if (found := text.find(stop, start, limit)) >= 0 else limit
    end = text.find(quote, start, limit)
    while end > start and text[end - 1] == ord("\\"):
        end = text.find(quote, end + 1, limit)
    if end >= 0:
        return end
    return cut_short.end() if (cut_short := _UNCLOSED.match(text, start)) else start


def _bare_end(text: bytes, start: int, site: _Site) -> int:
    bare = (_BARE_IN_URL if site.in_url else _BARE).match(text, start)
    if bare is None:
        return start
    value = _NEXT_FIELD.split(bare[0], maxsplit=1)[0]
    return start + len(value if value.startswith((b"[", b"<", b"{", b"$")) else value.rstrip(b",;.:)]}>") or value)


def _is_secret(value: str, site: _Site, is_quoted: bool, stands_alone: bool) -> bool:
    if not is_quoted and not site.is_shell and judgement.is_code(value):
        return False
    if site.in_env and (is_quoted or site.is_shell or stands_alone):
        return True
    if site.secrecy <= Secrecy.WEAK:
        is_short_password = site.is_phrase and len(value) >= 6 and value.isalnum()
        return judgement.is_opaque(value) or (is_short_password and not value.isalpha())
    if len(value) < 4 or (value.isdigit() and len(value) < 6 and site.secrecy is not Secrecy.PASSWORD):
        return False
    if not judgement.is_words(value):
        return site.secrecy is Secrecy.PASSWORD or " " not in value
    if site.is_shell or is_quoted:
        is_a_name = judgement.secrecy(value) > Secrecy.NONE and value.isupper()
        return not is_a_name and (site.secrecy is Secrecy.PASSWORD or " " not in value)
    is_variable = site.is_spaced or "_" in value or judgement.secrecy(value) > Secrecy.NONE
    return stands_alone and not is_variable and (site.secrecy is Secrecy.PASSWORD or len(value) >= 12)
