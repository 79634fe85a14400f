"""The figures at the top of a view count what is there."""

from examples.home_writer import HomeWriter
from tests.support.reports import page_of, words_of
from tests.support.running import run


def built(home, folder, page):
    run("build", "--home", home.root, "-o", folder, SOURCE_DATE_EPOCH=int(home.wait(hours=1)))
    return page_of(folder, page)


def test_a_job_that_is_gone_is_neither_counted_nor_failing(home, tmp_path):
    home.job("Digest").run("All quiet.")
    reminder = home.job("Reminder")
    reminder.run(error="HTTP 500")
    reminder.vanish()
    assert words_of(built(home, tmp_path / "out", "tasks.html").select_one(".lede")) == "1 cron job. 1 more is gone."


def test_changes_are_charted_in_a_home_with_no_sessions_on_record(tmp_path):
    home = HomeWriter(tmp_path / "home")
    with home.session() as chat:
        chat.create_skill("kiln", "---\nname: kiln\ndescription: Fire pots\n---\n")
    for file in home.root.glob("state.db*"):
        file.unlink()
    page = built(home, tmp_path / "out", "index.html")
    assert "Nothing could be read" not in words_of(page)
    assert [words_of(cell) for cell in page.select("table.list tbody td")] == ["1 Sep", "?", "1"]


def test_a_job_that_is_gone_is_listed_even_if_it_was_the_only_one(home, tmp_path):
    reminder = home.job("Reminder")
    reminder.run("Call the dentist.")
    reminder.vanish()
    assert "Reminder" in words_of(built(home, tmp_path / "out", "tasks.html").select_one("table"))
