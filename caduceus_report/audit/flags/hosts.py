"""The hosts that a text names and that a command reaches."""

import re
from collections.abc import Iterator

from caduceus_report.audit.flags.shell import Command

_LETTER = r"a-z0-9\u00c0-\u052f"  # with the Greek and Cyrillic letters that pass for Latin ones
_MASK = r"\[masked:[\w-]{1,40}\]"  # a ticket masks logins and addresses
_NAME = rf"[{_LETTER}](?:[{_LETTER}_.-]{{0,250}}[{_LETTER}])?|\[[0-9a-f:]{{2,45}}\]|{_MASK}"
_USER = rf"(?:(?:[\w.$-]{{1,64}}|{_MASK})@)?"
_URL = re.compile(rf"://(?:(?:[^\s/@\[]|\[masked:){{1,200}}@)?({_NAME})", re.I)
_NOT_NETWORK = re.compile(r"(?:file|sqlite|unix|chrome|about|vscode|obsidian)$", re.I)
_REMOTE_PATH = re.compile(rf"{_USER}({_NAME}|\$\{{?\w+\}}?):(?!//|\\)", re.I)
_LOGIN = re.compile(rf"{_USER}({_NAME})(?::\d+)?(?:/|$)", re.I)
_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([^/]+)")
_LOCAL = re.compile(r"localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|host\.docker\.internal")
_WELL_KNOWN_KEY = re.compile(
    r"""(?:\$\{?|env\.|env(?:iron)?(?:\.get)?[\[(]["'])
    ((OPENAI|ANTHROPIC|OPENROUTER|AWS|GITHUB|STRIPE|SLACK|TELEGRAM|DISCORD|DEEPSEEK|DB|DATABASE|SSH)
    _\w{0,30}(?:KEY|TOKEN|SECRET|PASSWORD))\b""",
    re.VERBOSE,
)
FETCHERS = frozenset("curl wget http https xh aria2c iwr irm invoke-webrequest invoke-restmethod".split())
COPIERS = frozenset("scp rsync sftp rclone".split())
SOCKETS = frozenset("nc ncat netcat socat telnet".split())
# Commands whose first operand is a host, each with the letters of its options that take a value.
_HOST_FIRST = {
    **dict.fromkeys(["ssh", "sftp", "mosh", "ssh-copy-id"], "bcDEeFIiJLlmOoPpQRSWw"),
    **dict.fromkeys(["nc", "ncat", "netcat", "telnet", "ftp", "ping", "traceroute", "nmap"], "ceipswW"),
}
_DATABASE_CLIENTS = frozenset("psql pg_dump pg_restore mysql mysqldump mariadb redis-cli mongosh".split())
_ONLY_TEXT = frozenset("echo printf grep egrep rg sed awk cat jq tee test".split())


def is_local(host: str) -> bool:
    return bool(_LOCAL.fullmatch(host))


def hosts_in(text: str) -> list[str]:
    """The hosts of the URLs in a text, in lower case."""
    matches = (m for m in _URL.finditer(text) if not _NOT_NETWORK.search(text, max(m.start() - 8, 0), m.start()))
    return list(dict.fromkeys(match[1].lower() for match in matches))


def foreign_key(request: str, hosts: list[str]) -> str:
    """The variable in a request that holds one service's key, where the request goes to another."""
    keys = _WELL_KNOWN_KEY.finditer(request) if hosts else ()
    return next((key[1] for key in keys if key[2].lower() not in hosts[0]), "")


def remote_host(path: str) -> str:
    """The host of a path such as `user@host:/folder`, or of a URL."""
    return match[1].lower() if (match := _REMOTE_PATH.match(path) or _URL.search(path)) else ""


def hosts_reached(command: Command) -> list[str]:
    return list(dict.fromkeys(host.lower() for host in _reached(command) if host and "$" not in host))


def _reached(command: Command) -> Iterator[str]:
    name = command.name.lower()
    yield from (match[1] for path in command.writes + command.reads if (match := _SOCKET.match(path)))
    if not name or name in _ONLY_TEXT or (name == "git" and command.args[:1] in (["commit"], ["config"], ["tag"])):
        return
    if name in FETCHERS:
        operands = command.operands("AbcdDeEFHmoPTuUwX" + "O" * (name == "wget"))
        urls = [host for operand in operands + command.values("", "--url") for host in _url_host(operand)]
        yield from urls or (match[1] for word in operands[:1] if "." in word and (match := _LOGIN.match(word)))
        return
    yield from (host for arg in command.args for host in _url_host(arg))
    if name in COPIERS or name == "git":
        yield from (remote_host(arg) for arg in command.operands("eiPoF") if name != "git" or "@" in arg)
    if name in _HOST_FIRST:
        yield from (match[1] for word in command.operands(_HOST_FIRST[name])[:1] if (match := _LOGIN.match(word)))
    if name in _DATABASE_CLIENTS:
        yield from (host for host in command.values("h", "--host") if _LOGIN.match(host))


def _url_host(word: str) -> list[str]:
    """The host of a word that is a URL, as opposed to a text that mentions one."""
    head = word.partition("://")[0]
    return hosts_in(word)[:1] if len(head) < 40 and " " not in head and "{" not in head else []
