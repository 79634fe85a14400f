"""A job's definition or the audited settings, as the text whose history is kept.

Each value has a `name: value` line, so a list repeats its name. The names are in a fixed order. A prompt, or any value
of several lines, stands indented below `name:`.
"""

import re

SETTINGS_PATH = "config.yaml"
YOLO_PATH = "sessions/yolo_mode"
JOBS_FOLDER = "cron/jobs/"

Definition = dict[str, list[str]]

_INDENT = "  "
_FIELD = re.compile(r"^(\S.*?):(?: (.*)|((?:\n(?:  .*|(?=\n)))*))$", re.M)


def definition_text(definition: Definition) -> str:
    names = sorted(definition, key=lambda name: (name != "name", name == "prompt", name))
    return "".join(_field_text(name, value) for name in names for value in definition[name] if value)


def _field_text(name: str, value: str) -> str:
    name = " ".join(name.replace(":", " ").split())  # a name from the user's file must not pass for another line
    if name != "prompt" and "\n" not in value:
        return f"{name}: {value}\n"
    return f"{name}:\n" + "".join(f"{_INDENT}{line}\n" if line else "\n" for line in value.split("\n"))


def parse_definition(text: str) -> Definition:
    definition: Definition = {}
    for name, value, block in _FIELD.findall(text):
        definition.setdefault(name, []).append(value or block.replace(f"\n{_INDENT}", "\n")[1:])
    return definition
