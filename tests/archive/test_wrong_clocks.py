"""Random days on a machine whose clock jumps back and forth."""

import random
from itertools import groupby

import pytest

from examples.home_writer import skill_text
from tests.archive.keeping import Keeper, texts
from tests.support.running import run

DAY = 86_400


@pytest.mark.parametrize("seed", [0, 5, 10, 19])
@pytest.mark.parametrize("hermes_shares_the_clock", [False, True])
def test_every_text_and_session_is_kept_in_order_and_nothing_is_deleted(tmp_path, seed, hermes_shares_the_clock):
    dice, keeper = random.Random(seed), Keeper(tmp_path, ledger=bool(seed % 2)).furnish()
    home, chats, kept, seen = keeper.home, [], set(), []
    home.skills.add("own", skill_text("own", "Day -1.\n"))
    for day in range(8):
        error = dice.choice([0, 0, -20 * DAY, -DAY / 2, 9 * DAY])
        home.wait(seconds=DAY + error * hermes_shares_the_clock)
        text = skill_text("own", f"Day {day}.\n")
        if (how := dice.choice(["call", "call", "by hand", "not"])) == "call":
            chats.append(home.session())
            chats[-1].edit_skill("own", text)
            kept.add(chats[-1].id)
        elif how == "by hand":
            home.write("skills/own/SKILL.md", text)
        home.wait(minutes=5)
        run(*keeper.command, SOURCE_DATE_EPOCH=home.now + error * (not hermes_shares_the_clock))
        seen.append(home.read("skills/own/SKILL.md"))
        home.wait(seconds=-error * hermes_shares_the_clock)
        if chats and dice.random() < 0.3:
            chats.pop(0).prune()
    run("prune", keeper.archive, "--keep-daily", 1)
    [profile] = keeper.newest.profiles
    assert not [file.path for file, *_ in profile.files() if any(revision.is_gone for revision in file.revisions)]
    told = [text for text in texts(keeper.skill("own").main) if text in seen]
    assert told == [text for text, _ in groupby(seen)]
    assert kept <= {session.id for session in profile.sessions}
