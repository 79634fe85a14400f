"""Secrets that can be told by the name before them: `NAME=value`, `"name": "value"`, a header, an option, a phrase."""

import re
import string
from collections.abc import Collection, Iterator

from caduceus_report.masking import judgement
from caduceus_report.masking.cues import Found
from caduceus_report.masking.judgement import Secrecy
from caduceus_report.masking.literals import OPENING, Form, Site, value_at
from caduceus_report.masking.needles import Needles
from caduceus_report.masking.placeholders import is_placeholder
from caduceus_report.masking.spans import BY_CONTEXT, Span

_NAME_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
_LONGEST_NAME = 64
_SIGN = rb"""(?P<sign>
      :[ ](?:str|string)[ ]=                                          # password: str = ...
    | \\{0,15}+(?:["'`]\]?)?\*{0,2}[ \t]{0,40}+(?: := | => | =(?!=) | :(?!:) | \xef\xbc\x9a )
    | \\{0,15}+["']?(?:,\s{0,40}+\\*"type\\*":[ ]?\\*"\w+\\*")?
      (?:,[\s\\]{0,40}+|[\s\\]{1,40}+)["']?value\\{0,15}+["']?[:=]    # name: DB_PASSWORD, value: ...
    | >(?=[^<\s]{4,200}+</)                                           # <password>...</password>
    | </key>[\s\\]{0,40}+<string>
    )(?![ ](?:[A-Za-z_.]{1,80}+\(|\[))                                # but not before a call or a list
"""
_WORDING = r"""(?P<wording>
      (?:[ ](?:for|of|on|to)[ ][^\n\0]{1,40}?)?[ ](?:is[ ]now|is|was|to|ist):?[ ]
    | [ ]?(?:是|就是|为|為|用|改成|改为|换成|更新为|设为|设置为|如下|填|给你|发你|在这(?:里)?)[ ]?(?::|：)?[ ]?
    | \\{0,15}+["'](?:,\s{0,40}+|[)\]][ ](?:or|\|\||\?\?)[ ])(?=\\{0,15}+["'])   # the next argument, or a default
    | [ ](?:\|\||\?\?)[ ] | \((?=\\{0,15}+["'])
    | \\{0,15}+["']?\r?\n[ ]{0,40}+-[ ]                                          # the next item of a list
    | \\{0,15}+[ \t]++\|?[ ]*+
    )(?=[^\s\d\0]{0,40}+\d|[^\s\0]{20}|[a-z]{16}|[^\s\0]{0,20}[!@#$%^&*]\w|[\\"'`])  # which no plain word follows
""".encode()
_KEYWORDS = Needles(
    [
        *b"pass pwd auth key token cookie secret credential psk rootpw bindpw _pat= salt sessdata bduss".split(),
        *((word + sign).encode() for word in ("sk", "ak", "pw") for sign in (":", "=", " =", '":', '\\":', "：")),
    ]
)
_AFTER_KEYWORD = re.compile(rb"[\w-]{0,48}+(?:%b|%b)" % (_SIGN, _WORDING), re.VERBOSE)
_AFTER_VARIABLE = re.compile(rb"_[A-Z0-9][A-Z0-9_]{0,60}+" + _SIGN, re.VERBOSE)
_LOOKUP = re.compile(r"(?:get|read|load|fetch|find|has|is|check|require|resolve|delete|remove)(?![a-z])|_", re.I)
_PUBLIC_WORD = re.compile(rb"[^\W0OIl_]{43,44}\b|AAAA|[0-9A-F]{40}\b|SHA256:")  # a coin's address, a public key
_OWN_KEY = re.compile(rb"(?:\b(?:my|our|this|new|use|wallet|solana)|[\x80-\xbf]|\A)[ ]?\Z", re.IGNORECASE)
# The name of a setting of git, and a skill with its digest in Hermes's list of those that it shipped.
_NO_SECRET = re.compile(rb"GIT_CONFIG_KEY_|[a-z-]+-auth:[0-9a-f]{32}[\\\r\n]")
_SCHEME = re.compile(rb"(?i:bearer|basic|token|bot|digest|apikey|appcode|key)[ \t]+")
_NEXT_HEADER = re.compile(rb"[; ]*[\w-]{0,20}cookie[:=]", re.IGNORECASE)
_COOKIE = re.compile(rb"""(?:;[ ]?)?(?:[\w.%$-]{1,100}+=)?([^\s;"'`\\\0]{0,8192}+)""")
_QUALIFIER = re.compile(rb"\b(api|access|secret|auth|bot) $", re.IGNORECASE)
_LINE_OPENINGS = (b"\n", b"|", b'"', b"export ")


