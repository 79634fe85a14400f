"""A ticket as the maintainer who gets it reads it: its first page and its summary."""

import json
import re

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from caduceus_report.audit.error_lines import error_lines
from examples.home_writer import HomeWriter, skill_text
from tests.masking.invented import PASSWORD, noise
from tests.share.tickets import Ticket
from tests.support.reports import broken_links
from tests.support.running import run


@pytest.fixture
def home(tmp_path):
    return HomeWriter(tmp_path / "home")


def ticket_of(home, *arguments):
    return Ticket(home.root.parent, "--home", home.root, *arguments)


def section(ticket, name):
    return BeautifulSoup((ticket.folder / "index.html").read_text("utf-8"), "html.parser").find(id=name)


def run_of(thing, ticket):
    return next(run for run in thing(ticket.snapshot)["runs"] if run.get("error"))


def test_the_session_of_a_failed_run_brings_its_error_and_no_more_of_the_job(share, story):
    failed = run_of(lambda snapshot: snapshot["profiles"][0]["jobs"][0], share("--job", "Digest"))
    ticket = share("--session", failed["session_id"])
    assert "HTTP 500 FAILWORD" in section(ticket, "errors").text
    assert "HTTP 500 FAILWORD" in ticket.summary
    [job] = ticket.snapshot["profiles"][0]["jobs"]
    assert (len(job["runs"]), "prompt" in job) == (1, False)
    assert broken_links(ticket.folder) == []


def test_the_session_of_a_crashed_worker_brings_its_error_and_no_more_of_the_task(share, story):
    crashed = run_of(lambda snapshot: snapshot["boards"][0]["tasks"][0], share("--task", story.task.id))
    ticket = share("--session", crashed["session_id"])
    assert "CRASHWORD" in section(ticket, "errors").text
    assert ticket.holds("TRACEWORD", "Try again", "OTHERTASK") == set()


def test_a_ticket_for_another_profile_opens_on_what_was_asked_for(home):
    home.session("Elsewhere").user("Hello.")
    with home.profile("research").session("Stuck download") as chat:
        chat.call("terminal", {"command": "fetch"}, {"output": "1%\n2%\nfetch: Permission denied\nbye", "exit_code": 1})
    ticket = ticket_of(home, "--session", chat.id)
    assert [profile["name"] for profile in ticket.snapshot["profiles"]] == ["research"]
    assert section(ticket, "asked").find("a", string="Stuck download")["href"] == f"sessions/{chat.id}.html"
    assert section(ticket, "errors").select_one(".quote").text == "fetch: Permission denied"
    assert section(ticket, "errors").select_one("a.audit")["href"].startswith(f"sessions/{chat.id}.html#m")


def test_an_error_that_repeats_is_one_line(home):
    job = home.job("Backup", "Copy it.")
    for _ in range(3):
        home.wait(days=1)
        job.run(error="disk full")
    [line] = re.findall("- Job .* failed.*", ticket_of(home, "--job", "Backup").summary)
    assert line.endswith("disk full` (3 times)")


def test_a_note_opens_the_ticket_and_is_masked_like_the_rest(home):
    home.write(".env", f"NAS_PASSWORD={PASSWORD}\n")
    ticket = ticket_of(home, "--all", "--note", f"Fails on Mondays.\nI tried {PASSWORD}, <b>ada@example.org</b>")
    assert "Fails on Mondays.\nI tried [masked:NAS_PASSWORD], <b>[masked:email]</b>" in section(ticket, "note").text
    assert "\n> Fails on Mondays.\n> I tried [masked:NAS_PASSWORD], " in ticket.summary
    assert ticket.holds(PASSWORD, "ada@") == set()


