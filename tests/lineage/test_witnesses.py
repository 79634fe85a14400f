"""What texts that were merely seen prove, and the gaps between them."""

import pytest

from examples.home_writer import HomeWriter, skill_text
from tests.archive.keeping import Keeper
from tests.lineage.reading import deploy, only_skill, patch, profile_of, story, texts

PATH = "skills/deploy/SKILL.md"


def edit_by_hand(home, text):
    home.wait(days=1)
    home.write(PATH, text)
    home.wait(days=1)


def crlf(text):
    return text.replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("look", "certainty"),
    [
        pytest.param(lambda chat: chat.view_skill("deploy"), "observed", id="skill_view"),
        pytest.param(lambda chat: chat.read_file(PATH), "observed", id="read_file"),
        pytest.param(lambda chat: chat.home.skills.back_up(), "observed", id="backup"),
        pytest.param(lambda chat: chat.invoke_skill("deploy", "Go."), "replayed", id="slash command"),
        pytest.param(lambda chat: chat.home.job("Daily", "Go.", skills=["deploy"]).run("Ok."), "replayed", id="cron"),
    ],
)
def test_a_text_that_no_change_explains_is_a_revision_by_nobody_known(home, look, certainty):
    home.skills.ship("deploy", deploy("one"))
    edit_by_hand(home, deploy("two"))
    look(home.session())
    edit_by_hand(home, deploy("three"))
    skill = only_skill(home)
    seen, last = skill.main.changes
    assert (seen.text, seen.certainty, seen.actor, seen.is_dated) == (deploy("two"), certainty, "unknown", False)
    assert (last.since, skill.status) == (seen.at, "drifted")


@pytest.mark.parametrize("flaw", [{"truncated": True}, {"file_size": 999}, {"content": "2|one\n3|"}])
def test_a_part_of_a_file_is_no_witness(home, flaw):
    home.skills.ship("deploy")
    result = {"content": "1|one\n2|", "file_size": 4, "truncated": False} | flaw
    home.session().call("read_file", {"path": home.absolute(PATH)}, result)
    assert story(only_skill(home).main) == ["shipped observed"]


def test_a_view_with_expanded_variables_is_not_a_change(home):
    home.skills.ship("deploy", deploy("Run ${HERMES_SKILL_DIR}/go.sh"))
    view = home.skills.view("deploy") | {"content": deploy(f"Run {home.absolute('skills/deploy')}/go.sh")}
    home.session().call("skill_view", {"name": "deploy"}, view)
    assert story(only_skill(home).main) == ["shipped observed"]


def test_a_view_with_the_task_id_expanded_is_not_a_change(home):
    home.skills.ship("deploy", deploy("Log to ${HERMES_SESSION_ID}.txt"))
    view = home.skills.view("deploy") | {"content": deploy("Log to 0b6e-task.txt")}
    home.session().call("skill_view", {"name": "deploy"}, view)
    assert story(only_skill(home).main) == ["shipped observed"]


def test_a_patch_whose_base_is_lost_shows_what_it_asked_for(home):
    home.skills.add("deploy", deploy("one"))
    chat = home.session()
    chat.patch_skill("deploy", "one", "two")
    chat.edit_skill("deploy", deploy("three"))
    main = only_skill(home).main
    assert story(main) == ["first-seen unknown", "patched unknown", "rewritten observed"]
    assert [(fragment.old, fragment.new) for fragment in main.revisions[1].fragments] == [("one", "two")]


def test_a_text_worked_out_backwards_is_only_replayed(home):
    home.skills.add("deploy", deploy("one"))
    home.session().patch_skill("deploy", "one", "two")
    main = only_skill(home).main
    assert (story(main), texts(main)[0]) == (["first-seen replayed", "patched observed"], deploy("one"))


def test_a_loose_match_confirms_nothing_before_it(home):
    chat = home.session()
    chat.create_skill("deploy", deploy("{", "the first try", "}", "one"))
    chat.patch_skill("deploy", "first", "second")
    chat.skill_manage(patch("{\nthe other try\n}", "{}"), becomes=deploy("{}", "one"))
    assert story(only_skill(home).main) == ["created observed", "patched replayed", "patched observed"]


