"""Telling secret names and values from ordinary ones."""

import re
from enum import IntEnum
from functools import lru_cache

from caduceus_report.masking.placeholders import describes_a_key, is_default, is_placeholder, is_stock_word


class Secrecy(IntEnum):
    """How strongly a name says that its value is secret."""

    NONE = 0
    WEAK = 1  # `key`, `token`, `auth`: as often something else
    STRONG = 2
    PASSWORD = 3  # even a plain word is one


_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LABEL = re.compile(r"[\w-]+", re.ASCII)
_PASSWORD_WORDS = ("password", "passwd", "passphrase", "passcode", "passwort", "psk", "masterauth")
_PASSWORD_OPTIONS = {"requirepass", "storepass", "keypass", "rootpw", "bindpw", "dbpass"}
_STRONG_WORDS = tuple(
    """
    accesskey accesstoken apikey apitoken authkey authtoken bduss identitytoken privatekey pushkey secret secretkey
    sessdata
    """.split()
)
_WEAK_WORDS = set("ak auth cookie credential credentials key pass pat privkey pw pwd salt sk skey token".split())
_QUALIFIERS = set(
    """
    access account admin api app auth bearer bot client consumer deploy encryption license master private refresh
    preshared secret service session shared signing subscription webhook
    """.split()
)
_HARMLESS_QUALIFIERS = set(
    """
    bos cache column dedupe eos foreign group hot idempotency index lookup mask next pad page partition primary
    pub public publishable sep sort start stop unk
    """.split()
)
_SETTING_WORDS = set(
    """
    address addr agent arn at backend base branch bucket channel channels chat chats cmd command count cwd database
    db deployment dir domain email enabled endpoint engine env environment expiry field file folder format from groups
    header helper home host hostname id ids image label lang language len length level limit llm locale method mode
    model models name namespace org path port prefix profile project prompt provider proxy region repo required room
    scope scopes server size source timeout timezone title to ttl type tz uri url usage user username users var version
    voice workspace zone
    """.split()
)
_MODEL = re.compile(
    r"(?:[\w.-]+[/:])*(?:gpt|o\d|claude|gemini|gemma|llama|meta-llama|mistral|mixtral|qwen|deepseek|glm|kimi|grok|hermes"
    r"|minimax|moonshot|doubao|ernie|whisper|text-embedding|phi|nomic)[\d.]*(?:[-_:.][a-z\d]{1,12})*",
    re.IGNORECASE,
)
_HOST = re.compile(
    r"(?:[a-z\d-]+\.)+(?:com|org|net|io|ai|dev|cn|local|lan|internal|example)(?::\d+)?|[\d.:,+-]+[.:,][\d.:,+-]+"
)
_LOCATION = re.compile(
    r"[.~@]{0,2}/[\w./-]*\.\w+|@[\w-]+\.\w+|\w+://[^@?]*"
    r"|(?:~|\.\.?|/[a-z]+|/Users|/Volumes)/[\w ./-]*|[A-Z]:[\\/][\w .\\/-]*"
)
_CODE = re.compile(
    r"""[A-Za-z_][\w.:]*[(\[].* | [A-Za-z_]+\d?(?:\??\.[A-Za-z_]+\d?)+!? | (?:!!|process\.env\.)[\w.]+
      | .{0,12}\b_0x[0-9a-f]{4,6}\b.* | \w+(?:::\w+)+ | [a-z_]+!\(.* | &(?:str|mut)
      | (?:Option|Vec|Result|Promise|Secret)<.* | [A-Z]+-SHA\d+\(.*""",
    re.VERBOSE,
)
_CODE_WORDS = set(
    "args body config data env form hash input options opts params props req self settings state text this var".split()
)
_MADE_UP_RUN = re.compile(r"abcdefghij|1234567890|0123456789a|(.)\1{11}|EXAMPLE(?:KEY)?$", re.IGNORECASE)
_MADE_UP_WORD = re.compile(
    r"(?:^|[\W_])(?:test|fake|mock|dummy|wrong|invalid)(?:[\W_]|$)|^(?:secret|test|pass(?:word)?)1234?$"
)
_SNAKE_CASE = re.compile(r"[a-z]*\d?(?:_[a-z]+\d{0,3})+|[A-Z]+(?:\d[A-Z]?)?(?:_[A-Z]+\d?)+")
_CAMEL_CASE = re.compile(r"[a-z]*+(?:[A-Z]{1,4}+\d{0,3}+[A-Z]{0,2}+[a-z]{3,}+){2,}+\d{0,3}")
_QUANTITY = re.compile(r"[~≈<>]?\d{1,3}(?:[,.]\d{1,3})*[kKmM%]?(?:[-–~/]\d{1,3}(?:[,.]\d{1,3})*[kKmM%]?)?")
_NO_SECRET = re.compile(
    r"--.*|[})\]].*|lib[a-z]+-\d[\w.-]*|0x[0-9a-fA-F]{40}|(?:Test|test_|Example|Benchmark)\w*[a-z]{3}\w*(?:/.*)?"
)
_SMALL_WORDS = set("a an and any before for from if in is it of on or that the then this to with when you your".split())
_TERM = re.compile(
    r"base\d\d|sha-?\d|md5|utf-?\d|oauth\d|argon2|pbkdf2|aes-?\d|[ex]d?25519|x\.?509|[rhe]s\d{3}|\d-(?:bit|byte|char|digit)",
    re.IGNORECASE,
)
_INDEX = re.compile(r"[A-Z]+-\d+|.*[/:.].*|.{0,11}")
HERMES_ID = re.compile(r"\d{8}_\d{6}_[0-9a-f]{6,8}|cron_[0-9a-f]{12}_\d{8}_\d{6}|t_[0-9a-f]{8}")
_PIECES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_HERMES_MASK = re.compile(r"\w\.\.\.\w")
_ENOUGH_TO_JUDGE = 128
SHORTEST_SPREADING = 8