class Assignments:
    """Finds the values of secret-looking names, and of `env_keys`."""

    def __init__(self, env_keys: Collection[str]) -> None:
        self._env_keys = frozenset(env_keys)
        unusual = [key for key in sorted(self._env_keys) if not _AFTER_VARIABLE.search(f"{key}=".encode())]
        self._after_env_key = [re.compile(re.escape(key.encode()) + _SIGN, re.VERBOSE) for key in unusual]
        if len(unusual) < len(self._env_keys):
            self._after_env_key.append(_AFTER_VARIABLE)

    def find(self, text: bytes, lower: bytes) -> Iterator[Span]:
        names = [match for pattern in self._after_env_key for match in pattern.finditer(text)]
        names += filter(None, [_AFTER_KEYWORD.match(lower, start) for start, _ in _KEYWORDS.find(lower)])
        masked_to = 0
        for position, name in sorted({match.end(): match for match in names}.items()):
            if position >= masked_to:
                spans, end = self._after(name, text)
                masked_to = end if spans else masked_to
                yield from spans

    def _after(self, match: re.Match[bytes], text: bytes) -> Found:
        """The value after a name, where `match` is the end of that name and the sign or wording that follows it."""
        name_end, position = match.span(match.lastgroup or 0)
        reach = text[max(name_end - _LONGEST_NAME, 0) : name_end]
        before = reach.rstrip(_NAME_CHARACTERS)
        written = reach[len(before) :].decode()
        name = written.lstrip("-")
        sign = text[name_end:position]
        is_option = written.startswith("--")
        is_wording = match.lastgroup == "wording"
        if before.endswith(b"${") and text.startswith(b":-", name_end):  # the default in ${NAME:-value}
            before, sign, position = b"", b"=", position + 1
        if before.endswith((b"[masked:", b"${")) or (is_wording and before.endswith(b"$")):
            return [], position
        if (sign == b"(" and _LOOKUP.match(name)) or (sign.endswith(b"- ") and not is_option):
            return [], position
        if _NO_SECRET.match(text, name_end - len(name)):
            return [], position
        introduces_a_value = sign.endswith((b":", b"=")) or not sign.isascii()
        if name.lower().endswith(("authorization", "cookie")) and introduces_a_value:
            return _header(text, position, name)
        if name.lower() in ("key", "token") and (qualifier := _QUALIFIER.search(before[-8:])):
            name = f"{qualifier[1].decode()}-{name}"
        secrecy = judgement.secrecy(name)
        in_env = name in self._env_keys
        is_noun = secrecy <= Secrecy.WEAK or name.lower() == "secret"
        is_mention = is_noun and not is_option and sign.isspace()  # "rotate the secret db-2026" names one
        if is_mention and _may_introduce_a_key(name, before) and not _PUBLIC_WORD.match(text, position):
            secrecy, is_mention = Secrecy.WEAK, False  # but not with a long random word
        if is_mention or not (secrecy or in_env):
            return [], position
        form = Form.PROSE if is_wording and not is_option else _form(before, written, sign)
        opens_line = not before or before.endswith(_LINE_OPENINGS)
        return value_at(text, position, Site(judgement.label_for(name), secrecy, form, in_env, opens_line))


def _may_introduce_a_key(noun: str, before: bytes) -> bool:
    is_own = _OWN_KEY.search(before[-8:].rpartition(b"\n")[2]) is not None
    return noun.lower() in ("token", "secret", "privkey") or (noun.lower() == "key" and is_own)


def _form(before: bytes, name: str, sign: bytes) -> Form:
    if sign == b"=" and before.endswith((b"?", b"&", b"&amp;")):
        return Form.URL
    if sign == b">" or (sign == b"=" and (name.isupper() or name.startswith("--"))):
        return Form.SHELL
    return Form.CODE if sign.endswith(b" =") else Form.FIELD


def _header(text: bytes, position: int, name: str) -> Found:
    position = opening.end() if (opening := OPENING.match(text, position)) else position
    label = judgement.label_for(name)
    if name.lower().endswith("cookie"):
        return _cookies(text, position, label)
    if scheme := _SCHEME.match(text, position):
        return value_at(text, scheme.end(), Site(label, Secrecy.STRONG, Form.SHELL))
    return value_at(text, position, Site(label, Secrecy.WEAK, Form.FIELD))


def _cookies(text: bytes, position: int, label: str) -> Found:
    """The value of each cookie that may be a session's, and nothing that follows the last."""
    spans = []
    while (cookie := _COOKIE.match(text, position)) and cookie.end() > position:
        if _NEXT_HEADER.match(cookie[0]):  # which is read in its own turn; reading on would be quadratic
            break
        value, position = cookie[1].decode(errors="replace"), cookie.end()
        if judgement.is_opaque(value) and not (is_placeholder(value) or judgement.is_location(value)):
            spans.append(Span(*cookie.span(1), label, BY_CONTEXT, spreads=judgement.is_random(value)))
    return spans, position