@pytest.fixture
def scripted(home):
    home.skills.add("tidy up", skill_text("tidy up", "SKILLWORD\n"))
    home.write("scripts/tidy.sh", "echo SCRIPTWORD\n")
    home.job("Tidy", "Tidy the shed.").run(error="exit 2")
    jobs = json.loads((home.root / "cron/jobs.json").read_text())
    jobs["jobs"][0] |= {"skills": ["tidy up"], "script": "tidy.sh", "base_url": "https://llm.HOSTWORD.example/v1"}
    jobs["jobs"][0] |= {"deliver": "matrix:!ROOMWORD:example.org,local"}
    home.write("cron/jobs.json", json.dumps(jobs))
    return home


def test_a_job_names_its_skills_and_script_and_the_options_that_add_them(scripted):
    ticket = ticket_of(scripted, "--job", "Tidy")
    for text in (ticket.done.out, ticket.summary, section(ticket, "asked").text):
        assert "--skill 'tidy up' --script tidy.sh" in text
    assert ticket.holds("SKILLWORD", "SCRIPTWORD") == set()
    whole = ticket_of(scripted, "--job", "Tidy", "--skill", "tidy up", "--script", "tidy.sh")
    assert whole.holds("SKILLWORD", "SCRIPTWORD", "also uses") == {"SKILLWORD", "SCRIPTWORD"}
    assert broken_links(whole.folder) == []


def test_a_job_brings_its_definition_without_addresses_and_all_brings_no_code(scripted):
    ticket = ticket_of(scripted, "--all")
    [definition] = ticket.snapshot["profiles"][0]["setup"]
    assert "deliver: matrix:[masked:identity],local\n" in definition["file"]["revisions"][-1]["text"]
    assert not re.search("HOSTWORD|ROOMWORD|SCRIPTWORD", ticket.text, re.IGNORECASE)


def test_a_binary_file_goes_in_by_its_digest_alone(home):
    home.skills.add("draw")
    home.prepare("skills/draw/assets/a.png").write_bytes(b"\x89PNG\0\0\0PIXELWORD")
    ticket = ticket_of(home, "--skill", "draw")
    [picture] = ticket.snapshot["profiles"][0]["skills"][0]["supporting"]
    assert re.fullmatch("[0-9a-f]{64}", picture["revisions"][-1]["binary"]["sha256"])
    assert not ticket.holds("PIXELWORD")


def test_commands_go_in_only_with_the_transcript(share):
    assert share("--all").holds("kubectl get pods") == set()
    assert "kubectl get pods" in (share("--all", "--transcripts").folder / "actions.html").read_text("utf-8")


def test_files_whose_names_are_masked_alike_stay_apart(home):
    home.skills.add("keep", files={f"references/{noise(24, seed=seed)}.md": f"Text {seed}" for seed in "ab"})
    paths = [f["path"] for f in ticket_of(home, "--all").snapshot["profiles"][0]["skills"][0]["supporting"]]
    assert sorted(path.rpartition("/")[2] for path in paths) == ["[masked:random-word]-2.md", "[masked:random-word].md"]


def test_people_are_known_from_the_channel_directory_and_from_commands(home):
    chats = [{"id": "-1004455667788:17", "name": "Odile Marchetti / topic 17"}, {"id": "C07QX41", "name": "bugs"}]
    home.write("channel_directory.json", json.dumps({"platforms": {"telegram": chats}})[:-3])  # cut short
    with home.session() as chat:
        chat.user("Tell Odile about the bugs, in t.me/c/4455667788 or C07QX41. The files are tkoval's.")
        chat.terminal("ssh tkoval@nas ls", "")
    ticket = ticket_of(home, "--session", chat.id)
    assert ticket.holds("Odile", "4455667788", "C07QX41", "tkoval", "about the bugs") == {"about the bugs"}


