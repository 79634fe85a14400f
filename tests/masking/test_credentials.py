"""The values in a home's credential files are masked wherever they stand, and go nowhere but to the masker."""

import gzip
import json

import pytest

from caduceus_report.errors import CaduceusError
from caduceus_report.hermes.layout import Layout
from caduceus_report.masking import Masker
from caduceus_report.model import all_text
from caduceus_report.snapshot.mask import add_credentials, add_listed_values
from examples.home_writer import skill_text
from tests.masking.invented import PASSWORD, noise
from tests.setup.test_in_git import commit
from tests.share.tickets import Ticket, all_text_in
from tests.support.running import read_home, run

PLAIN = "quiet" + "harbour"  # no rule would mask it
TOKEN = noise(32)


def masker_for(home, path, text):
    home.write(path, text)
    masker = Masker()
    add_credentials(masker, Layout(home.root))
    return masker


@pytest.mark.parametrize(
    ("path", "form", "secret"),
    [
        (".env", "SUDO_PASSWORD=§", PLAIN),
        (".env", "\ufeffexport NAS_PASS='§' # the old one\r\n", "Qx7!v"),
        (".env", "# OLD_API_KEY=§", TOKEN),
        (".env", "WAREHOUSE=§", PASSWORD),
        (".env", "DATABASE_URL=postgres://app:§@db/app", PASSWORD),
        (".env", "ALERT_URL=https://example.org/hook/§?x=1", TOKEN),
        (".env.bak", "API_KEY=§", TOKEN),
        ("config.yaml", "smtp:\n  password: §", PLAIN),
        ("config.yaml", "smtp:\n  password: §", "48151623"),
        ("config.yaml", "api_keys:\n  acme: §", TOKEN),
        ("config.yaml", "pool:\n  api_keys:\n  - §", TOKEN),
        ("config.yaml", "mcp_servers:\n  a:\n    headers:\n      Authorization: Bearer §", TOKEN),
        ("config.yaml", "mcp_servers:\n  a:\n    env:\n      ACME: §", TOKEN),
        ("config.yaml", "mcp_servers:\n  a:\n    url: https://example.org/mcp/§", TOKEN),
        ("config.yaml", "broken: [\napi_key: §\n", TOKEN),
        ("auth.json", '{"credential_pool": {"a": [{"agent_key": "§"}]}}', TOKEN),
        ("auth.json", '{"access_token": "§", "cut', TOKEN),
        ("mcp-tokens/notes.json", '{"refresh_token": "§"}', TOKEN),
        ("shared/nous_auth.json", '{"access_token": "§"}', TOKEN),
        ("cache/bws_cache.json", '{"secrets": {"ACME": "§"}}', TOKEN),
        ("home/.netrc", "machine example.org login ada password §", PASSWORD),
        ("home/.aws/credentials", "[default]\naws_secret_access_key = §", TOKEN),
        ("plugins/weather/.env", "WEATHER_KEY=§", PLAIN),
        ("plugins/weather/config.json", '{"apiKey": "§"}', TOKEN),
        ("skills/mail/post/scripts/.env", "SMTP_PASS=§", PLAIN),
        ("backups/config/config.yaml.good.20261121-094317", "api_key: §", TOKEN),
        ("state-snapshots/20261121-094317/.env", "API_KEY=§", TOKEN),
    ],
)
def test_a_secret_in_a_credential_file_is_masked_where_it_stands_bare(home, path, form, secret):
    masked = masker_for(home, path, form.replace("§", secret)).mask(f"try {secret} then")
    assert masked.startswith("try [masked:")
    assert masked.endswith("] then")


@pytest.mark.parametrize(
    ("path", "form", "value"),
    [
        (".env", "REGION=§", "eu"),
        (".env", "LLM_MODEL=§", "acme/large-4-20260101"),
        (".env", "FALLBACK=§", "anthropic/claude-sonnet-4.5"),
        (".env", "NOTES=§", "/srv/app/data"),
        (".env", "NAS=§", "192.168.1.20"),
        (".env", "ACME_BASE_URL=§", "https://api.example.org/v1"),
        (".env", "TELEGRAM_HOME_CHANNEL=§", "771234509"),
        (".env", "OPENAI_API_KEY=§", "ollama"),
        (".env", "DB_PASSWORD=§", "postgres"),
        (".env", "API_KEY=§", "your-key-here"),
        (".env.example", "API_KEY=§", PLAIN),
        ("config.yaml", "model:\n  default: §", "large-4-70b-2026"),
        ("config.yaml", "api_key: ${§}", "ACME_API_KEY"),
        ("config.yaml", "api_key: §", "ACME_API_KEY"),
        ("config.yaml", "max_tokens: §", "13107200"),
        ("config.yaml", "toolsets:\n- §", "image_gen2"),
        ("auth.json", '{"token_type": "§"}', "Bearer"),
        ("auth.json", '{"token_expires_at": "§"}', "2026-12-20T01:00:00"),
    ],
)
def test_an_ordinary_setting_does_not_spread(home, path, form, value):
    assert masker_for(home, path, form.replace("§", value)).mask(f"we chose {value} here") == f"we chose {value} here"


