"""A snapshot as one file: as we write it, as other tools leave it, and broken."""

import gzip
import json
import zipfile

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caduceus_report import CaduceusError
from caduceus_report.store import packing
from caduceus_report.store.file import json_schema
from caduceus_report.store.objects import Objects, write_packed
from tests.archive.keeping import Keeper, error_of, opened
from tests.support.needs import REPOSITORY
from tests.support.running import run

SCHEMA = REPOSITORY / "docs" / "snapshot.schema.json"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    keeper = Keeper(folder := tmp_path_factory.mktemp("file")).furnish()
    keeper.patch("30s", "九十秒")
    keeper.snap("-o", folder / "snapshot.json")
    return folder / "snapshot.json"


def changed(data, **fields):
    return json.dumps(json.loads(data) | fields).encode()


def test_the_published_schema_is_that_of_the_model():
    assert json.loads(SCHEMA.read_text("utf-8")) == json_schema(), "docs/format.md says how to write it anew"


def test_a_snapshot_of_a_recorded_home_fits_the_schema(recorded, tmp_path):
    run("snapshot", "--home", recorded.home, "-o", tmp_path / "snapshot.json")
    jsonschema.validate(json.loads((tmp_path / "snapshot.json").read_bytes()), json_schema())


def test_the_schema_tells_a_snapshot_from_something_else(file):
    jsonschema.validate(json.loads(file.read_bytes()), json_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(json.loads(changed(file.read_bytes(), taken_at="noon")), json_schema())


def test_the_same_home_gives_the_same_bytes(keeper, tmp_path):
    for name in ("a.json", "b.json.gz", "c.json.gz"):
        run(*keeper.command[:3], "-o", tmp_path / name, SOURCE_DATE_EPOCH=keeper.home.now)
    assert (packed := (tmp_path / "b.json.gz").read_bytes()) == (tmp_path / "c.json.gz").read_bytes()
    assert gzip.decompress(packed) == (tmp_path / "a.json").read_bytes()


RESAVED = {
    "gzipped": gzip.compress,
    "indented": lambda data: json.dumps(json.loads(data), indent=2, sort_keys=True).encode(),
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "UTF-8 with a mark": lambda data: data.decode().encode("utf-8-sig"),
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "no last newline": bytes.rstrip,
    "a field from a later release": lambda data: changed(data, mood="calm"),
}
BROKEN = {
    "empty": lambda data: b"",
    "not JSON": lambda data: b"<html>",
    "binary": lambda data: bytes(range(256)),
    "other JSON": lambda data: b'{"name": "something else"}',
    "a list": lambda data: b"[]",
    "cut short": lambda data: data[:-40],
    "cut at a line's end": lambda data: data[:-3],
    "two in one": lambda data: data + data,
    "gzip cut short": lambda data: gzip.compress(data)[:-9],
    "broken UTF-8": lambda data: data.replace(b"Be brief", b"Be \xff"),
    "half a character": lambda data: data.replace(b"Be brief", b"Be \\ud800"),
    "nested without end": lambda data: b'{"format": 1, "x": ' + b"[" * 200_000,
    "format 0": lambda data: changed(data, format=0),
    "a wrong type": lambda data: changed(data, profiles="all"),
    "an impossible time": lambda data: changed(data, taken_at=1e300),
    "no profile": lambda data: changed(data, profiles=[]),
    "a profile twice": lambda data: changed(data, profiles=json.loads(data)["profiles"] * 2),
}


@pytest.mark.parametrize("how", RESAVED)
def test_a_file_that_another_tool_saved_reads_the_same(file, tmp_path, how):
    (tmp_path / "resaved").write_bytes(RESAVED[how](file.read_bytes()))
    assert opened(tmp_path / "resaved") == opened(file)


@pytest.mark.parametrize("how", BROKEN)
def test_a_broken_file_is_named_in_one_line_and_nothing_is_written(file, tmp_path, how):
    (broken := tmp_path / "broken").write_bytes(BROKEN[how](file.read_bytes()))
    assert str(broken) in error_of("render", broken, "-o", tmp_path / "out")
    assert str(broken) in error_of("diff", file, broken, "--exit-code", status=2)
    assert list(tmp_path.iterdir()) == [broken]


@settings(max_examples=150)
@given(place=st.floats(0, 1), length=st.integers(0, 20), junk=st.binary(max_size=5))
def test_any_damage_gives_a_snapshot_or_a_named_problem(file, place, length, junk):
    start = int(place * len(data := file.read_bytes()))
    (damaged := file.with_name("damaged")).write_bytes(data[:start] + junk + data[start + length :])
    try:
        assert opened(damaged)[0].profiles
    except CaduceusError as error:
        assert "snapshot" in str(error) or "newer" in str(error)


def test_a_newer_format_is_refused_whatever_its_shape(tmp_path):
    (tmp_path / "newer").write_text('{"profiles": 7, "format": 3}')
    assert "format 3, newer than this release reads (2); upgrade" in error_of("render", tmp_path / "newer")


def test_a_ticket_that_is_still_zipped_gets_advice(file, tmp_path):
    with zipfile.ZipFile(tmp_path / "ticket.zip", "w") as ticket:
        ticket.write(file, "snapshot.json")
    assert "unpack it" in error_of("render", tmp_path / "ticket.zip")


def test_a_small_file_cannot_unpack_without_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "ALWAYS_ALLOWED", 1000)
    (tmp_path / "bomb").write_bytes(gzip.compress(b" " * 5_000_000))
    assert "over 200 times its size" in error_of("render", tmp_path / "bomb")


def test_what_we_pack_is_never_refused_as_too_large(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "ALWAYS_ALLOWED", 1000)
    write_packed(tmp_path / "dull", data := b" " * 5_000_000)
    assert b"".join(packing.unpack(tmp_path / "dull")) == data


def test_an_archive_cannot_expand_without_bound(keeper, monkeypatch):
    keeper.snap()
    monkeypatch.setattr(packing, "ALWAYS_ALLOWED", 1000)
    objects, reference = Objects(keeper.archive / "objects"), "0"
    for _ in range(30):
        reference = json.dumps({"$parts": [objects.put(f"[{reference}]".encode())] * 10})
    write_packed(keeper.entries[0], f'{{"format": 1, "transcripts": {reference}}}'.encode())
    assert "over 200 times its size" in error_of("diff", keeper.archive)


def test_an_archive_cannot_name_a_file_outside_itself(keeper, tmp_path):
    keeper.snap()
    contents = json.loads(gzip.decompress(keeper.entries[0].read_bytes()))
    contents["transcripts"][0]["object"] = "../../home/SOUL.md"
    write_packed(keeper.entries[0], json.dumps(contents).encode())
    assert "the archive is damaged" in run("render", keeper.archive, "-o", tmp_path / "out").err
    with pytest.raises(CaduceusError, match="whose name is no hash"):
        opened(keeper.archive)


def test_text_that_looks_like_the_archive_s_own_notation_is_only_text(keeper):
    keeper.home.soul(text := '{"$parts":["' + "0" * 64 + '"]}')
    keeper.snap()
    assert keeper.newest.profiles[0].soul.file.last_text == text
