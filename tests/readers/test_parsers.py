"""Any bytes in, a result or a named problem out."""

import json
from contextlib import suppress

import msgspec
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from caduceus_report.fs.decoding import decode
from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.parsers import parse_json, parse_yaml, split_frontmatter
from caduceus_report.hermes.cron.traces import parse_output
from caduceus_report.hermes.env import assignments
from caduceus_report.hermes.io.clock import as_time, stamp_in
from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.plugin_code import registered
from caduceus_report.hermes.sessions import rows
from caduceus_report.hermes.sessions.copies import Originals, may_hold_copies, without_copies
from caduceus_report.hermes.sessions.prompts import split_prompt
from caduceus_report.hermes.sessions.results import outcome_of
from caduceus_report.hermes.sessions.transcript import messages_of
from caduceus_report.model import LATEST_TIME, JobRun, Message, Outcome, Why


def made_of(*pieces):
    """Random text seldom gets past a parser's first line, so it is mixed with pieces of the syntax."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=25).map("".join)


def survives_a_snapshot(value, kind=object):
    return msgspec.json.decode(msgspec.json.encode(value), type=kind) == value


SYNTAX_FAULTS = (Why.EMPTY, Why.NOT_JSON, Why.NOT_YAML, Why.NOT_YAML_AT, Why.ALIAS_LOOP, Why.NUMBER_TOO_LONG)
JSON_TEXT = made_of(*'{}[],:"\\\n', '"a"', "1e999", "NaN", "null", "\\ud800", '"\\ud800"', "9" * 30, '{"error":')
YAML_TEXT = made_of(
    *"\n\t[]{},|>\"'", "a: ", "- ", "  ", "? ", "&a ", "*a", "<<: ", "---\n", "2026-13-45", "0x_", "=", "\\ud800",
    "!!bool ", "!!set ", "!!omap ", "!!binary ", "!!null ", "!!seq ", "!!map ", "!custom ",
)  # fmt: skip
KEYS = st.sampled_from("text content image_url url function name arguments id calls summary".split())
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8) | st.just("tool_call"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
CELLS = VALUES | st.binary(max_size=8) | VALUES.map(json.dumps) | VALUES.map(lambda v: "\0json:" + json.dumps(v))
ROLES = st.sampled_from(["user", "assistant", "tool"])


@given(st.binary(max_size=40) | st.builds(str.encode, st.text(), st.sampled_from(["utf-16", "utf-32", "gb18030"])))
def test_decoded_bytes_can_be_had_back_or_are_said_to_be_lost(data):
    decoded = decode(data)
    assert survives_a_snapshot(decoded.text)
    assert decoded.warning if decoded.is_lossy else decoded.text.encode(decoded.encoding) == data


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_utf_8_is_always_read_as_it_is(text):
    assert ((decoded := decode(text.encode())).text, decoded.is_binary) == (text, False)


def test_a_short_binary_is_not_taken_for_utf_16():
    assert decode(b"\0\1some password\0").is_binary


@pytest.mark.parametrize("parse", [parse_json, parse_yaml])
@given(JSON_TEXT | YAML_TEXT)
def test_a_document_gives_a_value_that_can_be_stored_or_a_cause(parse, text):
    try:
        value = parse(text)
    except Unreadable as error:
        assert error.cause.code in SYNTAX_FAULTS
    else:
        assert survives_a_snapshot(Record({"value": value}).text("value"))


@given(VALUES)
def test_json_is_read_back_as_it_was_written(value):
    assert parse_json(json.dumps(value)) == value


@given(st.dictionaries(KEYS, st.text(min_size=1).filter(str.isprintable), min_size=1), made_of("---\n", "a: b\n"))
def test_frontmatter_is_parted_from_any_body(fields, body):
    body = body.replace("\r", "")
    assert split_frontmatter(f"---\n{yaml.safe_dump(fields)}---\n{body}") == (fields, body)


@given(YAML_TEXT)
def test_any_frontmatter_gives_named_fields(text):
    fields, body = split_frontmatter(f"---\n{text}\n---\nBody.")
    assert body.endswith("Body.")
    assert all(isinstance(name, str) for name in fields)


def test_empty_frontmatter_ends_at_the_first_rule():
    assert split_frontmatter("---\n---\nOne.\n---\nTwo.") == ({}, "One.\n---\nTwo.")


@given(VALUES | st.floats() | made_of("2026-07-02", "0001-01-01", "9999-12-31", "T09:15:00", "_091500", "Z", "+23:59"))
def test_a_time_is_in_range_or_unknown(value):
    assert all(at is None or 0 <= at <= LATEST_TIME for at in (as_time(value), stamp_in(str(value))))


@given(made_of(*"\n\r='\"#\\ \0", "export ", "A_KEY", "${A}"))
def test_env_gives_only_names_that_a_variable_can_have(text):
    assert all(name is None or (name.isascii() and name.isidentifier()) for name, *_ in assignments(text))


@given(made_of("\n", "**Status:** ", "failed", " (FAILED)", "## Prompt\n", "## Error\n", "## Response\n"), st.text())
def test_any_cron_output_gives_a_run(text, prompt):
    _, run = parse_output(f"# Cron Job: {text}", prompt)
    assert survives_a_snapshot(run, JobRun)
    assert not (run.failed and run.output)


@given(
    made_of("ctx.register_tool(", "ctx.register_hook(a)", ")", "\n", "'a'", "'\\ud800'", "a", "a = ", "for a in a: ")
)
def test_any_plugin_code_gives_names_or_a_cause(source):
    with suppress(Unreadable):
        assert survives_a_snapshot(registered(source))


def test_a_tool_name_with_half_a_surrogate_pair_can_be_stored():
    assert registered("ctx.register_tool('\\ud800')")["register_tool"] == ["\ufffd"]


HEADER = "═" * 46 + "\nMEMORY (your personal notes) [1% — {}/2,200 chars]\n" + "═" * 46 + "\n"


@given(made_of("\n\nYou run on Hermes Agent", *map(HEADER.format, ("0", "3", ",", "9,999"))))
def test_the_parts_of_any_prompt_add_up_to_it(prompt):
    assert "".join(part.text for part in split_prompt(prompt)) == prompt


@given(JSON_TEXT | VALUES.map(json.dumps))
def test_any_result_has_an_outcome(result):
    assert outcome_of("terminal", result) in Outcome


@given(
    st.lists(
        st.fixed_dictionaries({"role": ROLES}, optional=dict.fromkeys(sorted(rows.COLUMNS - {"role"}), CELLS)),
        max_size=3,
    )
)
def test_any_rows_give_messages_that_can_be_stored(stored):
    read = [rows.read_row(Record(fields)) for fields in stored]
    assert survives_a_snapshot(messages_of(without_copies(read, Originals())), list[Message])


ROWS = st.builds(
    rows.Row,
    ROLES,
    st.sampled_from(["yes", "no"]),
    uid=st.sampled_from(["", "a", "b", "c"]),
    is_active=st.sampled_from([True, True, True, False]),
)


@given(st.lists(ROWS, max_size=6))
def test_rows_that_are_spared_the_search_for_copies_have_none(stored):
    assert may_hold_copies(stored) or without_copies(stored, Originals()) == stored
