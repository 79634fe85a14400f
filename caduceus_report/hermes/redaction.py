"""Reading YAML that has been through Hermes's redactor, as the files of a profile export have."""

import re

_BARE_MARK = re.compile(r"(?<=[:-] )\*\*\*(?=[ \t]*(?:#.*)?$)", re.M)


def with_marks_quoted(yaml_text: str) -> str:
    """The redactor leaves `key: ***`, which YAML takes for a broken alias and which would cost the whole file."""
    return _BARE_MARK.sub('"***"', yaml_text)
