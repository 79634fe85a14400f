import re

from hypothesis import given, settings
from hypothesis import strategies as st

from caduceus_report.render.names import numbered, slug

PIECES = ["a", "A", "/", ".", "..", "-", "_", "p2", "con", "NUL", ":", " ", "\\", "é", "x" * 50]
names = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)


@settings(max_examples=300)
@given(st.sets(names, max_size=40))
def test_any_names_give_distinct_file_names_that_windows_accepts(chosen):
    files = [numbered(slug(name), page) for name in chosen for page in (0, 1)]
    assert len({file.lower() for file in files}) == len(files)
    for file in files:
        assert re.fullmatch(r"[a-z0-9_][a-z0-9_.-]{0,99}", file)
        assert file.partition(".")[0] not in ("con", "nul")


def test_an_ordinary_name_stays_readable():
    assert slug("devops/deploy-checklist") == "devops.deploy-checklist"


def test_a_name_cannot_pass_for_another_names_second_page():
    assert numbered(slug("a/p2"), 0) != numbered(slug("a"), 1)
