"""Numbers that lead to a person: of a phone, a card, an account or an identity document, and public IP addresses."""

import ipaddress
import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from importlib import import_module
from itertools import product

from caduceus_report.masking.spans import mask_for

# A number stands by itself: it is no part of a word, an id or a fraction. A letter before it may end a JSON escape.
_BEFORE = r"(?:(?<![A-Za-z0-9_+])(?<!\d[.-])|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4}))"
_AFTER = r"(?![A-Za-z0-9_]|[.-]\d)"
_BETWEEN = r"""(?:[\W_]|\b(?:number|no|is|was|at|on|me)\b|号码?|是|为){0,12}?"""
_LONG_NUMBER = re.compile(r"\d(?:[\dA-Za-f :().-]{5,}\d|[\da-f]{3}:[\da-f:]+)")
_CONTEXT = 40


def _number(pattern: str, after_words: str = "") -> re.Pattern[str]:
    cue = f"(?i:{after_words}){_BETWEEN}" if after_words else ""
    return re.compile(f"{cue}(?=[\\dA-Z(+]){_BEFORE}(?P<number>{pattern}){_AFTER}", re.VERBOSE)


def _checks_out(kind: str, number: str) -> bool:
    return bool(import_module(f"stdnum.{kind}").is_valid(number))  # slow to import, and only a ticket needs it


def _is_card(number: str) -> bool:
    return _checks_out("luhn", re.sub(r"\D", "", number))


_BIRTHDAY = r"(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_CARD = r"""(?:[3-6]\d|2[2-7])\d\d (?: \d{9,12} | (?<=62\d\d)\d{13,15}
    | (?:[ -]\d{4}){3}(?:[ -]\d{3})? | [ -]\d{6}[ -]\d{4,5} )"""
_DOCUMENTS = {
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "es.dni": r"\d{8}-?[A-Z]",
    "es.nie": r"[XYZ]-?\d{7}-?[A-Z]",
    "fr.nir": r"[12][ ]?\d\d[ ]?[01]\d[ ]?\d[\dAB][ ]?\d{3}[ ]?\d{3}[ ]?\d\d",
    "in_.aadhaar": r"(?<!\d[ ])[2-9]\d{3}[ -]\d{4}[ -]\d{4}(?![ ]\d)",
    "it.codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
}
# These are told by their form alone, since a mistyped one still gives away a birthday, or there is no check digit.
_PLAIN_DOCUMENTS = rf"""[1-8]\d{{5}}[ ]?(?:19|20)\d\d{_BIRTHDAY}[ ]?\d{{3}}[\dXx]         # China
    | \d\d{_BIRTHDAY}-[1-8]\d{{6}} | \d{{3}}-\d\d-\d{{4}} | [A-Z][12]\d{{8}}               # Korea, USA, Taiwan
    | [A-CEGHJ-PR-TW-Z]{{2}}[ ]?\d\d[ ]?\d\d[ ]?\d\d[ ]?[A-D]                              # Britain
