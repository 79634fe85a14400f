"""`format-2/` holds invented data as format 2 was first written. Never write it anew: it must open for ever."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from caduceus_report.store.archive import Archive
from caduceus_report.store.file import json_schema
from caduceus_report.store.marks import read_marks
from tests.archive.keeping import opened
from tests.frozen.reading import as_documented, as_read
from tests.support.running import run

FROZEN = Path(__file__).with_name("format-2")
FILE, ARCHIVE = FROZEN / "snapshot.json", FROZEN / "archive"


def test_nothing_is_dropped_on_reading():
    assert as_read(FILE) == json.loads(FILE.read_bytes())
    for day in ("2026-09-01", "2026-09-02"):
        assert as_read(f"{ARCHIVE}@{day}") == as_documented(ARCHIVE, day)
    assert msgspec.to_builtins(read_marks(Archive(ARCHIVE))) == json.loads((ARCHIVE / "marks.json").read_bytes())


def test_every_field_word_and_default_of_the_format_is_still_there():
    today = json_schema()["$defs"]
    for name, then in json.loads((FROZEN / "schema.json").read_bytes())["$defs"].items():
        assert set(then.get("examples", [])) <= set(today[name].get("examples", [])), name
        assert set(today[name].get("required", [])) <= set(then.get("required", [])), name
        for field, shape in then.get("properties", {}).items():
            assert today[name]["properties"][field].get("default") == shape.get("default"), (name, field)


@pytest.mark.parametrize("name", [FILE, ARCHIVE], ids=["file", "archive"])
def test_it_renders(name, tmp_path):
    run("render", name, "-o", tmp_path)
    assert any("Thirty seconds is too short." in page.read_text("utf-8") for page in tmp_path.glob("sessions/*.html"))


def test_it_takes_a_further_snapshot_and_still_gives_a_deleted_skill_back(tmp_path):
    copy = shutil.copytree(ARCHIVE, tmp_path / "archive")
    (tmp_path / "home").mkdir()
    run("snapshot", "--home", tmp_path / "home", "--archive", copy, "--home-moved", SOURCE_DATE_EPOCH=1_800_000_000)
    run("prune", copy, "--keep-daily", 1)
    assert opened(copy)[1] == opened(ARCHIVE)[1]
    run("restore", "kiln", "--from", copy, "-o", tmp_path / "back")
    assert (tmp_path / "back/assets/glaze.gif").read_bytes() == b"GIF89a\0\1" + bytes(range(200))