@lru_cache(maxsize=4096)
def secrecy(name: str) -> Secrecy:
    words = [word.lower() for word in _PARTS.findall(name)]
    if not words or words[-1] in _SETTING_WORDS:
        return Secrecy.NONE
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    is_variable = name.isupper() and len(words) > 1
    if last.endswith(_PASSWORD_WORDS) or last in _PASSWORD_OPTIONS:
        return Secrecy.PASSWORD
    if last in ("pass", "pwd", "pw") and (
        is_variable or before in ("db", "smtp", "ssh", "become", "admin", "root", "auth")
    ):
        return Secrecy.PASSWORD
    if last.endswith(_STRONG_WORDS):
        return Secrecy.STRONG
    if last in _WEAK_WORDS:
        if before in _HARMLESS_QUALIFIERS:
            return Secrecy.NONE
        return Secrecy.STRONG if is_variable or before in _QUALIFIERS else Secrecy.WEAK
    is_secret_within = any(word.endswith(_PASSWORD_WORDS + _STRONG_WORDS) or word in ("key", "token") for word in words)
    return Secrecy.WEAK if is_secret_within else Secrecy.NONE


def names_a_setting(name: str) -> bool:
    words = _PARTS.findall(name)
    return bool(words) and words[-1].lower() in _SETTING_WORDS


@lru_cache(maxsize=4096)
def label_for(name: str) -> str:
    """What looks like a name may be the end of another secret, and must not go into a mask."""
    return name if _LABEL.fullmatch(name) and not any(map(is_random, re.split("[-_]", name))) else "secret"


def is_location(value: str) -> bool:
    """A path or an address with nothing secret in it."""
    return len(value) < 200 and _LOCATION.fullmatch(value) is not None and not has_random_part(value)


def is_index(value: str) -> bool:
    """What a thing is looked up by, which is also called a key: `PROJ-12`, `reports/2026.csv`."""
    return _INDEX.fullmatch(value) is not None and not has_random_part(value)


def is_variable(value: str) -> bool:
    return _SNAKE_CASE.fullmatch(value) is not None and (value.isupper() or not is_random(value))


def is_code(value: str) -> bool:
    return _CODE.fullmatch(value) is not None


def is_dotted_words(value: str) -> bool:
    """Whether it is like `Winter.garden`, and unlike an attribute such as `user.password` or `form.value`."""
    if not re.fullmatch(r"[A-Za-z][a-z]+\d?(?:\.[A-Za-z][a-z]+\d?)+!?", value):
        return False
    return not any(secrecy(word) or is_stock_word(word) or word in _CODE_WORDS for word in value.lower().split("."))


def is_words(value: str) -> bool:
    """Plain words or an identifier, as opposed to letters that only happen to have no digit among them."""
    return value.isascii() and all(map(str.isalpha, re.split(r"[-_ .]+", value.strip("_.*")))) and not is_random(value)


def is_no_secret(value: str) -> bool:
    """Whether it is the next option or package, the end of an expression, a wallet's address, or a test's name."""
    return _NO_SECRET.fullmatch(value) is not None


def is_sentence(value: str) -> bool:
    words = value.lower().split()
    return len(words) >= 4 and not _SMALL_WORDS.isdisjoint(words)


def is_half_masked(value: str) -> bool:
    return _HERMES_MASK.search(value) is not None


def is_random(word: str) -> bool:
    """Random text changes between digits, small and capital letters far more often than names do."""
    word = word[:_ENOUGH_TO_JUDGE]
    pieces = _PIECES.findall(word)
    length = sum(map(len, pieces))
    if length < 12 or word.isdigit():
        return False
    digit_runs = sum(piece.isdigit() for piece in pieces)
    if digit_runs >= 3 or length / len(pieces) < 3.2:
        return True
    if digit_runs and length >= 20 and not (word.islower() or word.isupper()):
        return True
    return length >= 20 and sum(map(word.lower().count, "aeiouy")) < length * 0.26


def has_random_part(value: str) -> bool:
    return any(map(is_random, re.split(r"[/\\:.?&= ]", value)))


