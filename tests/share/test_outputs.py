"""Masking, as seen from outside: an invented home goes in, and everything that any command writes is searched."""

import hashlib
import json
import os

import pytest

from examples.home_writer import HomeWriter, skill_text
from tests.masking.invented import PASSWORD, noise
from tests.share.tickets import Ticket, all_text_in
from tests.support.running import run, snapshot_of

KEY = "sk-" + "proj-" + noise(48)
PLAIN = "quiet" + "harbour"  # no rule would mask it


@pytest.fixture
def home(tmp_path):
    home = HomeWriter(tmp_path / "home")
    home.skills.ship("devops/deploy", skill_text("deploy", "Log in.\n"))
    home.wait(days=1)
    return home


def every_output(home, *options):
    folder, reading = home.root.parent / "written", ("--home", home.root, *options)
    printed = [
        run("snapshot", *reading, "-o", folder / "snapshot.json"),
        run("build", *reading, "-o", folder / "out"),
        run("log", *reading, "--json"),
        run("log", "deploy", "-p", *reading),
        run("show", "deploy", *reading, status=None),
        run("log", "no-such-skill", *reading, status=1),
    ]
    ticket = Ticket(folder, *reading, "--all", "--transcripts", "--memory", "--soul", "--system-prompts")
    ticket.path.unlink()
    return "\n".join([all_text_in(folder), *(done.out + done.err for done in [*printed, ticket.done])])


def test_a_password_given_away_once_is_in_no_title_error_memory_or_skill(home):
    with home.session(f"Login {PASSWORD}") as chat:
        chat.user(f"Try {PASSWORD} or {KEY}")
        chat.patch_skill("deploy", "Log in.", f"Log in with {PASSWORD}.", why=f"{PASSWORD} works.")
        chat.patch_skill("deploy", f"not there {KEY}", "x")
        chat.remember(f"The warehouse takes {PASSWORD}.")
    home.board().task(f"Rotate {PASSWORD}").run("crashed", f"rejected {KEY}")
    home.job(f"Renew {PASSWORD}", KEY).run(error=f"HTTP 401 for {KEY}")
    home.write(f"plugins/{KEY}/plugin.yaml", f"name: [{PASSWORD}")
    home.session().terminal("cat .env", f"DB_PASS={PASSWORD}")
    output = every_output(home)
    assert "Log in with [masked:DB_PASS]." in output
    assert PASSWORD not in output
    assert KEY[:16] not in output


def test_a_password_given_away_in_one_profile_is_masked_in_the_others(home):
    home.soul(f"Use {PASSWORD}.")
    home.profile("research").session().terminal("cat .env", f"DB_PASS={PASSWORD}")
    assert snapshot_of(home.root).profiles[0].soul.file.last_text == "Use [masked:DB_PASS]."


