"""The edit that gives some fields of a job's definition, or some settings, new values."""

from dataclasses import dataclass

from caduceus_report.lineage.edits import Edit, Replayed, State
from caduceus_report.model import Fragment
from caduceus_report.model.definition import Definition, definition_text, parse_definition


@dataclass(frozen=True)
class FieldEdit(Edit):
    """New values for some fields. `old` is what those fields held before, if that is on record."""

    new: Definition
    old: Definition | None = None

    @classmethod
    def between(cls, before: str, after: str) -> "FieldEdit":
        old, new = parse_definition(before), parse_definition(after)
        names = [name for name in old | new if old.get(name) != new.get(name)]
        return cls({name: new.get(name, []) for name in names}, {name: old.get(name, []) for name in names})

    def apply(self, base: State) -> list[Replayed]:
        if not isinstance(base, str) or with_fields(base, self.old or {}) != base:
            return []
        return [Replayed(with_fields(base, self.new), erases=self.old is None)]

    def undo(self, text: str) -> str | None:
        return with_fields(text, self.old) if self.old is not None and self.explains(text) else None

    def explains(self, text: str) -> bool:
        return with_fields(text, self.new) == text

    def fragments(self) -> list[Fragment]:
        return [Fragment(definition_text(self.old or {}), definition_text(self.new))]


def with_fields(text: str, fields: Definition) -> str:
    return definition_text(parse_definition(text) | fields)
