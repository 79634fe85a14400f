"""Addresses and commands from Hermes's settings, without the parts in which a secret may stand."""

import re

_ADDRESS = re.compile(r"^(\w+://)?(?:[^?#]*@)?([^\s/?#]*)")
_URL = re.compile(r"""(\w{1,20}://)(?:[^\s/'"]*@)?([^\s/?#'"]*)([^\s'"]*)""")
_VALUE = r"""(?:"[^"]*"|'[^']*'|\S+)"""
_SECRET_VALUE = re.compile(
    rf"""(?<![^\s'"])(
            [A-Z_][A-Z0-9_]*=
          | -(?-i:[Hp])\s+
          | -u\s+(?=\S*:)
          | --?[\w-]{{0,40}}(?:key|token|secret|pass|pwd|auth|header|cookie|credential|bearer)[\w-]{{0,40}}(?:=|\s+)
        )(?!-){_VALUE}""",
    re.VERBOSE | re.IGNORECASE,
)
_OPAQUE = re.compile(r"""(?<![^\s='":])[\w+=-]{16,}(?![^\s'"])""")
_RANDOM_RUN = re.compile(r"(?=[A-Za-z]{0,11}\d)[A-Za-z\d]{12}")


def elided_address(address: str) -> str:
    """The scheme, the host and the port."""
    return "".join(_ADDRESS.findall(address.strip())[0])


def elided_command(command: str) -> str:
    """What is run and which hosts it names, with `…` for assigned values, credentials and the paths of addresses."""
    command = _URL.sub(lambda url: f"{url[1]}{url[2]}{'/…' if url[3].strip('/') else ''}", command.strip())
    command = _SECRET_VALUE.sub(r"\1…", command)
    return _OPAQUE.sub(lambda word: "…" if _RANDOM_RUN.search(word[0]) else word[0], command)