def test_the_credentials_and_chats_of_a_profile_that_is_not_shown_count_too(home):
    home.skills.add("nas", skill_text("nas", f"Use {PLAIN}, {PASSWORD} or {TOKEN}.\n"))
    research = home.profile("research")
    research.env(NAS_PASSWORD=PLAIN)
    research.session().user(f"SFTP_PASSWORD={PASSWORD}")
    research.memory.write(f"API_KEY={TOKEN}")
    shown = run("show", "nas", "--home", home.root, "--profile", "default").out
    assert "Use [masked:NAS_PASSWORD], [masked:SFTP_PASSWORD] or [masked:API_KEY]." in shown


def test_keys_only_uses_no_value(home):
    home.env(DB_PASSWORD=PLAIN)
    home.skills.add("nas", skill_text("nas", f"It is {PLAIN}.\nDB_PASSWORD=other\n"))
    assert f"It is {PLAIN}.\nDB_PASSWORD=[masked" in run("show", "nas", "--home", home.root, "--keys-only").out
    assert PLAIN not in run("show", "nas", "--home", home.root).out


def test_the_values_go_to_the_masker_and_nowhere_else(home, tmp_path):
    """With masking off, nothing could hide a value that had found its way into the model."""
    values = [noise(20, seed=number) for number in range(5)]
    home.skills.add("nas")
    home.plugin("weather")
    home.write(".env", f"NOTE={values[0]}\n{values[0]} stray\n")
    home.config(smtp={"password": values[1]}, model={"default": "large", "api_key": values[1]})
    home.write("auth.json", f'{{"access_token": "{values[2]}", broken')
    home.write("plugins/weather/.env", f"WEATHER_KEY={values[3]}")
    home.write("backups/config/config.yaml.good.20260101-000000", f"model:\n  api_key: {values[4]}\n")
    reading = ("--home", home.root, "--archive", tmp_path / "archive")
    printed = [*run("build", *reading, "-o", tmp_path / "out"), *Ticket(tmp_path, *reading, "--all").done]
    stored = [gzip.decompress(path.read_bytes()).decode() for path in (tmp_path / "archive").rglob("*.gz")]
    model = all_text(read_home(home.root, masks=False)[0])
    everything = "\n".join(
        [*map(str, printed), *stored, *model, *(all_text_in(tmp_path / f) for f in ("out", "ticket"))]
    )
    assert "NOTE" in everything
    assert [value for value in values if value in everything] == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.yaml", f"smtp:\n  password: {PLAIN}\n  region: europe\n"),
        ("list.yml", f"- {PLAIN}\n"),
        ("list.json", json.dumps({"smtp": {"password": PLAIN, "region": "europe"}})),
        ("list", json.dumps([PLAIN])),
    ],
)
def test_mask_from_reads_yaml_and_json(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    add_listed_values(masker := Masker(), tmp_path / name)
    assert masker.mask(f"{PLAIN} in europe") in ("[masked:password] in europe", "[masked:listed-value] in europe")


def test_a_list_that_does_not_parse_is_an_error_that_quotes_none_of_it(tmp_path):
    (tmp_path / "list.yaml").write_text(f"password: [{PLAIN}\n")
    with pytest.raises(CaduceusError, match=r"cannot read --mask-from .*YAML") as raised:
        add_listed_values(Masker(), tmp_path / "list.yaml")
    assert PLAIN not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_secret_is_found_among_bytes_that_are_not_text(encoding):
    masker = Masker()
    masker.add(PLAIN, "listed-value")
    assert masker.finds_secret_in(b"\x89\xff\0" + PLAIN.encode(encoding))
    assert not masker.finds_secret_in(b"\x89\xff\0" + "harbour".encode(encoding))


@pytest.mark.parametrize(("value", "is_secret"), [(noise(14), True), ("$DB_PASSWORD", False)])
def test_a_secret_that_a_binary_file_names_is_found(value, is_secret):
    assert Masker().finds_secret_in(b"\x89\xff\0DB_PASSWORD=" + value.encode() + b"\0\xfe") == is_secret


@pytest.mark.parametrize(("path", "form"), [(".env", "NAS_PASSWORD=§"), ("config.yaml", "smtp: {password: §}")])
def test_a_rotated_secret_that_only_an_old_commit_names_is_masked(home, path, form):
    home.write(path, form.replace("§", PLAIN))
    home.write("scripts/nas.sh", f"mount-nas {PLAIN}\n")
    commit(home)
    home.write(path, form.replace("§", TOKEN))
    home.write("scripts/nas.sh", "mount-nas\n")
    commit(home)
    assert "-mount-nas [masked:" in run("log", "scripts/nas.sh", "-p", "--home", home.root).out
