"""Which files hold credentials, and so are never shown."""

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
      | .*\.(?:pem|key|p12|pfx) | token\.json | client_secret.*\.json | secrets\.(?:json|ya?ml|toml)
      | \.copilot_jwt\.json | npmrc | teams_pipeline_store\.json | feishu_comment_pairing\.json | photon-sidecar\.json
      | node_token\.json""",
    re.IGNORECASE | re.VERBOSE,
)
_KEY_FOLDER = re.compile(r"(?:^|/)\.(?:ssh|aws|gnupg|kube|docker|azure|config/(?:gh|gcloud))(?:/|$)")
_FOLDERS = {"mcp-tokens", "credentials", "chrome-debug", "google_chat_user_tokens", "google_chat_user_oauth_pending"}
# Directly inside a home. Elsewhere these are ordinary names: a skill may well be called `whatsapp`.
_IN_A_HOME = re.compile(
    r"""(?:config\.yaml | auth | vault | cache | pairing | platforms | whatsapp | matrix | weixin | hindsight | home
         | mcp-tokens | credentials | chrome-debug | browser[-_]profile[^/]* | backups | state-snapshots | pastes
         | browser_auth | bot-desktop | proxy | google_chat_user_\w+
        )(?:/.*)? | shared/[^/]*\.json""",
    re.VERBOSE | re.DOTALL,
)


def is_credential_name(path: str) -> bool:
    """Tell a credential file by its relative path alone, as for a member of a tarball."""
    *folders, name = path.split("/")
    return bool(_FILES.fullmatch(name) or _FOLDERS.intersection(folders) or _KEY_FOLDER.search(path))


class Guard:
    """Tells a credential file on the disk, also under another name or through a link."""

    def __init__(self, homes: Iterable[Path]) -> None:
        self._homes = [real(home) for home in homes]
        self._inodes = set()
        for path in (home / name for home in self._homes for name in (".env", "auth.json", "config.yaml")):
            with suppress(OSError):
                status = path.stat()
                self._inodes.add((status.st_dev, status.st_ino))

    def forbids(self, path: Path) -> bool:
        target = real(path)
        if is_credential_name(path.name) or is_credential_name(target.name) or _KEY_FOLDER.search(target.as_posix()):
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