@pytest.mark.parametrize("limit", [120, 1500])
def test_text_is_masked_before_it_is_cut_short(home, limit):
    words = "word " * (limit // 5 - 3) + KEY
    with home.session() as chat:
        chat.user(words)
        chat.patch_skill("deploy", "Log in.", "Log on.", why=words)
    assert KEY[:10] not in every_output(home)


def test_revisions_that_differ_only_in_a_secret_say_so_and_give_no_hash_to_test_a_guess(home):
    with home.session() as chat:
        chat.patch_skill("deploy", "Log in.", f"DB_PASS={PASSWORD}")
        chat.patch_skill("deploy", PASSWORD, "copper" + "lantern83")
    [skill] = snapshot_of(home.root).profiles[0].skills
    assert [revision.secret_changed for revision in skill.main.revisions] == [False, False, True]
    assert skill.main.size is None
    output, exact = every_output(home), home.skills.text("deploy").encode()
    assert "lantern" not in output
    assert [name for name in ("sha256", "sha1", "md5") if hashlib.new(name, exact).hexdigest()[:12] in output] == []
    assert "only a masked value can differ" in output


def test_values_in_env_reach_no_output_even_where_the_file_is_broken(home):
    home.write(".env", f"NOTE={PLAIN}\n{PLAIN} stray\nOPEN='{PLAIN}\n{noise(40)}==\n")
    output = every_output(home)
    assert "NOTE" in output
    assert PLAIN not in output
    assert noise(40) not in output


def test_two_runs_mask_alike(home, tmp_path):
    home.session().user(f"DB_PASS={PASSWORD} {KEY}")
    for name in "ab":
        run("snapshot", "--home", home.root, "-o", tmp_path / name, SOURCE_DATE_EPOCH=int(home.now))
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


CREDENTIALS = """
    .env .env.local .op.env scripts/.env auth.json credentials credentials.json google_token.json slack_tokens.json
    mcp-tokens/a.json config.yaml.bak honcho.json id_ed25519 references/server.pem
    """.split()


def test_credential_files_in_a_skill_enter_by_no_route(home):
    home.skills.ship("devops/mail", files=dict.fromkeys(CREDENTIALS, PLAIN) | {"references/a.md": "KEPTWORD"})
    home.skills.back_up()
    with home.session() as chat:
        chat.patch_skill("mail", "name: mail", "name: mail\nversion: 2")
        chat.delete_skill("mail")
    home.skills.add("devops/post", files=dict.fromkeys(CREDENTIALS, PLAIN))
    home.skills.add("devops/old", files=dict.fromkeys(CREDENTIALS, PLAIN))
    home.skills.archive("old")
    output = every_output(home)
    assert "KEPTWORD" in output
    assert PLAIN not in output


def test_credential_files_in_a_plugin_do_not_enter(home):
    home.plugin("weather")
    for name in CREDENTIALS:
        home.write(f"plugins/weather/{name}", f"NOTE={PLAIN}")
    home.write("plugins/weather/.env.example", f"WEATHER_CITY={PLAIN}")
    output = every_output(home)
    assert "WEATHER_CITY" in output
    assert PLAIN not in output


LINKS = """
    skills/devops/deploy/references/a.md skills/devops/linked/SKILL.md plugins/weather/README.md SOUL.md
    memories/MEMORY.md memories/other.md
    """.split()


@pytest.mark.parametrize(
    ("link", "target"),
    [
        *((os.symlink, name) for name in (".env", "auth.json", "pairing/a.json", "mcp-tokens/deep/a.json")),
        *((os.symlink, name) for name in ("profiles/research/.env", "profiles/research/home/notes.txt")),
        *((os.link, name) for name in (".env", "auth.json")),
    ],
)
def test_a_link_to_a_credential_file_is_not_followed(home, link, target):
    home.plugin("weather")
    home.profile("research").soul("Be brief.")
    secret = home.write(target, f"# {PLAIN}\n")
    for path in LINKS:
        link(secret, home.prepare(path))
    run("snapshot", "--home", home.root, "-o", home.root.parent / "snapshot.json")
    snapshot = (home.root.parent / "snapshot.json").read_text("utf-8")
    assert PLAIN not in snapshot
    assert json.loads(snapshot)["profiles"][0]["soul"]["file"]["presence"] == "withheld"


def test_a_link_that_the_ledger_and_a_backup_followed_brings_nothing_in(home):
    home.prepare("skills/devops/deploy/references/a.md").symlink_to(home.write("auth.json", f"# {PLAIN}\n"))
    home.skills.back_up()
    home.session().patch_skill("deploy", "Log in.", "Log on.")
    assert PLAIN in "".join(path.read_text() for path in home.root.glob("**/blobs/*"))
    assert PLAIN not in every_output(home)


@pytest.mark.parametrize("folder", ["skills/security/credentials", "skills/whatsapp", "shared/skills/notes"])
def test_a_skill_is_not_withheld_for_the_name_of_its_folder(home, folder):
    home.config(skills={"external_dirs": ["shared/skills"]})
    home.write(f"{folder}/SKILL.md", skill_text("notes", "KEPTWORD\n"))
    assert any("KEPTWORD" in skill.main.last_text for skill in snapshot_of(home.root).profiles[0].skills)


def test_unreadable_sessions_bring_a_warning_that_masking_knows_less(home, tmp_path):
    home.skills.add("own")
    assert "--mask-from" not in Ticket(tmp_path, "--home", home.root, "--all").done.err
    home.write("state.db", "Not a database. " * 100)
    assert "--mask-from" in Ticket(tmp_path, "--home", home.root, "--all").done.err