"""
_ANY_NUMBER = r"[A-Z]{0,2}\d(?:[ -]?\d){6,19}[A-Z]?"
_DOCUMENT_WORDS = (
    r"\b(?:ssn|sin|passport|aadhaar|cpf|pesel|bsn|national[ _]id|social[ ]security|tax[ _]id)|身份证|身分證|护照"
)
_RULES: list[tuple[str, re.Pattern[str], Callable[[str], bool]]] = [
    ("id-number", _number(_PLAIN_DOCUMENTS), bool),
    ("card", _number(_CARD), _is_card),
    ("account", _number(r"[A-Z]{2}\d\d(?:[ ]?[A-Z\d]{4}){2,7}(?:[ ]?[A-Z\d]{1,3})?"), partial(_checks_out, "iban")),
    *(("id-number", _number(form), partial(_checks_out, kind)) for kind, form in _DOCUMENTS.items()),
    ("id-number", _number(_ANY_NUMBER, _DOCUMENT_WORDS), bool),
    ("card", _number(r"\d(?:[ -]?\d){12,18}", r"\b(?:card|visa|mastercard|amex)|卡号|银行卡|信用卡"), bool),
]

_IPV4 = re.compile(r"(?:(?<![A-Za-z\d.])|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4})|(?<=\D\.))(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)")
_IPV6 = re.compile(
    r"(?:(?<![A-Za-z\d])|(?<=\\[nrt]))[23][\da-fA-F]{3}(?::[\da-fA-F]{0,4}){2,7}(?<![^:]:)(?![A-Za-z\d])"
)
_BEFORE_A_VERSION = re.compile(r"(?:[=~<>]=|(?i:version|版本)\W{0,6}|\b[A-Z][a-z]{2,}/)\Z")

_DIGITS = r"\d{1,15}+(?:(?:\)[ .-]?|[ .-]\(?|\()\d{1,15}+){0,7}"
_PHONE = _number(rf"(?=[\d ().+-]{{8}})\(?\+?{_DIGITS}")
_PHONE_WORDS = r"phone|\btel\b|mobile|\bcell\b|whatsapp|\bsms\b|\bfax\b|电话|電話|手机|手機|联系方式"
_NAMED_PHONE = _number(r"\(?\+?\d(?:[ ().-]{0,2}\d){6,14}", _PHONE_WORDS)
_NO_PHONE = re.compile(  # a date, a fraction or an address
    r"(?:19|20)\d\d[.-]\d\d?[.-]\d|\d\d?[.-]\d\d?[.-](?:19|20)\d\d|(?:\+[02-9]|\d+)\.\d+$"
    r"|(?:\d{1,3}\.){3}\d{1,3}$"
)
_CHINESE_MOBILE = re.compile(r"(?:86)?1[3-9]\d{9}")
_USUAL_COUNTRIES = ("US", "CN", "GB")


def mask_numbers(text: str, country: str | None = None) -> str:
    """A phone number with no country code is known if it is of `country`, or of one of the usual ones."""
    pieces, done = [], 0
    for start, end in _around_numbers(text):
        pieces += [text[done:start], _masked(text[start:end], country)]
        done = end
    return "".join([*pieces, text[done:]])


def _around_numbers(text: str) -> list[tuple[int, int]]:
    """The rules are slow, so they see only these parts of a text."""
    parts: list[tuple[int, int]] = []
    for number in _LONG_NUMBER.finditer(text):
        start = max(number.start() - _CONTEXT, 0)
        parts.append((parts.pop()[0] if parts and start <= parts[-1][1] else start, number.end() + _CONTEXT))
    return parts


def _masked(text: str, country: str | None) -> str:
    text = _IPV6.sub(_masked_address, _IPV4.sub(_masked_address, text))
    for label, pattern, is_real in _RULES:
        text = pattern.sub(partial(_masked_number, label, is_real), text)
    text = _PHONE.sub(lambda match: _without_phones(match[0], country), text)
    return _NAMED_PHONE.sub(partial(_masked_number, "phone", lambda number: not _NO_PHONE.match(number)), text)


def _masked_number(label: str, is_real: Callable[[str], bool], match: re.Match[str]) -> str:
    return match[0].removesuffix(match["number"]) + mask_for(label) if is_real(match["number"]) else match[0]


def _masked_address(match: re.Match[str]) -> str:
    try:
        address = ipaddress.ip_address(match[0])
    except ValueError:
        return match[0]
    is_version = _BEFORE_A_VERSION.search(match.string, max(match.start() - 20, 0), match.start())
    return mask_for("ip-address") if address.is_global and not (address.is_multicast or is_version) else match[0]


@lru_cache(maxsize=4096)
def _without_phones(digits: str, country: str | None) -> str:
    """Mask the phone numbers in a run of digits and separators, which may hold other numbers too."""
    if digits.isdigit():  # sizes, times and ids would often pass for one
        return mask_for("phone") if _CHINESE_MOBILE.fullmatch(digits) else digits
    for start, end in _stretches(digits):
        if _is_phone(digits[start:end], country):
            return digits[:start] + mask_for("phone") + _without_phones(digits[end:], country)
    return digits


def _stretches(digits: str) -> Iterator[tuple[int, int]]:
    """Each series of the groups between spaces, longest first. Groups with nothing but spaces may be a table's row."""
    groups = [group.span() for group in re.finditer(r"\S+", digits)]
    for (start, _), (_, end) in product(groups, reversed(groups)):
        if re.search("[+(-]", digits[start:end]) or digits[start:end] == digits:
            yield start, end


def _is_phone(number: str, country: str | None) -> bool:
    if _NO_PHONE.match(number) or not 8 <= sum(map(str.isdigit, number)) <= 15:
        return False
    from phonenumbers import Leniency, PhoneNumberMatcher

    tries: list[tuple[str | None, int]]
    if "+" in number:
        tries = [(None, Leniency.POSSIBLE if re.search(r"\d[ )-]", number) else Leniency.VALID)]
    else:
        tries = [(region, Leniency.EXACT_GROUPING) for region in (country, *_USUAL_COUNTRIES) if region]
    return any(found.raw_string == number for way in tries for found in PhoneNumberMatcher(number, *way))
