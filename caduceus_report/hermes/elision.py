"""Addresses and commands from Hermes's settings, without the parts in which a secret may stand.

Masking comes later and would catch most. But an old copy of the settings can hold a secret that nothing else names.
"""

import re

_ADDRESS = re.compile(r"^(\w+://)?(?:[^?#]*@)?([^\s/?#]*)")
_OPTION = r"--?[\w-]{0,40}(?:key|token|secret|pass|pwd|auth|header|cookie|credential|bearer)[\w-]{0,40}(?:=|\s+)"
_PLACE = r"(?:https?://|~/|/(?:bin|dev|etc|home|mnt|opt|root|srv|tmp|usr|var|Users)/)"
# Each keeps its first group. A value that a shell would run, or that is a place, says what the command does, and stays.
_VALUES = [
    re.compile(r"""(://)[^\s/'"]{1,500}(?=@)"""),
    re.compile(r"""(?<![^\s='"])([\w.-]{1,64}:)[^\s/'"]{1,500}(?=@)"""),
    re.compile(r"""(://[^\s?#'"]{1,500}[?#])[^\s'"]+"""),
    re.compile(r"""(=["']?https?://[^\s/'"]{1,500}/)[^\s;'"]+"""),
    re.compile(r"""(":\s?\\?")[^"]+"""),
    re.compile(
        rf"""(?<![^\s'";=])(\w{{1,64}}=|(?i:{_OPTION})|-[Hp]\s+|-u\s+(?=\S*:))"""
        rf"""(?!-|["']?(?:\$\(|`)|(?<==)["']?{_PLACE})(?:"[^"]*"|'[^']*'|[^\s;'"]+)"""
    ),
]
_LONG_WORD = re.compile(r"[\w+-]{16,}", re.ASCII)
_RANDOM = re.compile(
    r"(?=[A-Za-z]{0,11}\d)[A-Za-z\d]{12}|(?=[A-Z]{0,18}[a-z]{1,18}[A-Z])[A-Za-z]{20}|[a-z][A-Z]+\d|\d[a-z]+[A-Z]"
)


def elided_address(address: str) -> str:
    """The scheme, the host and the port."""
    return "".join(_ADDRESS.findall(address.strip())[0])


def elided_variable(name: str, value: str) -> str:
    """The name of an environment variable, with the host if its value is a web address."""
    return f"{name}={elided_address(value)}" if value.startswith(("http://", "https://")) else name


def elided_command(command: str) -> str:
    """Put `…` for logins, queries, assigned values, the values of options that take secrets, and random words."""
    for pattern in _VALUES:
        command = pattern.sub(r"\1…", command)
    return _LONG_WORD.sub(lambda word: "…" if _RANDOM.search(word[0]) else word[0], command.strip())
