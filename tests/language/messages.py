"""The sentences in the code, templates and scripts. `make messages` runs this to bring the catalogue in step."""

import ast

from babel.messages import Catalog, pofile
from babel.messages.extract import extract_from_dir

from tests.support.needs import REPOSITORY

CHINESE = REPOSITORY / "caduceus_report/wording/locales/zh_CN.po"
_SAYS_ONE, _SAYS_MANY = ("tr", "message", "composed"), ("trn", "composed_n")
_THEME_FILES = [("templates/**.html", "jinja2.ext:babel_extract"), ("static/*.js", "javascript")]
_OPTIONS = {
    "templates/**.html": {"trim_blocks": "on", "lstrip_blocks": "on", "newstyle_gettext": "on", "silent": "off"},
    "static/*.js": {"parse_template_string": True},
}


def in_sources():
    found = Catalog()
    in_theme = ((file, text) for file, _, text, *_ in extract_from_dir(REPOSITORY / "themes", _THEME_FILES, _OPTIONS))
    for file, text in (*_in_code(), *in_theme):
        found.add(text, locations=[(file, None)])
    return found


def _in_code():
    """Babel's own reader of Python goes by tokens, and loses a call that stands among the values of another."""
    for path in sorted((REPOSITORY / "caduceus_report").rglob("*.py")):
        calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)]
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            if (name := getattr(call.func, "id", "")) in _SAYS_ONE:
                yield from ((path.name, text) for text in _literals(call.args[0]))
            elif name in _SAYS_MANY:
                yield from ((path.name, forms) for forms in zip(*map(_literals, call.args[:2]), strict=True))


def _literals(node):
    assert not isinstance(node, ast.JoinedStr | ast.BinOp), f"{ast.unparse(node)} is put together before translation"
    if isinstance(node, ast.IfExp):
        return [*_literals(node.body), *_literals(node.orelse)]
    return [node.value] if isinstance(node, ast.Constant) else []


def in_catalogue():
    with CHINESE.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def update():
    """Add new sentences with no translation, and drop those that are no longer said."""
    catalogue = in_catalogue()
    catalogue.update(in_sources(), no_fuzzy_matching=True)
    save(catalogue)


def save(catalogue):
    """Keep our own header: Babel's has a date, and blanks for people's names."""
    header = CHINESE.read_bytes().partition(b"\n\n")[0]
    with CHINESE.open("wb") as file:
        file.write(header + b"\n\n")
        pofile.write_po(file, catalogue, width=0, no_location=True, omit_header=True, ignore_obsolete=True)


if __name__ == "__main__":
    update()