def test_a_review_is_inferred_from_the_log_and_the_file_time(home):
    home.skills.ship("deploy", deploy("one"))
    chat = home.session()
    chat.review().patch_skill("deploy", "one", "two")
    skill = only_skill(home)
    [change] = skill.main.changes
    assert (change.actor, change.inferred, change.place.session_id) == ("background-review", True, chat.id)
    assert skill.status == "patched"


def test_a_review_that_created_a_skill_is_not_credited_with_what_a_later_one_wrote(home):
    first = home.session()
    first.review().create_skill("deploy", deploy("one"))
    home.wait(days=1)
    second = home.session()
    second.review().patch_skill("deploy", "one", "two")
    skill = only_skill(home)
    assert [(r.text, r.place.session_id) for r in skill.main.revisions] == [
        (None, first.id),
        (deploy("two"), second.id),
    ]
    assert skill.status == "created"


def test_a_review_of_one_skill_is_not_blamed_for_an_edit_to_another(home):
    home.skills.ship("deploy", deploy("one"))
    home.skills.ship("other", skill_text("other", "one\n"))
    edit_by_hand(home, deploy("two"))
    home.session().review().patch_skill("other", "one", "two")
    skill = profile_of(home).skills[0]
    assert (skill.status, skill.main.changes[0].actor, skill.main.changes[0].hints) == ("drifted", "unknown", [])


def test_a_moved_skill_keeps_its_chain(home):
    home.session().create_skill("old/deploy", deploy("one"))
    home.move("skills/old/deploy", "skills/new/deploy")
    home.session().patch_skill("deploy", "one", "two")
    skill = only_skill(home)
    assert (skill.path, skill.former_paths) == ("skills/new/deploy", ["skills/old/deploy"])
    assert texts(skill.main) == [deploy("one"), deploy("two")]


def test_records_of_a_copied_home_name_its_first_place(tmp_path):
    home = HomeWriter(tmp_path, place="/srv/agent")
    chat = home.session()
    chat.create_skill("deploy", deploy("one"))
    chat.patch_file(PATH, "one", "two")
    assert story(only_skill(home).main) == ["created observed", "patched observed"]


def test_a_bom_and_crlf_are_line_endings_and_not_an_edit(home):
    home.skills.ship("deploy", deploy("one"))
    edit_by_hand(home, "\ufeff" + crlf(deploy("one")))
    skill = only_skill(home)
    assert (skill.status, story(skill.main)) == ("untouched", ["shipped observed", "line-endings observed"])


def test_on_windows_every_text_has_the_crlf_that_hermes_wrote(tmp_path):
    home = HomeWriter(tmp_path, place="C:/Users/kim/AppData/Local/hermes", ledger=False)
    chat = home.session()
    chat.create_skill("deploy", deploy("one"))
    chat.patch_skill("deploy", "one", "two")
    chat.patch_skill("deploy", "two", "three")
    home.write(PATH, crlf(deploy("three")))
    assert texts(only_skill(home).main) == [crlf(deploy(word)) for word in ("one", "two", "three")]


def test_an_editor_that_later_saves_with_crlf_does_not_rewrite_the_past(home):
    chat = home.session()
    chat.create_skill("deploy", deploy("one"))
    chat.patch_skill("deploy", "one", "two")
    edit_by_hand(home, crlf(deploy("two")))
    main = only_skill(home).main
    assert texts(main) == [deploy("one"), deploy("two"), crlf(deploy("two"))]
    assert main.revisions[-1].action == "line-endings"


def test_a_patch_turns_a_crlf_file_into_lf(home):
    home.skills.ship("deploy", crlf(deploy("one", "two")))
    chat = home.session()
    chat.skill_manage(patch("one\ntwo", "1\ntwo"), becomes=deploy("1", "two"))
    chat.patch_skill("deploy", "two", "2")
    assert texts(only_skill(home).main) == [crlf(deploy("one", "two")), deploy("1", "two"), deploy("1", "2")]


def test_only_today_s_text_is_said_to_be_on_disk(tmp_path):
    keeper = Keeper(tmp_path)
    for text in ("First.\n", "Second.\n", "Second.\n"):
        keeper.home.write(PATH, text)
        keeper.snap()
    first, second = keeper.skill("deploy").main.revisions
    assert (first.certainty, first.proofs) == ("observed", ["snapshot"])
    assert "disk" in second.proofs
