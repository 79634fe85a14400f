"""The contents of a home's credential files. They go to the masker and nowhere else: an import contract holds that."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import inf
from pathlib import Path, PurePosixPath

from caduceus_report.fs.decoding import decode
from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.files import real
from caduceus_report.fs.git import Repositories, Repository
from caduceus_report.fs.parsers import parse_json, parse_yaml
from caduceus_report.hermes.env import assignments
from caduceus_report.hermes.io.credential_files import is_credential_name
from caduceus_report.hermes.io.files import LARGEST_TEXT, read_bytes
from caduceus_report.hermes.layout import Layout
from caduceus_report.model import plain

NamedValue = tuple[str, str]

# The folders of a profile that are searched, and how deep. The others can be huge, and are no place for keys.
_DEPTHS = {
    **dict.fromkeys(("cache", "runtime", "shared", "hindsight"), 1),
    **dict.fromkeys(("backups", "state-snapshots", "workspace", "weixin", "cron", "proxy"), 2),
    **dict.fromkeys(("auth", "vault", "credentials", "mcp-tokens", "google_chat_user_tokens", "home"), 3),
    **dict.fromkeys(("plugins", "hooks", "scripts", "skills"), 5),
}
_NOT_SEARCHED = {"node_modules", "site-packages", "venv", ".venv", ".git", "__pycache__", ".cache", ".hub", "output"}
_CONFIGURATION = re.compile(
    r"(?:.*/)?(?:config|settings|\.?mcp)\.(?:ya?ml|json|toml|ini)|(?:auth|vault|shared|weixin|proxy)/.*\.(?:json|ya?ml)"
)
_HOLDS_NO_SETTINGS = re.compile(r"state\.db.*|request_dump_.*|\.hermes_history|.*\.(?:p12|pfx|pub|db|md)|known_hosts.*")
_ENV = re.compile(r"\.env.*|.*\.env")
_JSON = re.compile(r"\.json\b")
_YAML = re.compile(r"\.ya?ml\b")
_GROUP_OF_SECRETS = re.compile(r"(.*(?:key|token|secret|password|credential))s", re.IGNORECASE)


def read_credentials(layout: Layout) -> Iterator[tuple[str, list[NamedValue]]]:
    """The text of each credential file of every profile, with the values that it names, where it can be parsed."""
    yield from _parsed(_on_disk(layout))
    lines: set[str] = set()
    named: set[NamedValue] = set()
    for text, values in _parsed(_in_git(layout)):  # hundreds of versions, of which each adds a line or two
        yield "\n".join(line for line in text.split("\n") if line not in lines), sorted(set(values) - named)
        lines.update(text.split("\n"))
        named.update(values)


def _parsed(files: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, list[NamedValue]]]:
    for name, data in files:
        with suppress(Unreadable):
            text = plain(decode(data).text)
            values = []
            with suppress(Unreadable):
                values = list(env_values(text) if _ENV.fullmatch(name) else leaves(parse_tree(name, text)))
            yield text, values


def _on_disk(layout: Layout) -> Iterator[tuple[str, bytes]]:
    for path in (path for home in layout.folders for path in _credential_files(home)):
        with suppress(Unreadable):
            yield path.name, read_bytes(path, guard=None).data


def _in_git(layout: Layout) -> Iterator[tuple[str, bytes]]:
    """A key that was rotated still stands in old texts and chats, and only an old commit says that it is one."""
    with Repositories(within=layout.root if layout.package else None) as repositories:
        for home in map(real, layout.folders):
            with suppress(Unreadable):
                if repository := repositories.around(home, inf):
                    yield from _committed(repository, PurePosixPath(home.relative_to(repository.top).as_posix()))


def _committed(repository: Repository, home: PurePosixPath) -> Iterator[tuple[str, bytes]]:
    for name, spans in repository.children(home).items():
        if _holds_credentials(name):
            for span in {span.object_id: span for span in spans if span.is_file}.values():
                with suppress(Unreadable):
                    if len(data := repository.read(span)) <= LARGEST_TEXT:
                        yield name, data


def env_values(text: str) -> Iterator[NamedValue]:
    return ((name, value) for name, value, *_ in assignments(text) if name)


def parse_tree(name: str, text: str) -> object:
    """What a JSON or YAML file holds; None for a file of another kind."""
    if _YAML.search(name):
        return parse_yaml(text)
    return parse_json(text) if _JSON.search(name) or re.match(r'\s*[{\[]\s*["{]', text) else None


def leaves(tree: object, name: str = "") -> Iterator[NamedValue]:
    """Each value in nested settings with its own name. One in a group such as `api_keys` also goes by the group's."""
    group = _GROUP_OF_SECRETS.fullmatch(name)
    if isinstance(tree, dict):
        for key, value in tree.items():
            yield from leaves(value, key)
            if group and isinstance(value, str):
                yield f"{group[1]}_{key}", value
    elif isinstance(tree, list):
        for item in tree:
            yield from leaves(item, group[1] if group else name)
    elif isinstance(tree, str | int) and not isinstance(tree, bool):
        yield name, str(tree)


def _credential_files(home: Path) -> Iterator[Path]:
    paths = [*_files_in(home, 1), *(path for name, depth in _DEPTHS.items() for path in _files_in(home / name, depth))]
    for path in sorted(paths):
        if _holds_credentials(path[len(str(home)) + 1 :].replace(os.sep, "/")):
            yield Path(path)


def _holds_credentials(relative: str) -> bool:
    is_listed = is_credential_name(relative) or _CONFIGURATION.fullmatch(relative) is not None
    return is_listed and not _HOLDS_NO_SETTINGS.fullmatch(relative.rpartition("/")[2])


def _files_in(folder: Path | str, depth: int) -> Iterator[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if not os.path.isdir(entry):  # noqa: PTH112 - `is_dir` raises at a loop of links
                yield entry.path
            elif depth > 1 and entry.name not in _NOT_SEARCHED:
                yield from _files_in(entry.path, depth - 1)
