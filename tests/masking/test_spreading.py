import json
from urllib.parse import quote

import pytest

from caduceus_report.errors import CaduceusError
from caduceus_report.masking import Masker
from caduceus_report.snapshot.mask import add_listed_values
from tests.masking.invented import PASSWORD, masked, noise


def test_a_secret_found_once_is_masked_where_it_stands_bare_even_earlier():
    assert masked(f"try {PASSWORD}, then stop", after=[f"DB_PASS={PASSWORD}"]) == "try [masked:DB_PASS], then stop"


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda value: json.dumps(value)[1:-1],
        lambda value: json.dumps(value, ensure_ascii=False)[1:-1],
        lambda value: json.dumps(json.dumps(value)[1:-1])[1:-1],
        lambda value: quote(value, safe=""),
    ],
    ids=["plain", "ASCII JSON", "JSON", "JSON twice", "in a URL"],
)
@pytest.mark.parametrize("found_in", [str, json.dumps], ids=["found plain", "found in JSON"])
def test_a_secret_spreads_to_every_spelling(spell, found_in):
    secret = 'crème"brûlée/9'
    assert masked(f"<{spell(secret)}>", after=[found_in(f"DB_PASS='{secret}'")]) == "<[masked:DB_PASS]>"


def test_each_line_of_a_long_value_spreads():
    first, second = noise(40, seed=1), noise(40, seed=2)
    assert masked(second, after=[f'SIGNING="{first}\n{second}"'], env_keys=["SIGNING"]) == "[masked:SIGNING]"


@pytest.mark.parametrize("ending", ["...", "…", ""])
def test_a_secret_that_hermes_cut_short_is_masked(ending):
    token = noise(40)
    assert masked(f"Use {token[:20]}{ending}", after=[f"API_KEY={token}"]) == f"Use [masked:API_KEY]{ending}"


@pytest.mark.parametrize(
    "line",
    [
        "REGION=eu",
        "REGION=true",
        "REGION=8080",
        "REGION=production",
        "REGION=/srv/app/data",
        "REGION=/Users/ada/My Notes/2026",
        "TZ=America/Los_Angeles",
        "REGION=https://example.org/v1",
        "DB_PASSWORD=changeme",
        "DB_PASSWORD=postgres",
        "DB_PASSWORD=12345678",
        "LLM_MODEL=acme/large-4-20260101",
        "SESSION_KEY=20261220_073007_a1b2c3",
    ],
)
def test_short_and_ordinary_values_do_not_spread(line):
    text = f"we chose {line.partition('=')[2]} here"
    assert masked(text, after=[line], env_keys=["REGION", "TZ", "LLM_MODEL", "DB_PASSWORD"]) == text


def test_a_password_of_digits_is_not_masked_inside_other_numbers():
    text = "20261220 is not 20261220_073007_a1b2c3 or 120261220"
    assert masked(text, after=["DB_PASSWORD=20261220"]) == "[masked:DB_PASSWORD]" + text[8:]


def test_hundreds_of_secrets_spread_like_one():
    secrets = [noise(10 + number % 9, seed=number) + "7" for number in range(300)]
    masker = Masker()
    masker.learn(f"API_KEY={secret}" for secret in secrets)
    for number, secret in enumerate(secrets):
        assert masker.mask(" " * (number % 8) + secret).strip() == "[masked:API_KEY]"


def test_a_mask_does_not_depend_on_the_order_of_reading():
    lines = [f"B_PASSWORD={PASSWORD}", f"A_PASSWORD={PASSWORD}"]
    assert masked(PASSWORD, after=lines) == masked(PASSWORD, after=lines[::-1]) == "[masked:A_PASSWORD]"


def test_a_mask_says_nothing_of_the_value():
    assert masked(f"API_KEY={noise(20)}") == masked(f"API_KEY={noise(90)}") == "API_KEY=[masked:API_KEY]"


def test_a_name_that_may_be_a_secret_stays_out_of_the_mask():
    assert masked(PASSWORD, after=[f"{noise(24)}_password={PASSWORD}"]) == "[masked:secret]"


def listing(tmp_path, content):
    (tmp_path / "list").write_bytes(content if isinstance(content, bytes) else content.encode())
    masker = Masker()
    add_listed_values(masker, tmp_path / "list")
    return masker


@pytest.mark.parametrize(
    "value", [PASSWORD, "plum", "two plain words", "#hash9tag", "c2VjcmV0dmFsdWU=", "QUJDREVGRw==", "口令很长"]
)
def test_a_listed_value_is_masked_however_ordinary(tmp_path, value):
    assert listing(tmp_path, f"# mine\n\n{value}\n").mask(f"mine: {value}.") == "mine: [masked:listed-value]."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_in_env_form_gives_its_secrets_and_not_its_settings(tmp_path, encoding):
    lines = [f"export DB_PASS='{PASSWORD}'", "REGION=eu", "DEBUG=true", "API_KEY=", 'BLOCK="first7line\r\nsecond8line"']
    masker = listing(tmp_path, "\r\n".join(lines).encode(encoding))
    assert masker.mask(f"{PASSWORD} eu true second8line") == "[masked:DB_PASS] eu true [masked:BLOCK]"


def test_a_list_that_cannot_be_read_is_an_error(tmp_path):
    with pytest.raises(CaduceusError, match="cannot read --mask-from"):
        add_listed_values(Masker(), tmp_path / "missing")
