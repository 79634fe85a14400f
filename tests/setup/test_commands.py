"""A change to each part of the setup, as the commands and the report show it."""

import pytest

from examples.home_writer import HomeWriter
from tests.setup.reading import end_day
from tests.support.running import run

# By the name that a user would give: what it said before, and after.
CHANGES = {
    "tides.sh": ("echo flood", "echo ebb"),
    "desk/__init__.py": ("print('open')", "print('shut')"),
    "greeter/handler.py": ("print('hello')", "print('goodbye')"),
    "Digest": ("telegram:100200", "telegram:999000"),
    "settings": ("first.example.org", "second.example.org"),
}
FILES = ["scripts/tides.sh", "plugins/desk/__init__.py", "hooks/greeter/handler.py"]


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    """Runs a command on a home in which all of these changed between two snapshots."""
    home = HomeWriter(tmp_path_factory.mktemp("setup") / "home")
    job = home.job("Digest", "Sum up.")
    for *code, deliver, host in zip(*CHANGES.values(), strict=True):
        for path, line in zip(FILES, code, strict=True):
            home.write(path, f"{line}\n")
        job.update(deliver=deliver)
        home.config(model={"base_url": f"https://{host}/v1"})
        archive = end_day(home)

    def output_of(name, *arguments):
        where = [archive] if name == "diff" else ["--home", home.root, "--archive", archive]
        return run(name, *arguments, *where, SOURCE_DATE_EPOCH=int(home.now)).out

    return output_of


@pytest.mark.parametrize("name", CHANGES)
def test_log_has_both_texts_and_show_gives_the_earlier(command, name):
    before, after = CHANGES[name]
    changed = [line for line in command("log", name, "-p").splitlines() if before in line or after in line]
    assert [line[0] for line in changed if line[0] in "+-"] == ["-", "+", "+"]
    assert before in command("show", name, "V0")


def test_diff_has_every_change(command):
    shown = command("diff")
    assert [line for pair in CHANGES.values() for line in pair if line not in shown] == []


def test_each_has_a_page_that_the_timeline_leads_to(command, tmp_path):
    command("build", "-o", tmp_path / "out")
    timeline = (tmp_path / "out/timeline.html").read_text()
    linked = [page.read_text() for page in (tmp_path / "out/lineage").iterdir() if page.name in timeline]
    assert [after for _, after in CHANGES.values() if not any(after in page for page in linked)] == []
