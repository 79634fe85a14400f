"""Secrets that can be told by their look together with a word nearby, whatever stands between the two."""

import re
from itertools import product

from caduceus_report.masking import judgement
from caduceus_report.masking.cues import Finder, Found
from caduceus_report.masking.placeholders import is_placeholder
from caduceus_report.masking.spans import BY_CONTEXT, Span

# What sets a value apart in a sentence: a quote, a sign, a new line, or the end of Chinese text.
_OPENING = r"""(?: (?:[:=>,(]|\b(?:is|was|now|to)|'s|\bsend)[ ]{0,4}+b?\\*+["'`]
                 | (?:[:=>]|\bis|'s)[ ]{1,4}+ | :\r?\n[ ]{1,8}+ | [\x80-\xbf][ ]?[`"']?)"""
_PASSWORD_AHEAD = re.compile(
    rf"""(?:(?<=[ ])|(?![A-Za-z]))(?:(?!\[masked:)[^\r\n\0]|\r?\n(?=send)){{0,70}}? {_OPENING}
        (?=[A-Za-z!@#$%^&*_+]{{0,39}}+\d) ([A-Za-z0-9][A-Za-z0-9!@#$%^&*_+]{{7,39}}+) (?![(\[=:/-]|\.\w)""".encode(),
    re.VERBOSE,
)
_PASSWORD_BELOW = re.compile(rb"[^\r\n\0:]{0,60}+:(?:[ \\]*+\r?\n){1,2}+[ ]*+([\w!@#$%^&*+]{8,64}+)(?=\\*[\r\n\"])")
_KEY_BELOW = re.compile(rb"[^\r\n\0]{0,40}+(?:\r?\n\\*+){1,2}+([\w-]{20,200}+)(?=\\*[\r\n\"])")
_WORD_BEHIND = re.compile(rb"""(?<![\w!@#$%^&*+./-])([\w!@#$%^&*+-]{8,200}+)\\*+["'`]?[ ]?\Z""")
_SERVER = re.compile(rb"[\w.-]{1,100}+:\d{2,5}\b|//\w")
_ACCOUNT = re.compile(rb"(?<![\w/.:-])[\w.-]{1,32}+[:/]([\w!#$%^&*+]{6,64}+)\Z")
_AFTER_ACCOUNT = re.compile(rb"[ ]?([\w!@#$%^&*+]{8,40}+)(?![(/:-]|\.\w)")
_PRODUCT = re.compile(r"(?:[A-Z]*[a-z]{2,}|[A-Z]{2,})+\d{1,3}(?:[A-Z]?[a-z]+|[A-Z]+)+|\w+_\w+")  # Argon2Hasher
_KEY_AHEAD = re.compile(rb"""[^\r\n\0.\[]{0,40}?(?<=[ "'`\x80-\xbf])([A-Za-z0-9][\w-]{19,200}+)(?![(/]|\.\w)""")
_ARGUMENTS = re.compile(rb"(?:(?<=\()|\w{0,24}+\()([^()\0]{20,600}+)")
_QUOTED_WORD = re.compile(rb"""(?:\A|,)\s*+b?\\*+["']([\w+/-]{20,}+(?:\.[\w-]{6,}+)*+=*+)\\*+["']""")
_WALLET_KEY = re.compile(rb"""[\s"'\\\[(:=|*`]{1,60}+(?:\d\)[ ])?(0x[0-9a-fA-F]{64})\b""")
_NEXT_WALLET_KEY = re.compile(rb"""[\s"'\\,]{1,40}+(?:\(\d+\)[ ])?(0x[0-9a-fA-F]{64})\b""")
_NAMED_AFTERWARDS = [
    *product(("is my ", "is the ", "as my ", "as the ", "as "), ("password", "api key", "token")),
    *product(("是", "是我的", "作为", "这个"), ("密码", "密钥", "key", " key", "token", " token", " api key")),
]


def _password_ahead(text: bytes, start: int, end: int) -> Found:
    """Such as "the password for root is now `Teal7q58`"."""
    found = None if text[start - 1 : start].isalpha() else _PASSWORD_AHEAD.match(text, end)
    return (_if_a_password(found) if found else []), end


