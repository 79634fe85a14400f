"""Reading the value that follows a telling name or phrase: where it ends, and whether it is a secret."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from caduceus_report.masking import judgement
from caduceus_report.masking.cues import Found
from caduceus_report.masking.judgement import Secrecy
from caduceus_report.masking.placeholders import describes_a_key, is_default, is_placeholder, is_stock_word
from caduceus_report.masking.spans import BY_CONTEXT, Span


class Form(Enum):
    """How a value is tied to its name."""

    SHELL = auto()  # `NAME=value`, where even a bare word is a value
    URL = auto()  # `?name=value`
    CODE = auto()  # `name = value`, where a bare word is a variable
    FIELD = auto()  # `name: value` or `name=value`, where it may be either
    PROSE = auto()  # "the password is value", where it is mostly the rest of the sentence


class Site(NamedTuple):
    """What is known before the value is read."""

    label: str
    secrecy: Secrecy
    form: Form
    in_env: bool = False
    opens_line: bool = False

    @property
    def is_literal(self) -> bool:
        return self.form in (Form.SHELL, Form.URL)


OPENING = re.compile(
    rb"""(?:\*\*(?=[ \t]))?[ \t]*(?:[bfr](?=\\*["']))?(?P<quote>(\\{0,15})(?:"(?:\2"\2")?|'(?:'')?|`))?"""
)
_LETTER = rb"""[!#-&(-\[\]-_a-~]|[\xc2-\xdf][\x80-\xbf]"""  # Chinese runs on without a space, so it ends a value
_BARE = re.compile(rb"(?:" + _LETTER + rb"""|\\+(?=[A-Za-z0-9!#$%&*@])|'(?=[A-Za-z0-9]{3})){1,8192}+""")
_BARE_IN_URL = re.compile(rb"[\w%.~+/=:!*@$-]{1,8192}")
_NEXT_FIELD = re.compile(rb"[,;&](?=[A-Za-z_][\w ]{0,40}=)|,(?=[A-Za-z-]{4,40}:)|&&|</|[)}]+\.(?=[a-z]+\()")
_LINE_END = re.compile(
    rb"""[ \t]*(?:\\*[\r\n\0]|\\*"|\#|\Z|\xef\xbc[\x88\x8c\x9b]|\xe3\x80\x82)"""
)  # also Chinese punctuation
_NEXT_LINE = re.compile(rb"[ \t]*(?:\\?\r?\n){1,2}(?:```\w*\\?\r?\n)?[ \t]*(?=[^\s\0:]{6,}+[ \t]*[\r\n\"])")
_WORDS = re.compile(rb"[A-Za-z]+(?: [A-Za-z]+){2,23}(?=" + _LINE_END.pattern + rb")")
_APP_PASSWORD = re.compile(rb"[a-z]{4}(?: [a-z]{4}){3}(?![ ]?[A-Za-z])")
_INDENTED_BLOCK = re.compile(rb"[|>][+-]?((?:\\*\r?\n(?:\d+\|)?[ \t]+[^\s:\"\\\0]+(?=[\s\"\\]))+)")
_UNCLOSED = re.compile(rb"""[^\s"'\\\0]+(?:\\*\r?\n(?:\d+\|)?[\w+/=-]{16,})*""")
_VALUE_LINE = re.compile(rb"(?:(?<=\n) *\d+\|)?[ \t]*((?:[^\r\n\\]|\\++(?!\r))++)")
_LEFT_OPEN = re.compile(rb"(?:\A.{0,12}|[-_:].{0,4})\.\.\.\Z")  # `sk-ant-...` is an example
_LONGEST_QUOTED = 16_384


def value_at(text: bytes, position: int, site: Site) -> Found:
    """What to mask of the value there, a span for each line, and where the value ends."""
    if site.form is Form.FIELD and (below := _NEXT_LINE.match(text, position)):
        position, site = below.end(), site._replace(form=Form.PROSE)
    start, end, is_quoted = _extent(text, position, site)
    lines = [line.span(1) for line in _VALUE_LINE.finditer(text, start, end)]
    return list(_secret_lines(text, lines, site, is_quoted)), end


def _extent(text: bytes, position: int, site: Site) -> tuple[int, int, bool]:
    """Where the value starts and ends, and whether it is quoted."""
    opening = OPENING.match(text, position)
    start, quote = (opening.end(), opening["quote"]) if opening else (position, None)
    if quote:
        over_lines = site.form is not Form.PROSE and (site.label.isupper() or len(quote.lstrip(b"\\")) > 1)
        return start, _closing(text, start, quote, over_lines), True
    if block := _INDENTED_BLOCK.match(text, start):
        return *block.span(1), False
    groups = _APP_PASSWORD.match(text, start) if site.secrecy is Secrecy.PASSWORD else None
    if groups and is_unspoken(groups[0].decode()):
        return *groups.span(), True
    if site.is_literal and start > position:
        return start, start, False  # `NAME= word` assigns nothing
    if (
        site.opens_line
        and site.is_literal
        and site.secrecy is Secrecy.PASSWORD
        and (words := _WORDS.match(text, start))
        and not judgement.is_sentence(words[0].decode())
    ):
        return start, words.end(), False  # .env needs no quotes around a passphrase
    return start, _bare_end(text, start, site), False


def is_unspoken(groups: str) -> bool:
    """Whether groups of letters are a mail provider's password, and not words."""
    return judgement.stands_out(groups.replace(" ", ""), Secrecy.PASSWORD) and not judgement.is_sentence(groups)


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


def _bare_end(text: bytes, start: int, site: Site) -> int:
    bare = (_BARE_IN_URL if site.form is Form.URL else _BARE).match(text, start)
    if bare is None:
        return start
    value = _NEXT_FIELD.split(bare[0], maxsplit=1)[0]
    is_whole = value.startswith((b"[", b"<", b"{", b"$")) or _LEFT_OPEN.search(value)
    return start + len(value if is_whole else value.rstrip(b",;.:)]}>") or value)


def _secret_lines(text: bytes, lines: list[tuple[int, int]], site: Site, is_quoted: bool) -> Iterator[Span]:
    for start, end in lines:
        value = text[start:end].decode(errors="replace")
        if judgement.is_sentence(value) and (len(lines) > 1 or judgement.is_opaque(value.split()[0])):
            value = value.split(" ")[0]  # words after a secret are no part of it
            end = start + len(value.encode())
            if not judgement.is_opaque(value):
                continue
        stands_alone = is_quoted or _LINE_END.match(text, end) is not None
        if (len(lines) > 1 or _is_hidden(value, site, is_quoted, stands_alone)) and not is_placeholder(value):
            spreads = judgement.spreads_from(site.label, value)
            is_secret = spreads or (site.secrecy is not Secrecy.NONE and not judgement.is_half_masked(value))
            yield Span(start, end, site.label, BY_CONTEXT, spreads, is_secret)


def _is_hidden(value: str, site: Site, is_quoted: bool, stands_alone: bool) -> bool:
    is_literal = is_quoted or site.is_literal
    if site.in_env and site.form is not Form.PROSE and (is_literal or (stands_alone and site.form is Form.FIELD)):
        return True
    is_setting = site.secrecy is Secrecy.PASSWORD and site.form is Form.FIELD and stands_alone
    is_code = not is_literal and judgement.is_code(value) and not (is_setting and judgement.is_dotted_words(value))
    if is_code or is_stock_word(value) or judgement.is_location(value):
        return False
    if judgement.is_no_secret(value) and site.secrecy is not Secrecy.PASSWORD:
        return False
    if site.form is Form.PROSE:
        return judgement.stands_out(value, site.secrecy)
    if not is_literal and judgement.is_variable(value) and (site.form is Form.CODE or not stands_alone):
        return False
    if site.in_env and stands_alone:
        return True
    if site.secrecy <= Secrecy.WEAK:
        return judgement.is_opaque(value) and not (site.label.lower().endswith("key") and judgement.is_index(value))
    return _suits_a_secret_name(value, site, is_literal, stands_alone)


def _suits_a_secret_name(value: str, site: Site, is_literal: bool, stands_alone: bool) -> bool:
    is_password = site.secrecy is Secrecy.PASSWORD
    if len(value) < 4 or (not is_password and (" " in value or (value.isdigit() and len(value) < 6))):
        return False
    if not (judgement.is_words(value) or (value.isalpha() and not value.isascii() and site.form is Form.CODE)):
        return True
    if not is_password and (is_default(value) or describes_a_key(value) or len(value) < 6):
        return False
    if not is_password and value.isupper() and judgement.is_variable(value):
        return False
    names_a_secret = judgement.secrecy(value) > Secrecy.NONE
    if is_literal:
        return not (names_a_secret and value.isupper())
    is_variable = site.form is Form.CODE or "_" in value or names_a_secret
    return stands_alone and not is_variable and (is_password or len(value) >= 12)
