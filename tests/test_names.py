"""One word, one meaning."""

import ast
from collections import defaultdict

from tests.support.needs import REPOSITORY


def test_no_two_public_classes_share_a_name():
    places = defaultdict(list)
    for path in (REPOSITORY / "caduceus_report").rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                places[node.name].append(path.name)
    assert {name: files for name, files in places.items() if files[1:]} == {}
