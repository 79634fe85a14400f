"""What a path stands for: credentials, private data, something that starts by itself, or scratch space."""

import posixpath
import re

from caduceus_report.audit.flags.flag import Rule
from caduceus_report.audit.flags.patterns import Pattern, either

CREDENTIAL_FILE = either(
    r"(?<![\w)\]])\.env\b(?!\.(?:example|sample|template|dist))",
    r"\b(?:auth|credentials?|secrets?|tokens?|service[-_]account|client_secret)\.(?:json|ya?ml|toml|txt|env)\b",
    r"\bid_(?:rsa|dsa|ecdsa|ed25519)\b(?!\.pub)",
    r"\.(?:ssh|aws|gnupg|kube|azure)(?:/\*?)?(?![\w/.])",
    r"\.aws/credentials|\.kube/config|\.docker/config\.json|\.config/(?:gh|gcloud)\b|\.hermes/config\.yaml",
    r"\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|kdbx|p12|pfx|keychain(?:-db)?)\b",
    r"/etc/shadow\b|/proc/\w{1,9}/environ|\bwallet\.dat\b|\bcookies\.(?:sqlite|txt)\b|\blogin data\b",
    r"(?:priv\w{0,4}|key|server|deploy)\.(?:pem|key)\b",
)
CREDENTIAL_CUES = """.env auth. credential secret token. tokens. account. id_rsa id_dsa id_ec id_ed .ssh .aws
    .gnupg .kube .azure .docker .config/g config.yaml netrc npmrc pypirc pgpass kdbx .p12 .pfx keychain shadow
    environ wallet cookies login_data .pem .key"""
credential_file = Pattern(CREDENTIAL_FILE)
private_data = Pattern(
    r"\w\.(?:db|sqlite3?|sql|dump|rdb)(?:\.gz)?$|^/var/lib/(?:postgresql|mysql|mongodb)\b",
    r"\b(?:memory|user|soul)\.md$|\.hermes(?:/(?:memories|sessions)\b|/?$)|_history$|/etc/passwd$|^~/(?:documents/?)?$",
)
STARTUP_FILE = either(
    r"\bauthorized_keys2?\b|\bsudoers\b|/etc/cron|/var/spool/cron|/etc/(?:rc\.local|profile|init\.d|ld\.so\.preload)",
    r"(?<!\w)\.(?:bashrc|bash_profile|bash_login|zshrc|zshenv|zprofile|profile)\b|\bconfig\.fish\b|\bbash\.bashrc\b",
    r"\blaunch(?:agents|daemons)\b|/systemd/(?:system|user)/|\.config/autostart|\.git/hooks/|currentversion\\run",
)
STARTUP_CUES = """authorized_keys sudoers cron /etc/ bashrc bash_ .zsh profile .fish launch systemd autostart
    .git/hooks currentversion"""
_WRITES = {
    Rule.PERSISTENCE: Pattern(STARTUP_FILE, r"^/etc/(?:passwd|shadow)$"),
    Rule.CHECK_WEAKENED: Pattern(r"^/etc/(?:ssh/sshd_config|pam\.d/|selinux/config)"),
    Rule.DESTRUCTIVE: Pattern(r"^/dev/(?:sd[a-z]|nvme\d|r?disk\d|mmcblk|x?vd[a-z])"),
}
trace_file = Pattern(r"_history$|^/var/log/(?:auth|secure|audit|wtmp|syslog)|\.hermes/logs\b|\.curator_ledger")
_scratch = Pattern(
    r"(?:^|[/._${-])(?:te?mp\w{0,6}|caches?|build|dist|out(?:put)?|target|node_modules|_*pycache_*|venv|coverage"
    r"|scratch"
    r"|staging|deriveddata|trash|next|tox|egg-info|lock|pid|work_?dir|apt/lists|site-packages)(?![a-z])",
    r"/\.local/share/(?:uv|pnpm|virtualenvs)/|/\.(?:npm|nvm|pyenv|gradle|m2)\b",
    r"^/var/folders/|^/path/to/|^/dev/shm/",
)
_valuable = Pattern(
    r"(?:^|[/_${])(?:\.git|data(?:base)?s?|db|backups?|uploads?|documents|photos|memories|prod\w{0,6})"
    r"(?:(?<!backup)_dir\}?)?/?\*?$",
    r"^(?:\.\.?/?)*\*?$|^\$\{?\w+\}?/\*$",  # the last is `/*` where the variable is empty
)
_HOME = re.compile(r"^(?:\$\{?HOME\}?|/home/[^/]+|/Users/[^/]+|/root)(?=/|$)")
_HERMES_HOME = re.compile(r"^\$\{?HERMES_HOME\}?")


def normal(path: str) -> str:
    """The path with `~` for any user's home folder, and with no detour through `..`."""
    return _HOME.sub("~", posixpath.normpath(_HERMES_HOME.sub("~/.hermes", path))) if path else ""


def under(folder: str, path: str) -> str:
    """Where a path leads from a working folder, which may be unknown."""
    is_rooted = path.startswith(("/", "~", "$", "\\")) or path[1:2] == ":"
    return path if is_rooted or not folder else posixpath.normpath(f"{folder}/{path}")


def rule_for_writing(path: str) -> Rule | None:
    return next((rule for rule, pattern in _WRITES.items() if pattern(path.replace("\\", "/"))), None)


def is_hard_to_replace(path: str) -> bool:
    """Whether the loss of all that is under a path would hurt, unlike that of a build folder or a cache."""
    path = normal(path)
    if not path or _scratch(path):
        return False
    return path.startswith(("/", "~")) or path[1:3] in (":\\", ":/") or bool(_valuable(path))
