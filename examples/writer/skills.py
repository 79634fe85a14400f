"""The `skills/` folder with its manifest, counters, ledger, archive and backups."""

import gzip
import hashlib
import io
import os
import tarfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from .disk import Disk, Json, sha256, to_json

Files = Mapping[str, str | bytes]

_MANIFEST = "skills/.bundled_manifest"
_USAGE = "skills/.usage.json"
_LEDGER = "skills/.curator_ledger.jsonl"


def skill_text(name: str, body: str = "Step one.\n", description: str = "An invented skill.") -> str:
    return f"---\nname: {name}\ndescription: {description}\n---\n\n{body}"


def failure(error: str) -> Json:
    return {"success": False, "error": error}


def _name_of(path: str) -> str:
    return path.rpartition("/")[2]


class Skills:
    """A skill is added by its path, such as `devops/deploy`, and from then on known by its name, `deploy`."""

    def __init__(self, disk: Disk, checkout: Disk, keeps_ledger: bool) -> None:
        self.keeps_ledger = keeps_ledger
        self._disk, self._checkout = disk, checkout
        self._folders: dict[str, str] = {}

    def add(self, path: str, text: str | None = None, files: Files | None = None) -> None:
        """A local skill, put there by nobody in particular."""
        self._folders[_name_of(path)] = f"skills/{path}"
        _write_skill(self._disk, f"skills/{path}", text, files)

    def ship(self, path: str, text: str | None = None, files: Files | None = None, *, sync: bool = True) -> None:
        """A bundled skill. Shipping it again is an upgrade, which like Hermes's leaves a changed copy alone."""
        name, shipped = _name_of(path), f"hermes-agent/skills/{path}"
        self._checkout.remove(shipped)
        _write_skill(self._checkout, shipped, text, files)
        manifest = dict(line.split(":") for line in self._disk.read(_MANIFEST).split())
        if sync and (name not in manifest or manifest[name] == self._md5(f"skills/{path}")):
            self._disk.remove(f"skills/{path}")
            self.add(path, text, files)
            manifest[name] = self._md5(f"skills/{path}")
            self._disk.write(_MANIFEST, "".join(f"{key}:{value}\n" for key, value in sorted(manifest.items())))

    def install(self, path: str, text: str | None = None, files: Files | None = None, source: str = "github") -> None:
        """A skill from the hub."""
        self.add(path, text, files)
        name, now, contents = _name_of(path), self._disk.clock.iso(), self._disk.contents(f"skills/{path}")
        digest = sha256(b"".join(file.encode() + b"\0" + data for file, data in sorted(contents.items())))
        with self._disk.editing_json("skills/.hub/lock.json") as lock:
            lock.setdefault("version", 1)
            lock.setdefault("installed", {})[name] = {
                "source": source,
                "identifier": f"example/skills/{name}",
                "trust_level": "community",
                "scan_verdict": "safe",
                "content_hash": f"sha256:{digest[:16]}",
                "install_path": path,
                "installed_at": now,
                "updated_at": now,
                "files": list(contents),
            }

    def folder(self, name: str) -> str:
        """Relative to the home. Empty where there is no such skill."""
        if not self._disk.exists(f"{self._folders.get(name, name)}/SKILL.md"):
            found = (file.parent.relative_to(self._disk.root) for file in self._disk.root.glob("skills/**/SKILL.md"))
            live = (folder.as_posix() for folder in found if folder.name == name and ".archive" not in folder.parts)
            self._folders[name] = min(live, default="")
        return self._folders.get(name, name)

    def path(self, name: str, file: str = "SKILL.md") -> str:
        if not (folder := self.folder(name)):
            raise ValueError(f"there is no skill {name}")
        return f"{folder}/{file}"

    def text(self, name: str, file: str = "SKILL.md") -> str:
        return self._disk.read(self.path(name, file))

    def usage(self, name: str, **fields: object) -> None:
        """Set fields of the skill's record in `.usage.json`."""
        with self._record(name) as record:
            record.update(fields)

    def count(self, name: str, *counters: str) -> None:
        """Add one to each of `use`, `view` and `patch` that is named."""
        with self._record(name) as record:
            for counter in counters:
                record[f"{counter}_count"] = record.get(f"{counter}_count", 0) + 1
                record[f"last_{counter.removesuffix('e')}ed_at"] = self._disk.clock.iso()

    def archive(self, name: str) -> None:
        """As the curator does with a skill that has gone unused."""
        with self._in_ledger("archive", name, "curator", {}):
            self._disk.move(self.folder(name), f"skills/.archive/{name}")
        self.usage(name, state="archived", archived_at=self._disk.clock.iso())

    def back_up(self, reason: str = "pre-curator-run") -> str:
        """The curator's tarball of the whole tree. Returns its name."""
        clock, packed = self._disk.clock, io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as tar:
            for path, data in self._disk.contents("skills").items():
                if not path.startswith((".hub/", ".curator_backups/")):
                    member = tarfile.TarInfo(path)
                    member.size, member.mtime = len(data), int((self._disk.root / "skills" / path).stat().st_mtime)
                    tar.addfile(member, io.BytesIO(data))
        stamp = f"{datetime.fromtimestamp(clock.now, UTC):%Y-%m-%dT%H-%M-%SZ}"
        folder = f"skills/.curator_backups/{stamp}"
        self._disk.write(f"{folder}/skills.tar.gz", gzip.compress(packed.getvalue(), mtime=0))
        self._disk.write_json(f"{folder}/manifest.json", {"id": stamp, "reason": reason, "created_at": clock.iso()})
        return stamp

    def fail_batch(self, calls: list[Json], actor: str = "curator", session_id: str = "") -> None:
        """Carry out the calls, then undo them as a later call's failure does. The ledger and the counters keep them."""
        files = (file for file in self._disk.root.glob("skills/*/**/*") if file.is_file())
        before = {file: (file.read_bytes(), file.stat().st_mtime) for file in files}
        for call in calls:
            self.manage(call, actor, session_id)
        for folder in {self.folder(call["name"]) for call in calls}:
            self._disk.remove(folder)
        for file, (data, modified_at) in before.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
            os.utime(file, (modified_at, modified_at))

    def roll_back(self, name: str, text: str) -> None:
        """`hermes curator rollback` of one entry, which the ledger puts down to the agent."""
        with self._in_ledger("pre-rollback", name, "agent", {}):
            pass
        with self._in_ledger("rollback", name, "agent", {}):
            self._disk.write(self.path(name), text)

    def roll_back_all(self, stamp: str) -> None:
        """`hermes curator rollback` to a tarball. It brings back the files' times, and writes no ledger entry."""
        self.back_up(f"pre-rollback to {stamp}")
        for folder in list(self._disk.root.glob("skills/[!.]*")):
            self._disk.remove(f"skills/{folder.name}")
        with tarfile.open(self._disk.root / f"skills/.curator_backups/{stamp}/skills.tar.gz") as tar:
            tar.extractall(self._disk.root / "skills", filter="data")

    def view(self, name: str, file_path: str | None = None) -> Json:
        """What `skill_view` answers."""
        if not (folder := self.folder(name)):
            return failure(f"No skill is called {name}.")
        self.count(name, "view", "use")
        where = (
            {"file": file_path}
            if file_path
            else {"path": f"{folder.removeprefix('skills/')}/SKILL.md", "skill_dir": self._disk.absolute(folder)}
        )
        return {"success": True, "name": name, "content": self.text(name, file_path or "SKILL.md"), **where}

    def manage(self, call: Json, actor: str = "agent", session_id: str = "", becomes: str | None = None) -> Json:
        """Carry out a `skill_manage` call and return its result. `becomes` is the text that a loose patch leaves."""
        action, name = call["action"], call["name"]
        if (action == "create") == bool(self.folder(name)):
            return failure(f"Cannot {action} a skill called {name}.")
        if action == "patch" and becomes is None:
            matches = self.text(name, call.get("file_path", "SKILL.md")).count(call["old_string"])
            if matches != 1 and not (matches and call.get("replace_all")):
                return failure(f"The text to replace occurs {matches} times in {name}.")
        evidence = {key: call[key] for key in ("file_path", "absorbed_into") if key in call}
        with self._in_ledger(action, name, actor, evidence | ({"session_id": session_id} if session_id else {})):
            result = self._apply(becomes=becomes, **call)
        if action == "create":
            self.usage(name, created_at=self._disk.clock.iso(), created_by="agent" if actor == "curator" else None)
        elif action == "delete":
            with self._disk.editing_json(_USAGE) as records:
                records.pop(name, None)
        else:
            self.count(name, "patch")
        return {"success": True, **result}

    def _apply(self, action: str, name: str, becomes: str | None, file_path: str = "SKILL.md", **call: Any) -> Json:
        disk = self._disk
        if action == "create":
            path = f"{call.get('category') or ''}/{name}".lstrip("/")
            self.add(path, call["content"])
            return {"message": f"Skill '{name}' created.", "path": path, "skill_md": disk.absolute(self.path(name))}
        folder, file = self.folder(name), self.path(name, file_path)
        match action:
            case "edit":
                disk.write(file, call["content"])
                return {"message": f"Skill '{name}' updated.", "path": disk.absolute(folder)}
            case "patch":
                text, old = disk.read(file), call["old_string"]
                disk.write(file, text.replace(old, call["new_string"]) if becomes is None else becomes)
                times = f"{text.count(old)} replacements" if text.count(old) > 1 else "1 replacement"
                return {"message": f"Patched {file_path} in skill '{name}' ({times})."}
            case "write_file":
                disk.write(file, call["file_content"])
                return {"message": f"File '{file_path}' written to skill '{name}'.", "path": disk.absolute(file)}
            case "remove_file":
                disk.remove(file)
                return {"message": f"File '{file_path}' removed from skill '{name}'."}
            case "delete":
                disk.remove(folder)
                return {"message": f"Skill '{name}' deleted."}
        raise ValueError(f"skill_manage has no action {action}")

    @contextmanager
    def _record(self, name: str) -> Iterator[Json]:
        with self._disk.editing_json(_USAGE) as records:
            yield records.setdefault(name, {"created_at": self._disk.clock.iso(), "state": "active"})

    @contextmanager
    def _in_ledger(self, action: str, name: str, actor: str, evidence: Json) -> Iterator[None]:
        if not self.keeps_ledger:
            yield
            return
        before = self._store_blobs(name)
        yield
        clock = self._disk.clock
        entry = {"id": clock.new_id(12), "ts": clock.iso(), "actor": actor, "action": action, "skill": name}
        states = {"evidence": evidence, "before": before, "after": self._store_blobs(name)}
        self._disk.append(_LEDGER, to_json(entry | states) + "\n")

    def _store_blobs(self, name: str) -> list[Json]:
        folder = self.folder(name)
        contents = self._disk.contents(folder) if folder else {}
        for data in contents.values():
            self._disk.write(f".curator_backups/blobs/{sha256(data)}", data)
        return [
            {"path": self._disk.absolute(f"{folder}/{file}"), "sha256": sha256(data)} for file, data in contents.items()
        ]

    def _md5(self, folder: str) -> str:
        joined = b"".join(file.encode() + data for file, data in self._disk.contents(folder).items())
        return hashlib.md5(joined, usedforsecurity=False).hexdigest()


def _write_skill(disk: Disk, folder: str, text: str | None, files: Files | None) -> None:
    disk.write(f"{folder}/SKILL.md", skill_text(_name_of(folder)) if text is None else text)
    for file, content in (files or {}).items():
        disk.write(f"{folder}/{file}", content)
