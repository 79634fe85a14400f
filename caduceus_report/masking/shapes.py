"""Secrets that can be told by their own form: vendors' keys, JWTs, private keys, and credentials in URLs."""

import re
import string
from collections.abc import Iterator

from caduceus_report.masking.judgement import is_opaque, spreads
from caduceus_report.masking.placeholders import is_placeholder, is_stock_word
from caduceus_report.masking.spans import BY_CONTEXT, BY_SHAPE, Span

_SHAPES = {
    "anthropic-key": r"sk-ant-[\w-]{16,}",
    "alibaba-key": r"LTAI[A-Za-z0-9]{15,}",
    "api-key": r"sk-[\w-]{16,}(?:\.[\w-]{4,})*|sk-[\w-]{1,15}(?:\.[\w-]+){0,6}\.[\w-]{19,}(?:\.[\w-]{4,})*"
    r"|(?:gsk|r8|hf|fal|syt|ntn|mem0|brv|exa|hsk|csk|pcsk|fw|fpk|retaindb|lsv2|jina|sbp|sb_secret|rnd|nfp|rpa|tgp_v1"
    r"|phx|glsa|glc|figd|apify_api|sntry[su]|pscale_pw|lin_api|ops|e2b|bb_live|napi)_[\w-]{16,}"
    r"|(?:as_sk_|tp-)[a-z0-9]{32,}|BSA[\w-]{28}\b"
    r"|(?:pplx|xai|fc|tvly|nvapi|hsk|csk|fw|pk-lf|xkeysib|PMAK|NRAK|pat-(?:na|eu)\d)-[\w-]{16,}|sk_[A-Za-z0-9]{24,}"
    r"|am_(?:org_|us_)?[A-Za-z0-9]{20,}|(?:tk|re_\w{8})_[A-Za-z0-9]{24,}|dapi[0-9a-f]{32}|secret_[A-Za-z0-9]{40,}"
    r"|(?:app|dataset)-[A-Za-z0-9]{24}\b|pat_[A-Za-z0-9]{60,}|pat\w{14}\.[0-9a-f]{64}|(?:ms|ark)-[0-9a-f]{8}-[0-9a-f-]{27,}"
    r"|[0-9a-f]{32}\.[A-Za-z0-9]{16,}\b|key-[0-9a-f]{32}|[0-9a-f]{32}-us\d\d?|ATATT[\w=-]{40,}|dp\.[sp]t\.[\w.-]{30,}",
    "aws-key": r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    "baidu-key": r"bce-v3/ALTAK-\w+/\w{20,}",
    "chat-token": r"SEC[0-9a-f]{64}|SCT\d{3,}T\w{16,}|[tu]-g10[\w.-]{30,}|AT_[A-Za-z0-9]{32}|EAA[A-Za-z0-9]{80,}",
    "cluster-token": r"SWMTKN-1-[\w-]{30,}|K10[0-9a-f]{64}::\w+:\w+|sha256~[\w-]{43}",
    "digitalocean-token": r"do[opr]_v1_\w{20,}",
    "discord-token": r"[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}",
    "fernet-token": r"gAAAA[\w=-]{20,}",
    "github-token": r"gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\w{20,}",
    "gitlab-token": r"(?:gl(?:pat|rtr?|dt|ptt|oas|cbt|ft|imt|agent|soat|ffct|wt)-|GR1348941)[\w-]{16,}(?:\.[\w-]+)*",
    "google-key": r"AIza[\w-]{30,}|ya29\.(?:\w\.)?[\w-]{20,}|1//0[\w-]{40,}|GOCSPX-[\w-]{20,}",
    "jwt": r"eyJ[\w-]{8,600}+(?:\.[\w=+/-]{4,}){1,4}",
    "package-token": r"npm_[A-Za-z0-9]{20,}|pypi-[\w-]{30,}|dckr_pat_[\w-]{20,}",
    "password-hash": r"(?:(?<=\$2[aby]\$\d\d\$)[\w./]{53}|(?<=\$[156y]\$)[\w./=]{1,24}\$[\w./$]{22,})",
    "private-key": r"LS0tLS1CRUdJTi(?:BSU0Eg|BFQyB|BQUklW|BPUEVO)[\w+/=]{20,}|[xyzt]prv[A-Za-z0-9]{100,}"
    r"|(?:nsec|suiprivkey)1[a-z0-9]{50,}|(?:5[HJK]|[KL][w-z1-5][^\W0OIl_])[^\W0OIl_]{49}\b",
    "sendgrid-key": r"SG\.[\w-]{16,}\.[\w-]{16,}",
    "shopify-token": r"shp(?:at|ss|ca|pa)_[0-9a-f]{32}",
    "slack-token": r"xox[a-z]-[\w-]{12,}|xapp-\d-[\w-]{12,}",
    "stripe-key": r"[sr]k_(?:live|test)_\w{12,}|whsec_\w{20,}",
    "tailscale-key": r"tskey-[\w-]{20,}",
    "telegram-token": r"\d{8,12}:[\w-]{30,}",
    "tencent-key": r"AKID[A-Za-z0-9]{28,}",
    "vault-token": r"hv[sbr]\.[\w-]{24,}|AGE-SECRET-KEY-1\w{40,}",
    "webhook-token": r"(?<=/services/)T\w+/B\w+/\w{20,}|(?<=/webhooks/)\d{15,}/[\w-]{30,}",
}
_LABELS = list(_SHAPES)
_ANY_SHAPE = re.compile(
    (
        "(?:(?<![A-Za-z0-9])|(?<=bot)|(?<=%[0-9A-F]{2}))(?:"
        + "|".join(f"({shape})" for shape in _SHAPES.values())
        + ")"
    ).encode()
)

