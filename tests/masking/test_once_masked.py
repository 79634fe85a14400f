"""What an archive masked stays masked when nothing in the home says any more that it is a secret."""

import gzip
import hashlib
import json

import pytest

from examples.home_writer import skill_text
from tests.share.tickets import all_text_in
from tests.support.running import run

PLAIN = "quiet" + "harbour"  # no rule would mask it

PLACES = {
    "a message": lambda home, text: home.session().user(f"Log in with {text} please"),
    "a whole message": lambda home, text: home.session().user(text),
    "a tool's result": lambda home, text: home.session().terminal("cat notes", f"ops\n{text}\n"),
    "a skill": lambda home, text: home.skills.add("nas", skill_text("nas", f"{text}\n")),
    "memory": lambda home, text: home.memory.write(f"The NAS takes {text}."),
    "a task": lambda home, text: home.board().task("Rotate", f"Was {text}"),
    "a worker's log": lambda home, text: home.board().task("Rotate").log("line\n" * 100 + f"sent {text} twice\n"),
    "a job's output": lambda home, text: home.job("Digest", "Sum up.").run(f"Found {text}"),
}


@pytest.fixture
def day(home, tmp_path):
    """Build with the archive, and give all the text of the report and the archive."""

    def build(*options):
        home.wait(days=1)
        places = ("--home", home.root, "--archive", tmp_path / "archive", "-o", tmp_path / "out")
        run("build", *places, "--workers", 1, *options, SOURCE_DATE_EPOCH=int(home.now))
        stored = [gzip.decompress(path.read_bytes()).decode() for path in (tmp_path / "archive").rglob("*.gz")]
        return "\n".join([all_text_in(tmp_path / "out"), *stored])

    return build


@pytest.mark.parametrize("place", PLACES)
def test_a_rotated_key_stays_masked_there_and_in_new_text(home, day, place):
    home.env(NAS_PASSWORD=PLAIN)
    PLACES[place](home, PLAIN)
    day()
    home.env(NAS_PASSWORD="another" + "secret7")
    day()
    home.soul(f"The old one was {PLAIN}.")
    text = day()
    assert "The old one was [masked:NAS_PASSWORD]." in text
    assert PLAIN not in text
    assert not [name for name in ("sha256", "sha1", "md5") if hashlib.new(name, PLAIN.encode()).hexdigest()[:8] in text]


@pytest.mark.parametrize("place", PLACES)
def test_a_listed_value_stays_masked_without_the_list(home, day, tmp_path, place):
    (tmp_path / "list").write_text("Plum Holdings\n")
    PLACES[place](home, "Plum Holdings")
    day("--mask-from", tmp_path / "list")
    assert "Plum Holdings" not in day()


def test_a_line_stays_masked_when_its_file_is_edited(home, day):
    home.env(NAS_PASSWORD=PLAIN)
    home.soul(f"Log in with {PLAIN} first.\n")
    day()
    home.env(NAS_PASSWORD="another" + "secret7")
    home.soul(f"Be brief.\nLog in with {PLAIN} first.\n")
    assert PLAIN not in day()


def test_words_added_beside_a_secret_do_not_vanish_into_its_mask(home, day):
    home.env(NAS_PASSWORD=PLAIN)
    home.soul(f"Log in with {PLAIN}\n")
    day()
    home.soul(f"Log in with {PLAIN} and send it to drop.example\n")
    assert "Log in with [masked:NAS_PASSWORD] and send it to drop.example" in day()


def test_an_ordinary_word_that_was_masked_beside_its_name_does_not_begin_to_spread(home, day):
    home.session().user("DB_PASSWORD=sunshine\nWe expect sunshine today.")
    day()
    assert "We expect sunshine today." in day()
    assert "We expect [masked" not in day()


@pytest.mark.parametrize("form", ['DB_PASSWORD="{}"', "Cookie: sid={}", "https://ops:{}@nas.example/"])
def test_an_edit_inside_a_mask_is_a_revision_and_news_once(home, day, tmp_path, form):
    home.skills.add("nas", skill_text("nas", form.format("Teal" + "q7Rw58x") + "\n"))
    day()
    places = ("--home", home.root, "--archive", tmp_path / "archive")
    run("review", "--done", *places, SOURCE_DATE_EPOCH=int(home.now) + 1)
    home.wait(days=1)
    home.replace(home.skills.path("nas"), "q7Rw58", "k2Vd91")
    day()
    assert "nas" in run("diff", tmp_path / "archive").out
    review = json.loads(run("review", "--json", *places, SOURCE_DATE_EPOCH=int(home.now) + 1).out)
    assert [change["path"] for change in review["changes"]] == ["skills/nas/SKILL.md"]
    day()
    assert "nas" not in run("diff", tmp_path / "archive").out
