"""The Review page, the one-file review, and the Overview's rows."""

import re
import stat

import pytest

from examples.home_writer import skill_text
from tests.review.owner import DOWNLOAD, text_of


def overview_rows(owner):
    owner.run("build", "-o", owner.folder / "out")
    section = (owner.folder / "out" / "index.html").read_text("utf-8").partition('id="findings"')[2]
    rows = section.partition("</section>")[0].split('<li class="finding">')[1:]
    return [" ".join(re.sub("<[^>]*>", " ", row).split()) for row in rows]


def test_the_one_file_is_private_holds_every_diff_and_needs_nothing_else(owner):
    owner.patch("migrate", "3. Apply it.\n", f"<script>alert(1)</script>\n{DOWNLOAD}", why="<img src=x>")
    owner.patch("notes", "Write it down.", "Keep a quince diary.")
    owner.run("review", "-o", file := owner.folder / "review.html")
    page, text = file.read_text("utf-8"), text_of(file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert all(part in text for part in ("tools.invalid", "quince", "<script>alert(1)", "<img src=x>"))
    assert not re.findall(r'<script|<link|<img|url\(|@import|href="[^#]', page)


def test_the_one_file_replaces_an_earlier_one_and_is_never_written_in_the_home(owner):
    for _ in range(2):
        owner.run("review", "-o", owner.folder / "review.html")
    assert "inside the Hermes home" in owner.run("review", "-o", owner.home.root / "review.html", status=1).err


def test_a_second_build_shows_the_same_changes(owner):
    owner.drop_the_dry_run()
    for _ in range(2):
        owner.run("build", "-o", owner.folder / "out")
        assert "A safety step was removed from migrate" in text_of(owner.folder / "out" / "review.html")


@pytest.mark.parametrize(("failing", "flagged"), [(0, 25), (25, 1), (25, 25), (4, 5)])
def test_the_overview_has_ten_rows_at_most_and_counts_the_rest(owner, failing, flagged):
    for number in range(failing):
        owner.home.job(f"Job {number}").run(error="HTTP 500")
    with owner.home.session() as chat:
        for number in range(flagged):
            chat.create_skill(f"risky-{number}", skill_text(f"risky-{number}", DOWNLOAD))
    owner.reword_the_notes()
    rows = overview_rows(owner)
    kinds = [row.split()[0] for row in rows]
    more = {what: int(count) for count, what in re.findall(r"(\d+) more (\w{4})", rows[-2])}
    assert len(rows) == 10
    assert kinds == sorted(kinds, key=["failing", "flagged", "more", "changes"].index)
    assert kinds.count("failing") + more.get("find", 0) == failing
    assert kinds.count("flagged") + more.get("flag", 0) == flagged
    assert "flagged" in kinds


def test_unexplained_changes_are_one_row_and_a_flag_stays_until_it_is_seen(owner):
    for number in range(12):
        owner.home.skills.add(f"chore-{number}")
    owner.drop_the_dry_run()
    owner.run("snapshot")
    owner.home.wait(days=30)
    for number in range(12):
        owner.home.append(f"skills/chore-{number}/SKILL.md", "Step two.\n")
    flagged, others = overview_rows(owner)
    assert "A safety step was removed from migrate" in flagged
    assert "12 other changes have no warning (12 unexplained)" in others
    owner.run("review", "--done")
    assert overview_rows(owner) == []
