"""Secrets that a command printed, or that were typed into a page."""

import json

import pytest

from caduceus_report.masking import Masker
from tests.masking.test_forms import PASS, UUID
from tests.support.running import read_home


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("echo $ACME_TOKEN", "§\n"),
        ('source .env && echo "key: ${ACME_API_KEY}"', "key: §"),
        ("printenv DB_PASSWORD", "§"),
        ("echo $DB_PASSWORD; ls", "§\nREADME.md\nsetup2.py"),
        ("python -c 'import os; print(os.environ[\"ACME_TOKEN\"])'", "§"),
        ("grep ACME_TOKEN .env | cut -d= -f2", "§"),
        ("cat /run/secrets/db_password", "§"),
        ("jq -r .access_token auth.json", "§"),
        ("gh auth token", "§"),
        ("kubectl get secret db -o jsonpath='{.data.url}' | base64 -d", "§"),
    ],
)
@pytest.mark.parametrize("secret", [PASS, UUID], ids=["password", "token"])
def test_what_a_command_printed_of_a_secret_is_masked_everywhere(home, command, output, secret):
    with home.session() as chat:
        chat.terminal(command, output.replace("§", secret))
        chat.assistant(f"It printed {secret}.")
    [[ran, said]] = (transcript.messages[-2:] for transcript in read_home(home.root)[1].values())
    assert said.text.startswith("It printed [masked:")
    assert json.loads(ran.calls[0].result)["output"].endswith("]" + output.partition("§")[2])


@pytest.mark.parametrize(
    ("name", "word", "is_secret"),
    [("DB_PASSWORD", "swordfish", True), ("DB_PASSWORD", "missing", False), ("API_KEY", "absent", False)],
)
def test_a_plain_word_that_was_printed_can_be_a_password_but_no_key(name, word, is_secret):
    masker = Masker()
    masker.learn_printed(f"echo ${name}", word)
    assert (masker.mask(word) != word) == is_secret


@pytest.mark.parametrize(
    "command",
    [
        "echo $BUILD_ID",
        "echo ${ACME_TOKEN:+set}",
        "echo $ACME_TOKEN | sha256sum",
        "echo $ACME_TOKEN > saved; git rev-parse HEAD",
        'curl -H "Authorization: Bearer $ACME_TOKEN" example.org/id',
        "curl -u me:$(gh auth token) example.org/id",
    ],
)
def test_the_output_of_a_command_that_only_uses_a_secret_is_none(command):
    masker = Masker()
    masker.learn_printed(command, UUID)
    assert masker.mask(UUID) == UUID


@pytest.mark.parametrize(("label", "is_secret"), [("Your password", True), ("登录密码", True), ("Search", False)])
def test_what_was_typed_into_a_password_field_is_masked_everywhere(home, label, is_secret):
    with home.session() as chat:
        chat.call("browser_navigate", {"url": "https://example.org"}, {"snapshot": f'- textbox "{label}" [ref=e7]'})
        chat.call("browser_type", {"ref": "@e7", "text": PASS}, {"typed": PASS})
        chat.assistant(f"I entered {PASS}.")
    assert (PASS not in repr(read_home(home.root)[1])) == is_secret
