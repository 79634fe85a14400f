"""`restore memory`: an earlier file, or today's with the entries that it lost."""

from caduceus_report.model import ENTRY_SEPARATOR
from tests.support.running import run

OFFICE, TEA, BIKE, CAT = "The office is in Lyon.", "Prefers green tea.", "Rides a blue bicycle.", "Has a cat, Miso."


def entries(written, name="MEMORY.md"):
    return written[name].decode().split(ENTRY_SEPARATOR)


def test_an_earlier_file_is_written_whole(keeper):
    keeper.snap()
    keeper.home.memory.write(TEA)
    assert entries(keeper.restore("memory", 0)[1]) == [OFFICE]


def test_lost_entries_follow_today_s_and_a_reworded_one_is_not_lost(keeper):
    keeper.home.memory.write(OFFICE, TEA, BIKE)
    keeper.snap()
    with keeper.home.session() as chat:
        chat.forget("green tea")
        chat.replace_memory("Lyon", moved := "The office is in Nantes.")
    keeper.snap()
    keeper.home.memory.write(moved, CAT)
    done, written = keeper.restore("memory", "--forgotten")
    assert entries(written) == [moved, CAT, TEA, BIKE]
    assert "2 lost entries" in done.out
    assert "within the quota" in done.out


def test_an_entry_that_went_twice_or_is_back_is_there_once(keeper):
    for held in ([TEA, BIKE], [OFFICE], [OFFICE, TEA], [OFFICE], [OFFICE, BIKE]):
        keeper.home.memory.write(*held, target="user")
        keeper.snap()
    assert entries(keeper.restore("user", "--forgotten")[1], "USER.md") == [OFFICE, BIKE, TEA]


def test_passing_the_quota_is_said(keeper):
    keeper.home.config(memory={"memory_char_limit": 30})
    keeper.snap()
    keeper.home.memory.write(TEA)
    done, written = keeper.restore("memory", "--forgotten")
    assert f"It has {len(written['MEMORY.md'].decode())} characters, over the quota of 30" in done.out


def test_a_deleted_file_gets_all_its_entries_back(keeper):
    keeper.snap()
    keeper.home.remove("memories")
    assert entries(keeper.restore("memory", "--forgotten")[1]) == [OFFICE]


def test_with_nothing_lost_nothing_is_written(keeper):
    done, written = keeper.restore("memory", "--forgotten")
    assert (written, "nothing was written" in done.out) == ({}, True)


def test_an_entry_that_only_its_call_shows_is_put_back_without_an_archive(keeper, tmp_path):
    with keeper.home.session() as chat:
        chat.remember(TEA)
    keeper.home.wait(days=1)
    keeper.home.memory.write(OFFICE, CAT)
    run("restore", "memory", "--forgotten", "--home", keeper.home.root, "-o", tmp_path / "back")
    assert (tmp_path / "back/MEMORY.md").read_text("utf-8").split(ENTRY_SEPARATOR) == [OFFICE, CAT, TEA]
