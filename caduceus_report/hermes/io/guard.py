"""Files that hold credentials, and so are never opened."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from caduceus_report.fs.files import real
from caduceus_report.model import SKILL_FILE

# Wherever they stand.
_FILES = re.compile(
    r"""\.env(?!\.(?:template|example|sample|dist)$)(?:\..*)? | .*\.env | \.envrc | auth\.json(?:\..*)?
      | credentials(?:\.(?:json|ya?ml|toml|ini))? | nous_auth\.json | \.anthropic_oauth\.json | google_.*\.json
      | slack_tokens\.json | bws_cache.*\.json | op_cache\.json | webhook_subscriptions\.json | gateway\.json
      | honcho\.json | mem0\.json | config\.yaml\.(?!example$|template$).+ | state\.db.* | request_dump_.*
      | \.hermes_history | \.netrc | \.npmrc | \.pypirc | \.pgpass | \.git-credentials | id_(?:rsa|dsa|ecdsa|ed25519)
      | .*\.(?:pem|key|p12|pfx) | token\.json | client_secret.*\.json | secrets\.(?:json|ya?ml|toml)""",
    re.IGNORECASE | re.VERBOSE,
)
_KEY_FOLDERS = {".ssh", ".aws", ".gnupg"}
_FOLDERS = {*_KEY_FOLDERS, "mcp-tokens", "credentials", "chrome-debug"}
# Directly inside a home. Elsewhere these are ordinary names: a skill may well be called `whatsapp`.
_IN_A_HOME = re.compile(
    r"""(?:config\.yaml | auth | vault | cache | pairing | platforms | whatsapp | matrix | weixin | hindsight | home
         | mcp-tokens | credentials | chrome-debug | browser[-_]profile[^/]* | backups | state-snapshots | pastes
        )(?:/.*)? | shared/[^/]*\.json""",
    re.VERBOSE | re.DOTALL,
)


def is_credential_name(path: str) -> bool:
    """Judged by a relative path alone, as for a member of a tarball."""
    *folders, name = path.split("/")
    return _FILES.fullmatch(name) is not None or not _FOLDERS.isdisjoint(folders)


class Guard:
    """Knows a credential file under another name, reached through a link."""

    def __init__(self, homes: Iterable[Path]) -> None:
        self._homes = [real(home) for home in homes]
        self._inodes = set()
        for path in (home / name for home in self._homes for name in (".env", "auth.json", "config.yaml")):
            with suppress(OSError):
                status = path.stat()
                self._inodes.add((status.st_dev, status.st_ino))

    def forbids(self, path: Path) -> bool:
        target = real(path)
        if is_credential_name(path.name) or is_credential_name(target.name) or _KEY_FOLDERS.intersection(target.parts):
            return True
        if target.parent.name in _FOLDERS and target.name != SKILL_FILE:
            return True
        within = (target.relative_to(home).as_posix() for home in self._homes if target.is_relative_to(home))
        if any(map(_IN_A_HOME.fullmatch, within)):
            return True
        with suppress(OSError):
            status = target.stat()
            return bool(status.st_ino) and (status.st_dev, status.st_ino) in self._inodes
        return False