def test_a_snapshot_that_was_masked_less_is_masked_with_what_its_home_knows(home, tmp_path):
    home.write(".env", f"NAS_PASSWORD={PASSWORD}\n")
    home.skills.add("nas", skill_text("nas", f"Try {PASSWORD}.\n"))
    run("snapshot", "--home", home.root, "--keys-only", "-o", tmp_path / "old.json")
    assert PASSWORD in (tmp_path / "old.json").read_text("utf-8")
    options = ("share", "--from", tmp_path / "old.json", "--all", "-o", tmp_path / "ticket.zip")
    assert "NAS_PASSWORD 1" in run(*options, HERMES_HOME=home.root).out


def test_the_summary_of_a_strangers_snapshot_holds_no_markup_or_control_character(story, tmp_path):
    odd = "<img src=x>\x1b[2J\u202e @all ![a](https://example.org/a.png) `"
    snapshot = Ticket(tmp_path, "--home", story.home, "--all").snapshot
    snapshot |= {"system": odd, "generator": odd, "ticket": {"note": odd}}
    profile = snapshot["profiles"][0]
    profile["versions"] = {"hermes": odd, odd: "1"}
    profile["jobs"][0] |= {"title": odd, "delivery_error": odd}
    profile["skills"][0]["main"]["revisions"][-1]["actor"] = odd
    snapshot["boards"][0]["tasks"][0]["runs"] = [{"outcome": odd, "error": odd}]
    (tmp_path / "odd.json").write_text(json.dumps(snapshot))
    summary = Ticket(tmp_path, "--from", tmp_path / "odd.json", "--all").summary
    assert summary.replace("\n", "").isprintable()
    assert "<" not in summary
    page = BeautifulSoup(MarkdownIt().render(summary), "html.parser")
    assert page.find(["img", "a"]) is None
    assert {text.parent.name for text in page.find_all(string=re.compile("@all"))} == {"code"}


@pytest.mark.parametrize(
    "line",
    [
        "🔧 Error: HTTP 403: forbidden",
        "❌ Gave up after 3 tries",
        "\x1b[31merror: pathspec 'a' did not match\x1b[0m",
        "bash: line 2: jq: command not found",
        "./run.sh: line 4: 812 Segmentation fault (core dumped) ./a",
        "fatal: refusing to merge unrelated histories",
        "[2026-03-01 09:00:01] [worker] Error in step 2",
        "09:00:01,204 CRITICAL out of tokens",
        "npm ERR! code ELIFECYCLE",
        "curl: (7) Failed to connect",
        "cp: cannot stat 'a': No such file or directory",
        "requests.exceptions.ReadTimeout: HTTP 504",
        "panic: index out of range",
        "Process exited with code 137",
        "Killed",
        "错误：连接超时",
    ],
)
def test_an_error_is_kept_from_a_log(line):
    assert error_lines(f"Working on it.\n{line}\nDone.") == [re.sub("\x1b.*?m", "", line)]


@pytest.mark.parametrize(
    "line", ["I found the error in your letter.", "The fatal flaw is the rent.", "exit code 0", "Query: what failed?"]
)
def test_talk_about_errors_is_not_kept_from_a_log(line):
    assert error_lines(line) == []


def test_a_note_loses_a_secret_that_only_another_chat_named(home):
    with home.session() as chat:
        chat.user(f"NAS_PASSWORD={PASSWORD}")
    with home.session() as other:
        other.user("Hello.")
    ticket = ticket_of(home, "--session", other.id, "--note", f"I tried {PASSWORD}")
    assert "> I tried [masked:NAS_PASSWORD]" in ticket.summary
    assert ticket.holds(PASSWORD) == set()


def test_a_login_that_is_an_everyday_word_is_not_masked_in_sentences(home):
    for number in range(10):
        home.skills.ship(f"stock/s{number}", skill_text(f"s{number}", "Open the media folder.\n"))
    with home.session() as chat:
        chat.user("The media in /home/media/films are for wrenna, so ssh wrenna@nas")
    ticket = ticket_of(home, "--session", chat.id)
    assert ticket.holds("The media in ~/films are for [masked:identity]", "wrenna") == {
        "The media in ~/films are for [masked:identity]"
    }
