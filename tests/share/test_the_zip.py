import re

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from tests.share.tickets import Ticket, all_text_in
from tests.support.reports import broken_links
from tests.support.running import run

CHOICES = {
    "a skill": lambda story: ["--skill", "deploy"],
    "a skill in another profile": lambda story: ["--skill", "papers"],
    "a session": lambda story: ["--session", story.remembering.id, "--system-prompts"],
    "a task": lambda story: ["--task", story.task.id],
    "a job": lambda story: ["--job", "Digest", "--memory", "--soul"],
    "everything": lambda story: ["--all", "--transcripts"],
}


@pytest.mark.parametrize("choice", CHOICES)
def test_a_ticket_is_a_whole_report_with_no_dead_or_local_link(share, story, choice):
    ticket = share(*CHOICES[choice](story))
    assert (ticket.folder / "index.html").is_file()
    assert broken_links(ticket.folder) == []
    assert 'href="file:' not in ticket.text


def test_render_turns_its_snapshot_into_the_same_pages(share, tmp_path):
    ticket = share("--all", "--transcripts")
    run("render", ticket.folder / "snapshot.json", "-o", tmp_path / "again")
    pages = [path.relative_to(ticket.folder) for path in ticket.folder.rglob("*.html")]
    assert [
        page for page in pages if (tmp_path / "again" / page).read_bytes() != (ticket.folder / page).read_bytes()
    ] == []


def test_it_names_nobody_and_no_folder_but_keeps_ids(share, story):
    ticket = share("--all", "--transcripts", "--memory", "--soul", "--system-prompts")
    people = ("Ada Quill", "771234509", "ada@example.org", "aquill", "/Users/bob", "Hopperton", "AUTHORWORD")
    assert ticket.holds(*people, "Adas-Laptop", str(story.home)) == set()
    kept = {story.fixing.id, story.task.id, story.job.id, "$HERMES_HOME/skills", "~/notes"}
    assert ticket.holds(*kept) == kept


def test_an_ordinary_report_keeps_what_only_a_ticket_hides(story, tmp_path):
    run("build", "--home", story.home, "-o", tmp_path / "out")
    assert "ada@example.org" in all_text_in(tmp_path / "out")


def test_the_account_says_what_went_in_what_was_masked_and_to_read_it(share, story):
    ticket = share("--skill", "deploy", "--session", story.fixing.id)
    wrote, inside, left_out, masked, advice = ticket.done.out.splitlines()
    assert wrote == f"Wrote {ticket.path} ({ticket.path.stat().st_size / 1000:,.0f} kB)"
    assert inside.split(maxsplit=1)[1] == (
        "1 skill, 4 revisions in full, 3 reasons quoted word for word, 1 session title (with model, tokens and cost), "
        "1 transcript, 2 settings, the list of sources, summary.md, snapshot.json"
    )
    assert "system prompts, memory, the soul" in left_out
    assert "identity 2" in masked
    assert "email 1" in masked
    assert "read it before you attach it" in advice
    assert not re.search(r"\bsafe", ticket.done.out + ticket.summary)
    assert "25 MB" not in ticket.done.err


def test_a_zip_too_big_for_github_gets_a_warning_and_advice(share, monkeypatch):
    monkeypatch.setattr("caduceus_report.cli.share.GITHUB_LIMIT", 1000)
    assert re.search("warning: .*25 MB.*--skill", share("--all").done.err)


def test_the_summary_gives_the_setup_and_the_errors(share, story):
    summary = share("--skill", "deploy", "--task", story.task.id, "--job", "Digest").summary
    for line in (
        "- **Versions:** Hermes ",
        "- **System:** ",
        "(provider `acme`)",
        f"- Task `Rotate the logs` (`{story.task.id}`) crashed: `pid 42 exited with CRASHWORD`",
        f"- Job `Digest` (`{story.job.id}`) failed: `HTTP 500 FAILWORD`",
        "- A change to `skills/devops/deploy/SKILL.md` failed: `",
    ):
        assert line in summary
    assert re.findall(r"`deploy` `(#\d)`", summary) == ["#3", "#2", "#1"]


def test_an_error_in_the_summary_can_neither_mention_anybody_nor_load_an_image(share, story):
    page = BeautifulSoup(MarkdownIt().render(share("--session", story.remembering.id).summary), "html.parser")
    assert page.find("img") is None
    assert page.find(string=re.compile("@everyone")).parent.name == "code"


def test_a_recorded_home_leaks_no_secret_and_one_skill_of_it_is_small(recorded, tmp_path):
    whole = Ticket(tmp_path / "all", "--home", recorded.home, "--all", "--transcripts", "--memory", "--system-prompts")
    secrets = [line for canary in recorded.truth["canaries"] for line in canary["value"].split("\n")]
    assert whole.holds(*secrets, "/home/user", str(recorded.home)) == set()
    one = Ticket(tmp_path / "one", "--from", whole.folder / "snapshot.json", "--skill", "inbox-triage")
    assert one.path.stat().st_size < 1_000_000
