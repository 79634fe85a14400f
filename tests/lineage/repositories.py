"""Git repositories around a written home."""

import os

from dulwich.index import commit_tree
from dulwich.objects import Blob, Commit
from dulwich.repo import Repo

_WHO = b"Invented <invented@example.org>"


def commit(home, top=None, *, without=(), merged=(), stamped=None, stored=lambda data: data):
    """Commit all that lies in `top` a minute from now, but for paths that start as one of `without`. Returns the id.

    `stored` is what a filter makes of each file.
    """
    top = top or home.root
    with Repo(top) if (top / ".git").exists() else Repo.init(top) as repository:
        entries = []
        for file in top.rglob("*"):
            path = file.relative_to(top).as_posix()
            if (file.is_symlink() or file.is_file()) and not path.startswith((".git/", "state.db", *without)):
                blob = Blob.from_string(
                    os.fsencode(file.readlink()) if file.is_symlink() else stored(file.read_bytes())
                )
                repository.object_store.add_object(blob)
                entries.append((path.encode(), blob.id, _mode(file)))
        made = Commit()
        made.tree = commit_tree(repository.object_store, entries)
        made.parents = [parent for parent in (repository.refs.follow(b"HEAD")[1], *map(str.encode, merged)) if parent]
        made.author, made.committer, made.message = _WHO, _WHO, b"Daily"
        made.author_timezone = made.commit_timezone = 0
        now = int(home.wait(minutes=1))
        made.author_time = made.commit_time = now if stamped is None else int(stamped)
        repository.object_store.add_object(made)
        repository.refs[b"HEAD"] = made.id
    home.wait(minutes=1)
    return made.id.decode()


def _mode(file):
    return 0o120000 if file.is_symlink() else 0o100755 if file.stat().st_mode & 0o100 else 0o100644


def move_head(home, commit_id):
    with Repo(home.root) as repository:
        repository.refs[b"HEAD"] = commit_id.encode()


def object_file(home, commit_id, path=None):
    """Where the repository keeps a commit, or what that holds at a path."""
    with Repo(home.root) as repository:
        tree = repository[repository[commit_id.encode()].tree]
        name = tree.lookup_path(repository.__getitem__, path.encode())[1].decode() if path else commit_id
    return home.root / ".git/objects" / name[:2] / name[2:]
