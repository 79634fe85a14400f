"""JSON, YAML and frontmatter, as tolerantly as Hermes reads them and within limits."""

import json
import re
from typing import Any

import msgspec
import yaml

from caduceus_report.fs.decoding import well_formed
from caduceus_report.fs.errors import Unreadable
from caduceus_report.model import Cause, Why, plain

DEEPEST_NESTING = 100
MOST_YAML_NODES = 200_000
MOST_YAML_CHARACTERS = 10_000_000

_LENIENT = json.JSONDecoder(strict=False)
_FRONTMATTER = re.compile(r"---[ \t]*\n(|.*?\n)---[ \t]*(?:\n|\Z)", re.S)
_TOO_DEEP = Cause(Why.TOO_DEEP)


def parse_json(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        value, rest = leading_json(text)
    if rest.strip():
        raise Unreadable(Cause(Why.NOT_JSON, count=text.count("\n", 0, len(text) - len(rest.lstrip())) + 1))
    return value


def leading_json(text: str) -> tuple[Any, str]:
    """The value that `text` starts with, and the rest. Control characters and lone surrogates are let through."""
    try:
        value, end = _LENIENT.raw_decode(text, len(text) - len(text.lstrip()))
    except json.JSONDecodeError as error:
        raise Unreadable(Cause(Why.NOT_JSON, count=error.lineno) if text.strip() else Cause(Why.EMPTY)) from error
    except ValueError as error:
        raise Unreadable(Cause(Why.NUMBER_TOO_LONG)) from error
    except RecursionError as error:
        raise Unreadable(_TOO_DEEP) from error
    return _cleaned(value, DEEPEST_NESTING), text[end:]


def to_json(value: object) -> str:
    try:
        return msgspec.json.encode(value).decode()
    except (RecursionError, TypeError, OverflowError) as error:
        raise Unreadable(Cause(Why.BINARY)) from error


def _cleaned(value: Any, depth: int) -> Any:
    if depth < 0:
        raise Unreadable(_TOO_DEEP)
    if isinstance(value, dict):
        return {well_formed(str(key)): _cleaned(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item, depth - 1) for item in value]
    return well_formed(value) if isinstance(value, str) else value


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Dates and numbers stay as they were written: `version: 1.10` is not 1.1."""


for _tag in ("timestamp", "int", "float", "value", "binary"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_yaml_str)


def parse_yaml(text: str) -> Any:
    try:
        _check_size(text)
        return _cleaned(yaml.load(text, Loader=_Loader), DEEPEST_NESTING)
    except (yaml.YAMLError, ValueError, KeyError) as error:  # a constructor raises these last two for a mistagged value
        is_too_deep = "nesting depth" in str(error)  # some builds of libyaml notice before we do
        mark = getattr(
            error, "problem_mark", None
        )  # the parser's own words can quote a secret, so only its line is kept
        invalid = Cause(Why.NOT_YAML_AT, count=mark.line + 1) if mark else Cause(Why.NOT_YAML)
        raise Unreadable(_TOO_DEEP if is_too_deep else invalid) from None


def _check_size(text: str) -> None:
    """Measure it as it will be once aliases are expanded, without expanding them."""
    nodes = characters = 0
    sizes: dict[str | None, tuple[int, int]] = {}
    open_nodes: list[tuple[str | None, int, int]] = []
    for event in yaml.parse(text, Loader=_Loader):
        nodes += 1
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 0, len(event.value)
            characters += len(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, nodes, characters))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, nodes_before, characters_before = open_nodes.pop()
            sizes[anchor] = nodes - nodes_before, characters - characters_before
        elif isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _, _ in open_nodes):
                raise Unreadable(Cause(Why.ALIAS_LOOP))
            more_nodes, more_characters = sizes.get(event.anchor, (0, 0))
            nodes, characters = nodes + more_nodes, characters + more_characters
        if len(open_nodes) > DEEPEST_NESTING:
            raise Unreadable(_TOO_DEEP)
        if nodes > MOST_YAML_NODES or characters > MOST_YAML_CHARACTERS:
            raise Unreadable(Cause(Why.ALIASES_TOO_LARGE, count=MOST_YAML_NODES, limit=MOST_YAML_CHARACTERS))


def split_frontmatter(text: str) -> tuple[dict[str, Any], str]:
    """The fields and the body. Where the YAML is invalid, Hermes splits each line at its first colon."""
    text = plain(text)
    if not (match := _FRONTMATTER.match(text)):
        return {}, text
    try:
        fields = parse_yaml(match[1])
    except Unreadable:
        pairs = (line.partition(":") for line in match[1].split("\n"))
        fields = {key.strip(): value.strip() for key, colon, value in pairs if colon}
    return fields if isinstance(fields, dict) else {}, text[match.end() :]
