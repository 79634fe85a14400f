"""The sentences of the scripts in the language in use, for `_` and `ngettext` in `page.js`."""

from collections.abc import Iterator
from pathlib import Path

from caduceus_report.render.theme import static_files
from caduceus_report.wording.language import ENGLISH, language, translations


def script_catalogue(theme: Path | None) -> dict[str, list[str]]:
    """Map each English sentence to its translation, or to its forms for one and for many."""
    if language() == ENGLISH:
        return {}
    scripts = [path for name, path in static_files(theme).items() if name.endswith(".js") and "/" not in name]
    return dict(entry for path in scripts for entry in _translated(path))


def _translated(script: Path) -> Iterator[tuple[str, list[str]]]:
    from babel.messages.extract import extract_from_file  # slow to import, and English does not need it

    for _, said, _, _ in extract_from_file("javascript", script):
        if isinstance(said, str):
            yield said, [translations().gettext(said)]
        else:
            yield said[0], [translations().ngettext(said[0], said[1], count) for count in (1, 2)]