def is_opaque(value: str) -> bool:
    """Worth masking even after a name that is often harmless."""
    if len(value) < SHORTEST_SPREADING or " " in value or value.isdigit() or not value.isascii():
        return False
    if HERMES_ID.fullmatch(value) or _QUANTITY.fullmatch(value):
        return False
    return (
        any(map(str.isdigit, value)) or is_random(value) or (len(value) >= 20 and value.isalpha() and value.islower())
    )


def looks_like_a_password(word: str) -> bool:
    is_mixed = any(map(str.isdigit, word)) and not word.islower() and not word.isupper()
    return is_mixed and not word.isdigit() and stands_out(word, Secrecy.PASSWORD)


def looks_like_a_key(word: str) -> bool:
    is_name = is_variable(word) or _MODEL.fullmatch(word) or HERMES_ID.fullmatch(word) or is_no_secret(word)
    if is_name or _CAMEL_CASE.fullmatch(word) or is_placeholder(word):
        return False
    return any(map(is_random, (word, *re.split("[-_]", word))))


def is_made_up(label: str, value: str) -> bool:
    """Whether it reads like the secret of a test or an example. It is masked all the same, but needs no warning."""
    if len(value) >= 16 and _MADE_UP_RUN.search(value):
        return True
    if any(map(is_random, re.split(r"[\W_]", value))):
        return False
    is_about_a_key = secrecy(label) in (Secrecy.WEAK, Secrecy.STRONG) and len(value) <= 20 and is_words(value)
    return is_about_a_key or _MADE_UP_WORD.search(value) is not None


def stands_out(word: str, secrecy: Secrecy) -> bool:
    """Whether a word in a sentence about a secret is that secret."""
    if "=" in word.rstrip("=") or is_variable(word) or is_no_secret(word):
        return False
    if secrecy <= Secrecy.WEAK or _TERM.search(word):
        return len(word) >= 20 and is_opaque(word) and has_random_part(word)
    if secrecy is Secrecy.STRONG:
        return is_opaque(word) and not is_index(word)
    if len(word) == 16 and word.isalpha() and (word.islower() or word.isupper()):  # as mail providers make them
        return sum(map(word.lower().count, "aeiou")) <= 5
    if word.islower() and word.count("-") >= 2 and len(word) >= 20 and is_words(word):  # a passphrase
        return _SMALL_WORDS.isdisjoint(word.split("-"))
    return is_opaque(word) or (len(word) >= 6 and word.isascii() and word.isalnum() and not word.isalpha())


def spreads(value: str) -> bool:
    """Whether a value is distinctive enough to be masked wherever it stands."""
    if is_placeholder(value) or is_stock_word(value) or is_location(value) or is_half_masked(value):
        return False
    if HERMES_ID.fullmatch(value):
        return False
    if value.isdigit():
        return len(value) >= SHORTEST_SPREADING and value not in "01234567890"
    if is_words(value):
        return len(value) >= 16 or (len(value) >= 13 and value.isalpha())
    return len(value.encode()) >= SHORTEST_SPREADING or (len(value) >= 6 and not value.isalpha())


def spreads_from(name: str, value: str) -> bool:
    """Whether the value of `name` spreads. A host or a model is no secret, but the address of a webhook is."""
    is_setting = secrecy(name) <= Secrecy.WEAK and bool(_MODEL.fullmatch(value) or _HOST.fullmatch(value))
    return spreads(value) and (not (is_setting or names_a_setting(name)) or ("://" in value and has_random_part(value)))


def is_credential(name: str, value: str, is_listed: bool = False) -> bool:
    """Whether a value that a credential file, or the user's list, gives to `name` is a secret. A plain word can be."""
    if secrecy(name) <= Secrecy.WEAK:
        is_variable, is_key = name.isupper(), secrecy(name) is Secrecy.WEAK and is_opaque(value)
        return (
            spreads_from(name, value)
            and " " not in value
            and (is_variable or is_key or (is_listed and is_opaque(value)))
        )
    is_ordinary = is_default(value) or is_stock_word(value) or (value.isupper() and secrecy(value))
    is_too_short = len(value.encode()) < (6 if (value.isalpha() or value.isdigit()) and not is_listed else 4)
    return not (is_ordinary or is_too_short or is_placeholder(value) or is_location(value) or is_half_masked(value))


def was_secret(label: str, value: str) -> bool:
    """Whether what an earlier mask hid still counts as a secret. An older release masked some placeholders."""
    if is_no_secret(value) or (describes_a_key(value) and secrecy(label) is not Secrecy.PASSWORD):
        return False
    return is_credential(label, value) if secrecy(label) > Secrecy.WEAK else spreads_from(label, value)


def keys_in_address(url: str) -> list[str]:
    """The parts of a URL's path and query that are keys, as in the address of a webhook."""
    parts = re.split(r"[/?&=#]", url)[3:]
    return [part for part in parts if len(part) >= 16 and is_random(part) and not _MODEL.fullmatch(part)]
