"""The tools and hooks that a plugin's code registers, as far as can be seen without running it."""

import ast
import warnings
from typing import NamedTuple

from caduceus_report.fs.decoding import well_formed
from caduceus_report.fs.errors import Unreadable
from caduceus_report.model import Cause, Why

_REGISTRARS = {"register_tool": ("name",), "register_hook": ("hook_name", "event", "name")}


def registered(source: str) -> dict[str, list[str]]:
    """For `register_tool` and `register_hook`, the names given literally or by a loop over a literal table."""
    found: dict[str, list[str]] = {registrar: [] for registrar in _REGISTRARS}
    if not any(registrar in source for registrar in _REGISTRARS):
        return found
    nodes = list(ast.walk(_parse(source)))
    bindings = _bindings(nodes)
    for node in nodes:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _REGISTRARS:
            named = [keyword.value for keyword in node.keywords if keyword.arg in _REGISTRARS[node.func.attr]]
            for argument in (node.args + named)[:1]:
                values = _values(argument, bindings, node.lineno)
                literals = (value.value for value in values if isinstance(value, ast.Constant))
                found[node.func.attr] += [well_formed(name) for name in literals if isinstance(name, str)]
    return found


def _parse(source: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Unreadable(Cause(Why.NOT_PYTHON)) from error


class _Binding(NamedTuple):
    """What a name is given on one line: a value by an assignment, or several by a loop."""

    line: int
    values: list[ast.expr]


_Bindings = dict[str, list[_Binding]]


def _bindings(nodes: list[ast.AST]) -> _Bindings:
    bindings: _Bindings = {}
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, ast.Name):
                    bindings.setdefault(target.id, []).append(_Binding(node.lineno, [node.value]))
    for node in nodes:
        if isinstance(node, ast.For):
            rows = [row for table in _values(_without_view(node.iter), bindings, node.lineno) for row in _rows(table)]
            targets = node.target.elts if isinstance(node.target, ast.Tuple) else [node.target]
            for column, target in enumerate(targets):
                if isinstance(target, ast.Name):
                    cells = [row[column] for row in rows if column < len(row)]
                    bindings.setdefault(target.id, []).append(_Binding(node.lineno, cells))
    return bindings


def _without_view(node: ast.expr) -> ast.expr:
    """`table` for `table.items()`."""
    return node.func.value if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else node


def _rows(table: ast.expr) -> list[list[ast.expr]]:
    if isinstance(table, ast.Dict):
        return [[key, value] for key, value in zip(table.keys, table.values, strict=True) if key]
    items = table.elts if isinstance(table, ast.List | ast.Tuple | ast.Set) else []
    return [item.elts if isinstance(item, ast.Tuple | ast.List) else [item] for item in items]


def _values(node: ast.expr, bindings: _Bindings, line: int) -> list[ast.expr]:
    """A name has the values of the nearest binding above it, or else of one below."""
    if not isinstance(node, ast.Name):
        return [node]
    nearest = min(bindings.get(node.id, []), key=lambda b: (b.line > line, abs(line - b.line)), default=None)
    return nearest.values if nearest else []