# Every shape holds a long run of key characters. Finding those runs with `find` is ten times faster than the patterns.
_KEY_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
_AS_RUNS = bytes(ord("k") if byte in _KEY_CHARACTERS else ord(" ") for byte in range(256))
_LONG_RUN = b"k" * 19
_WORD_END = re.compile(rb"[\w./:=+$~-]*")
_REACH_BACK = 48
_LONGEST_KEY = 16_384

_IDENTIFIER = re.compile(r"[-_]?[A-Za-z]*\d{0,2}(?:[-_.]+(?:[A-Za-z]+\d{0,2}|\d{1,4}[a-z]?))+[-_]*")

_KEY_MARK = re.compile(rb"PRIVATE KEY(?: BLOCK)?-----")
_KEY_BODY = re.compile(rb"(?:(?!-----)[^\0]){1,20000}+(?=-----END)")
_LINE_BREAK = rb"[\s\\]++(?:\d+\||[+-](?=\w))?"
_FIRST_KEY_LINES = re.compile(rb"(?:%b[A-Za-z0-9+/=]{16,}+)++" % _LINE_BREAK)
_LAST_KEY_LINES = re.compile(
    rb"DNE-----[\s\\|\d+-]*+[A-Za-z0-9+/=]*+(?:[\s\\|\d+-]++[A-Za-z0-9+/=]{40,}+)++"
)  # backwards
_KEY_LINE = re.compile(rb"[A-Za-z0-9+/=]{16,}+|(?<=[\s|])[A-Za-z0-9+/=]++(?=[\s\\+-]*+(?:\d+\|)?$)")
_URL_PASSWORD = re.compile(
    rb"""://(?!\[masked:[\w-]+\]@)(\[masked:[\w-]+\]|[^\s/:@"'\\\0]{0,200}+)(?::((?:(?!\d+/)[\w!#$%&*+-]{1,40}/)?[^\s/"'\\\0]{1,200}))?@(?=[\w\[])"""
)


def find_shapes(text: bytes) -> Iterator[Span]:
    yield from _keys(text)
    yield from _key_blocks(text)
    yield from _url_passwords(text)


def has_shape(value: bytes) -> bool:
    return _ANY_SHAPE.fullmatch(value) is not None


def _keys(text: bytes) -> Iterator[Span]:
    runs = text.translate(_AS_RUNS)
    start = runs.find(_LONG_RUN)
    while start >= 0:
        end = word.end() if (word := _WORD_END.match(text, start)) else start + 1
        reach = text[max(start - _REACH_BACK, 0) : start]
        first = start - len(reach) + len(reach.rstrip(_KEY_CHARACTERS + b"./:$~"))
        for match in _ANY_SHAPE.finditer(text, first, min(end, start + _LONGEST_KEY)):
            if _is_real(match[0].decode()):
                yield Span(*match.span(), _LABELS[(match.lastindex or 1) - 1], BY_SHAPE)
        start = runs.find(_LONG_RUN, min(end, start + _LONGEST_KEY // 2))


def _is_real(key: str) -> bool:
    """Not an identifier such as `hf_hub_download_file`, nor a row of x."""
    tail = key[4:]
    is_identifier = _IDENTIFIER.fullmatch(tail) and (tail.islower() or tail.isupper())
    return not is_identifier and not key.lower().endswith("xxxxxxxx") and not re.search("(?i)[-_]your[-_]", key)


def _key_blocks(text: bytes) -> Iterator[Span]:
    """Each line is masked by itself, so that line numbers stay true."""
    for start, end in _key_bodies(text):
        for line in _KEY_LINE.finditer(text, start, end):
            yield Span(*line.span(), "private-key", BY_SHAPE)


def _key_bodies(text: bytes) -> Iterator[tuple[int, int]]:
    """`head` and `tail` show a key with only one of its two marks."""
    read_to = 0
    for mark in _KEY_MARK.finditer(text):
        dashes = text.rfind(b"-----", max(mark.start() - _REACH_BACK, 0), mark.start())
        if text.startswith(b"-----BEGIN", dashes):
            body = _KEY_BODY.match(text, mark.end()) or _FIRST_KEY_LINES.match(text, mark.end())
            if body:
                yield body.span()
            read_to = body.end() if body else mark.end()
        elif dashes > read_to:
            end = dashes + len(b"-----END")
            if body := _LAST_KEY_LINES.match(text[max(read_to, end - _LONGEST_KEY) : end][::-1]):
                yield end - body.end(), dashes
            read_to = mark.end()


def _url_passwords(text: bytes) -> Iterator[Span]:
    for match in _URL_PASSWORD.finditer(text) if b"@" in text else ():
        group = 2 if match[2] else 1
        value = match[group].decode(errors="replace")
        is_secret = not is_stock_word(value) if match[2] else len(value) >= 16 and is_opaque(value)
        if is_secret and not is_placeholder(value):
            yield Span(*match.span(group), "url-password", BY_CONTEXT, spreads(value))
