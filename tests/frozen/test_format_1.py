"""`format-1/` holds invented data as the first release wrote it. Never write it anew: it must open for ever.

Its snapshot file sets every field that the model then had, some to values that no home would give. In
`after-hermes-pruned`, the second snapshot lacks two sessions, a task and a job's run that the first has.
"""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from caduceus_report import diff_snapshots
from caduceus_report.model import Cause, Item, Source
from caduceus_report.store.file import json_schema
from caduceus_report.store.migration import sentences
from caduceus_report.wording import problems
from tests.archive.keeping import opened
from tests.frozen.reading import as_documented, as_read
from tests.support.running import run

FROZEN = Path(__file__).with_name("format-1")
FILE, ARCHIVE = FROZEN / "snapshot.json", FROZEN / "archive"
DAYS = ["2026-09-01", "2026-09-02", "2026-09-03"]
# The fields that held English, and now hold codes.
SENTENCES = {"Source.name", "Hint.text", "FileHistory.problem", "Plugin.problem", "Plugin.reason", "Soul.stock"}


def texts_by_path(name):
    files = (file for profile in opened(name)[0].profiles for file, *_ in profile.files() if profile.name == "default")
    return {file.path: [revision.text for revision in file.revisions] for file in files}


def in_words_of_format_1(value, field=""):
    """What was read, with each code turned back into the sentence that it was made from."""
    if isinstance(value, list):
        return [in_words_of_format_1(item, field) for item in value]
    if not isinstance(value, dict):
        return value
    if field in ("problem", "cause"):
        return problems.cause(msgspec.convert(value, Cause))
    if field == "item":
        return problems.item(msgspec.convert(value, Item))
    if field == "asked_for":
        return value["name"]
    if field == "versions":
        return {name: value[code] for name, code in sentences.COMPONENTS.items() if code in value}
    record = {key: in_words_of_format_1(item, key) for key, item in value.items()}
    if field == "sources":
        record["name"] = problems.source_name(msgspec.convert(value, Source))
    if field == "hints":
        record["text"] = value.get("text") or {code: text for text, code in sentences.HINTS.items()}[value["kind"]]
    if field == "plugins" and "reason" in value:
        record["reason"] = f"listed in {value['reason']}"
    return {key: item for key, item in record.items() if key != "kind" or field not in ("sources", "hints")}


def test_nothing_in_the_file_is_dropped_on_reading():
    assert in_words_of_format_1(as_read(FILE)) | {"format": 1} == json.loads(FILE.read_bytes())


@pytest.mark.parametrize("day", DAYS)
def test_nothing_in_the_archive_is_dropped_on_reading(day):
    read = in_words_of_format_1(as_read(f"{ARCHIVE}@{day}"))
    assert read | {"format": 1} == as_documented(ARCHIVE, day)


def test_every_field_word_and_default_of_the_format_is_still_there():
    today = json_schema()["$defs"]
    for name, then in json.loads((FROZEN / "schema.json").read_bytes())["$defs"].items():
        now = today[{"Private": "Personal"}.get(name, name)]
        assert set(then.get("enum", [])) <= set(now.get("examples", [])), name
        assert set(now.get("required", [])) - {"kind"} <= set(then.get("required", [])), name
        for field, shape in then.get("properties", {}).items():
            if f"{name}.{field}" not in SENTENCES:
                assert now["properties"][field].get("default") == shape.get("default"), (name, field)


@pytest.mark.parametrize("name", [FILE, *(f"{ARCHIVE}@{day}" for day in DAYS)], ids=["file", *DAYS])
def test_it_renders(name, tmp_path):
    run("render", name, "-o", tmp_path)
    pages = "".join(page.read_text("utf-8") for page in tmp_path.glob("sessions/*.html"))
    assert "Thirty seconds is too short." in pages


def test_its_days_compare():
    default, research = diff_snapshots(ARCHIVE)["profiles"]
    assert {skill["name"]: skill["kind"] for skill in default["skills"]} == {"invoices": "gone", "minutes": "gone"}
    assert ([failure["error"] for failure in default["failures"]], research["kind"]) == (["No network."], "gone")
    assert "+Wait 120s." in run("diff", f"{ARCHIVE}@{DAYS[0]}", FILE).out


def test_it_takes_a_further_snapshot_and_loses_no_history(tmp_path):
    copy, before = shutil.copytree(ARCHIVE, tmp_path / "archive"), texts_by_path(ARCHIVE)
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "SOUL.md").write_text("New.")
    run("snapshot", "--home", tmp_path / "home", "--archive", copy, "--home-moved", SOURCE_DATE_EPOCH=1_800_000_000)
    run("prune", copy, "--keep-daily", 1)
    after = texts_by_path(copy)
    assert after["SOUL.md"] == [*before["SOUL.md"], "New."]
    assert all(after[path][: len(texts)] == texts for path, texts in before.items() if texts)
    assert "Thirty seconds is too short." in repr(opened(copy)[1])
