"""A snapshot as one JSON document, laid out for streaming: all else on the first line, then one body a line."""

import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from caduceus_report.errors import CaduceusError
from caduceus_report.fs import outputs
from caduceus_report.fs.decoding import decode
from caduceus_report.model import FORMAT, Bundle, Key, Model, Prompt, Snapshot, Stored, Transcript
from caduceus_report.store import packing
from caduceus_report.store.migration.transcripts import migrate_transcripts
from caduceus_report.store.spool import Slice, Spool
from caduceus_report.store.versions import DECODING_ERRORS, decoded, format_of

_PROMPTS, _TRANSCRIPTS, _END = b'"prompts":[\n', b'],"transcripts":[\n', b"]}\n"
_GZIP_MAGIC, _ZIP_MAGIC = b"\x1f\x8b", b"PK\x03\x04"


class SnapshotFile(Snapshot):
    """A snapshot of a Hermes home, with its system prompts and transcripts."""

    prompts: list[Prompt] = []
    transcripts: list[Transcript] = []


class _Address(Model):
    profile: str
    id: str


class _Reformatted(Exception):
    pass


def json_schema() -> dict[str, Any]:
    """The schema of a snapshot file. Words are open, so those that this release knows are given as examples."""
    schema = msgspec.json.schema(SnapshotFile)
    for definition in schema["$defs"].values():
        if "enum" in definition:
            definition |= {"type": "string", "examples": definition.pop("enum")}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def write_file(bundle: Bundle, path: Path) -> None:
    with outputs.writing(path, outputs.Kind.SNAPSHOT) as file:
        if path.suffix == ".gz":
            with gzip.GzipFile("", "wb", compresslevel=packing.LEVEL, fileobj=file, mtime=0) as packed:
                packed.writelines(_pieces(bundle))
        else:
            file.writelines(_pieces(bundle))


def _pieces(bundle: Bundle) -> Iterator[bytes | memoryview]:
    yield memoryview(msgspec.json.encode(bundle.snapshot))[:-1]
    yield b",\n"
    for opening, bodies in ((_PROMPTS, bundle.prompts), (_TRANSCRIPTS, bundle.transcripts)):
        yield opening
        for number, body in enumerate(bodies.values(), 1):
            yield body.read()
            yield b",\n" if number < len(bodies) else b"\n"
    yield _END


def read_file(path: Path, spool: Spool) -> Bundle:
    try:
        plain = _unpacked(path, spool)
        try:
            bundle, version = _read_lines(plain, path)
        except _Reformatted:
            bundle, version = _read_whole(plain, path, spool)
    except (*DECODING_ERRORS, *packing.UNPACKING_ERRORS) as error:
        raise CaduceusError(f"{path} is damaged or is not a snapshot: {error}") from error
    except packing.TooLarge as error:
        raise CaduceusError(f"{path} {error.fault}; if you trust it, unpack it with gunzip first") from error
    if version < FORMAT:
        migrate_transcripts(bundle, {})
    return bundle


def _unpacked(path: Path, spool: Spool) -> Path:
    with path.open("rb") as file:
        start = file.read(len(_ZIP_MAGIC))
    if start == _ZIP_MAGIC:
        raise CaduceusError(f"{path} is a zip file; unpack it, and name the snapshot in it")
    return spool.add_file(packing.unpack(path)) if start.startswith(_GZIP_MAGIC) else path.absolute()


def _read_lines(path: Path, name: Path) -> tuple[Bundle, int]:
    with path.open("rb") as file:
        head = bytearray(file.readline())
        if not head.startswith(b"{") or not head.endswith(b",\n") or file.readline() != _PROMPTS:
            raise _Reformatted
        head[-2:] = b"}"
        snapshot = decoded(head, version := format_of(head, name), Snapshot)
        prompts, transcripts = _index(file, path, _TRANSCRIPTS), _index(file, path, _END)
        if file.read(1):
            raise _Reformatted
        return Bundle(snapshot, transcripts, prompts), version


def _index(file: BinaryIO, path: Path, closing: bytes) -> dict[Key, Stored]:
    bodies: dict[Key, Stored] = {}
    while (line := file.readline()) != closing:
        body = line.rstrip(b",\n")
        try:
            address = msgspec.json.decode(body, type=_Address)
        except msgspec.DecodeError:
            raise _Reformatted from None  # or damaged, which reading it whole will tell
        bodies[Key(address.profile, address.id)] = Slice.of(body, path, file.tell() - len(line))
    return bodies


def _read_whole(path: Path, name: Path, spool: Spool) -> tuple[Bundle, int]:
    data = path.read_bytes()
    if not data.startswith(b"{") or b"\0" in data[:4]:
        data = decode(data).text.removeprefix("\ufeff").encode()  # PowerShell's `>` writes UTF-16
    whole = decoded(data, version := format_of(data, name), SnapshotFile)
    bundle = Bundle(
        Snapshot(*(getattr(whole, field) for field in Snapshot.__struct_fields__)),
        {Key(transcript.profile, transcript.id): spool.add(transcript) for transcript in whole.transcripts},
        {Key(prompt.profile, prompt.id): spool.add(prompt) for prompt in whole.prompts},
    )
    return bundle, version
