"""The people and chats in the gateway's directory, which a ticket must not name."""

import re
from contextlib import suppress
from pathlib import Path

from caduceus_report.fs.decoding import decode
from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.parsers import parse_json
from caduceus_report.hermes.io.credential_files import Guard
from caduceus_report.hermes.io.files import read_bytes

# Not parsed as a whole, so that a file that was cut short still gives what it has.
_FIELD = re.compile(r'"(id|\w+_id|name|guild)"\s*:\s*("(?:[^"\\\n]|\\.)*"|-?\d+)')
_ROOM = re.compile(r"#?[a-z-]+")
_TOPIC = re.compile(r" / topic \d+$")


def channel_identities(home: Path, guard: Guard) -> set[str]:
    """The ids and names in `channel_directory.json`, but for rooms with a plain word for a name, such as `bugs`."""
    try:
        text = decode(read_bytes(home / "channel_directory.json", guard).data).text
    except Unreadable:
        return set()
    identities = set()
    for field, written in _FIELD.findall(text):
        with suppress(Unreadable):
            value = str(parse_json(written)).strip()
            if field.endswith("id"):
                identities |= {value, *value.split(":")}  # a chat and its thread
            elif not _ROOM.fullmatch(value):
                identities |= set(_TOPIC.sub("", value).split(" / "))
    return identities - {""}
