"""Secrets that span words or lines: a wallet's phrase, a list of bytes, a Kubernetes secret, a table's column."""

import re
from collections.abc import Iterator

from caduceus_report.masking import judgement
from caduceus_report.masking.cues import Finder, Found
from caduceus_report.masking.judgement import Secrecy
from caduceus_report.masking.placeholders import is_placeholder, is_stock_word
from caduceus_report.masking.spans import BY_CONTEXT, Span

_LONGEST_BLOCK = 16_384
_LINE = re.compile(rb"[^\r\n\0]+")

_WALLET_WORD = rb"(?!(?:the|and|for|with|are|from|your|not|but|was|has|its|which|should)\b)[a-z]{3,8}+(?![\w-])"
_BETWEEN_WORDS = rb"""(?:[\s,"'\\]|\xef\xbc\x8c|\xe3\x80\x81){1,16}+(?:\d{1,2}[.):]?[ ]?)?"""  # also Chinese commas
_FIRST_WORD = rb"(?i:%b)" % _WALLET_WORD  # a phone gives it a capital
_PHRASE = re.compile(rb"(?<![\w-])%b(?:%b%b){11,27}" % (_FIRST_WORD, _BETWEEN_WORDS, _WALLET_WORD))
_PHRASE_ALONE = re.compile(rb"(?:%b[ ]){11}(?:(?:%b[ ]){12})?%b(?=\\*[\r\n\"])" % ((_WALLET_WORD,) * 3))
_BEFORE_MANY_WORDS = [re.compile(opening + rb"(?=[a-z ]{47})") for opening in (b"\n", b": ", b'= "')]
_WORDS_IN_LINE = re.compile(rb"[A-Za-z][^\r\n]*(?<=[a-z])")
_INFLECTED = re.compile(rb"(?:[^su]s|[^e]ed|ing|ly)\b")
_MOST_INFLECTED = 0.2  # few of the words that wallets use end so
_BYTE_LIST = re.compile(rb"[^\[\0]{0,80}+\[((?:\s{0,16}+\d{1,3},){31,127}+\s{0,16}+\d{1,3})\s{0,16}+\]")
_NUMBERS_IN_LINE = re.compile(rb"\d[\d, ]*(?<![, ])")

_KIND_IS_SECRET = re.compile(rb"""kind\\*"?: ?\\*"?Secret(?![A-Za-z])""")
_DOCUMENT_BREAK = re.compile(rb"\n---|\0")
_YAML_DATA = re.compile(rb"(?m)^(?:\d+\|)?( *)(?:stringData|data):\\?\r*\n((?:(?:\d+\|)?\1 +[^\n]*\n?)+)")
_JSON_DATA = re.compile(rb"""(")(?:stringData|data)\\*": ?\{([^}]*)""")
_DATA_ENTRY = re.compile(rb"""([\w.-]+)\\*"?: ?\\*["']?([^\s"'\\]{4,})""")

_RULE_LINE = re.compile(rb"[\s|+:=-]+")


def wallet_phrases_alone(text: bytes) -> Iterator[Span]:
    """Just 12 or 24 such words, on a line of their own or after a colon, need nothing to say what it is."""
    for start in (0, *(found.end() for opening in _BEFORE_MANY_WORDS for found in opening.finditer(text))):
        if phrase := _PHRASE_ALONE.match(text, start):
            yield from _phrase_spans(text, phrase)


def _wallet_phrase(text: bytes, start: int, end: int) -> Found:
    limit = _end_of_text(text, end, 600)
    phrase = _PHRASE.search(text, end, limit)
    return (_phrase_spans(text, phrase), phrase.end()) if phrase and phrase.start() < end + 120 else ([], end + 60)


def _phrase_spans(text: bytes, phrase: re.Match[bytes]) -> list[Span]:
    words = re.findall(rb"[a-z]+", phrase[0])
    if len(_INFLECTED.findall(phrase[0])) > len(words) * _MOST_INFLECTED:
        return []
    lines = _WORDS_IN_LINE.finditer(text, *phrase.span())
    return [Span(*line.span(), "wallet-phrase", BY_CONTEXT, spreads=line[0] == phrase[0]) for line in lines]


def _byte_list(text: bytes, start: int, end: int) -> Found:
    if not (numbers := _BYTE_LIST.match(text, end)):
        return [], end
    lines = _NUMBERS_IN_LINE.finditer(text, *numbers.span(1))
    return [Span(*line.span(), "private-key", BY_CONTEXT) for line in lines], numbers.end()


def _kubernetes_secret(text: bytes, start: int, end: int) -> Found:
    """Every value in it is a secret, whatever its name. `kubectl` prints the data before the kind."""
    if not _KIND_IS_SECRET.search(text, max(start - 30, 0), end + 1):
        return [], end
    first = start - len(_DOCUMENT_BREAK.split(text[max(start - _LONGEST_BLOCK, 0) : start])[-1])
    last = end + len(_DOCUMENT_BREAK.split(text[end : end + _LONGEST_BLOCK], maxsplit=1)[0])
    spans = []
    for data in (*_YAML_DATA.finditer(text, first, last), *_JSON_DATA.finditer(text, first, last)):
        for entry in _DATA_ENTRY.finditer(text, *data.span(2)):
            name, value = entry[1].decode(), entry[2].decode(errors="replace")
            if not (is_placeholder(value) or is_stock_word(value)):
                label = judgement.label_for(name)
                spans.append(Span(*entry.span(2), label, BY_CONTEXT, judgement.spreads_from(name, value)))
    return spans, last


def _password_column(text: bytes, start: int, end: int) -> Found:
    """The cells below a heading, in a table of Markdown, of a database's client or in CSV."""
    before, after = text[max(start - 2, 0) : start].rstrip(b" ")[-1:], text[end : end + 40].lstrip(b" ")[:1]
    if before not in (b"|", b",") or after not in (before, b"\r", b"\n"):
        return [], end
    reach = max(start - 1000, 0)
    column = text.count(before, max(text.rfind(b"\n", reach, start), reach), start)
    cell = re.compile(rb"(?:[^%b]*+[%b]){%d}[ `*]*+([^\s%b`\"\\]+)" % (before, before, column, before))
    spans = []
    for row in list(_LINE.finditer(text, end, _end_of_text(text, end, _LONGEST_BLOCK)))[after == before :]:
        if before not in row[0] and not _RULE_LINE.fullmatch(row[0]):
            break
        end = row.end()
        if found := cell.match(text, *row.span()):
            value = found[1].decode(errors="replace")
            if judgement.stands_out(value, Secrecy.PASSWORD) and judgement.spreads(value):
                spans.append(Span(*found.span(1), "password", BY_CONTEXT, spreads=True))
    return spans, end


def _end_of_text(text: bytes, start: int, reach: int) -> int:
    return found if (found := text.find(b"\0", start, start + reach)) >= 0 else start + reach


BLOCKS: list[tuple[str, Finder]] = [
    (
        "mnemonic,phrase,seed,wallet,metamask,12 words,24 words,recovery words,backup words,restore from,"
        "种子,私钥,助记词,助記詞,恢复词,短语,钱包",
        _wallet_phrase,
    ),
    ("secretkey,secret_key,privatekey,private_key,private key,keypair,id.json,私钥", _byte_list),
    (': secret,secret\\,secret"', _kubernetes_secret),
    ("password,密码", _password_column),
]
