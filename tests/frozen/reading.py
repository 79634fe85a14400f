"""A stored snapshot as plain JSON, read by our code and without it."""

import gzip
import json

import msgspec

from tests.archive.keeping import opened


def as_read(name):
    snapshot, transcripts, prompts = opened(name)
    bodies = {"transcripts": list(transcripts.values()), "prompts": list(prompts.values())}
    return msgspec.to_builtins(snapshot) | msgspec.to_builtins(bodies)


def as_documented(archive, day):
    """The archive, read by the words of docs/format.md and with none of our code."""

    def parse(path):
        return json.loads(gzip.decompress(path.read_bytes()), object_hook=joined)

    def stored(digest):
        return parse(archive / "objects" / digest[:2] / f"{digest}.json.gz")

    def joined(fields):
        return [item for digest in fields["$parts"] for item in stored(digest)] if "$parts" in fields else fields

    [contents] = map(parse, archive.glob(f"snapshots/*-{day}T*"))
    bodies = {name: [stored(body["object"]) for body in contents[name]] for name in ("transcripts", "prompts")}
    return contents["snapshot"] | bodies | {"archive": archive.as_posix()}
