"""`hermes/env.py` uses python-dotenv's parser, which is not public. This notices when that changes."""

from caduceus_report.hermes.env import assignments


def test_each_assignment_comes_with_its_value_its_line_and_its_source():
    text = '\n# note\nexport A=1 # one\n\n\nB="two\nlines"\nnot an assignment\nC=${A}\n'
    assert [tuple(found) for found in assignments(text)] == [
        (None, "", 2, "# note"),
        ("A", "1", 3, "export A=1 # one"),
        ("B", "two\nlines", 6, 'B="two\nlines"'),
        (None, "", 8, "not an assignment"),
        ("C", "${A}", 9, "C=${A}"),
    ]