def _password_below(text: bytes, start: int, end: int) -> Found:
    """On a line of its own, under a sentence that announces it."""
    found = _PASSWORD_BELOW.match(text, end)
    if found and judgement.looks_like_a_key(found[1].decode()):
        return [Span(*found.span(1), "password", BY_CONTEXT, spreads=True)], end
    return (_if_a_password(found) if found else []), end


def _password_before_a_host(text: bytes, start: int, end: int) -> Found:
    """An account, its password and its server, with no scheme before them."""
    if _SERVER.match(text, end) and (found := _ACCOUNT.search(text, max(start - 100, 0), start)):
        return _if_a_password(found), end
    return [], end


def _password_of_a_stock_account(text: bytes, start: int, end: int) -> Found:
    is_in_a_path = text[start - 1 : start] in (b"/", b".", b"-") or text[start - 1 : start].isalnum()
    found = _AFTER_ACCOUNT.match(text, end)
    return (_if_a_password(found) if found and not is_in_a_path else []), end


def _if_a_password(found: re.Match[bytes]) -> list[Span]:
    value = found[1].decode()
    is_one = judgement.looks_like_a_password(value) and not (_PRODUCT.fullmatch(value) or is_placeholder(value))
    return [Span(*found.span(1), "password", BY_CONTEXT, spreads=True)] if is_one else []


def _key_ahead(text: bytes, start: int, end: int) -> Found:
    if (found := _KEY_AHEAD.match(text, end)) and judgement.looks_like_a_key(found[1].decode()):
        return [Span(*found.span(1), "key", BY_CONTEXT, spreads=True)], found.end()
    return [], end


def _key_below(text: bytes, start: int, end: int) -> Found:
    if (found := _KEY_BELOW.match(text, end)) and judgement.looks_like_a_key(found[1].decode()):
        return [Span(*found.span(1), "key", BY_CONTEXT, spreads=True)], found.end()
    return [], end


def _secret_behind(text: bytes, start: int, end: int) -> Found:
    """Find a secret that is named afterwards, as in "use Teal7q58 as the password"."""
    found = _WORD_BEHIND.search(text, max(start - 210, 0), start)
    if found and judgement.looks_like_a_key(found[1].decode()):
        return [Span(*found.span(1), "key", BY_CONTEXT, spreads=True)], end
    is_a_password = text.endswith((b"password", "密码".encode()), start, end)
    return (_if_a_password(found) if found and is_a_password else []), end


def _keys_in_call(text: bytes, start: int, end: int) -> Found:
    """A random word that is handed to a client, a signer or a cipher is its key."""
    if not (call := _ARGUMENTS.match(text, end)):
        return [], end
    words = (word for word in _QUOTED_WORD.finditer(call[1]) if judgement.looks_like_a_key(word[1].decode()))
    offset = call.start(1)
    return [Span(offset + w.start(1), offset + w.end(1), "key", BY_CONTEXT, spreads=True) for w in words], call.end()


def _wallet_keys(text: bytes, start: int, end: int) -> Found:
    """Without a word to say so, these would be the hashes of transactions."""
    spans, found = [], _WALLET_KEY.match(text, end)
    while found:
        spans.append(Span(*found.span(1), "private-key", BY_CONTEXT, spreads=True))
        found = _NEXT_WALLET_KEY.match(text, end := found.end())
    return spans, end


NEARBY: list[tuple[str, Finder]] = [
    ("password,passwd,passphrase,pw ,pass ,密码,密碼,口令", _password_ahead),
    ("following password,password below,password is", _password_below),
    ("api key,apikey,的 key,的key,的 token,的token,密钥,秘钥,令牌", _key_below),
    (",".join(map("".join, _NAMED_AFTERWARDS)), _secret_behind),
    ("@", _password_before_a_host),
    ("admin/,admin /,admin:,root/,root /,root:", _password_of_a_stock_account),
    ("密钥,秘钥,私钥,密鑰,金鑰,令牌,激活码,ak/sk", _key_ahead),
    (
        "client(,client.run,openai(,anthropic(,stripe(,bot(,bot.run,telegraf(,github(,api(,oauth,auth(,credential,"
        "set_access_token,jwt.,fernet,aes.new(,cipher.new(,createhmac(,hmac.new(,aip",
        _keys_in_call,
    ),
    ("wallet,pk,priv,privkey,accounts,private keys,signer", _wallet_keys),
]
