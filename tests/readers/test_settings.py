"""`config.yaml` and `.env`."""

import pytest

from tests.readers.homes import read


def test_only_named_settings_are_taken_from_the_config(home):
    home.write(
        "config.yaml",
        "_config_version: 37\nmodel: {default: example-large, api_key: hidden}\napprovals: {mode: off}\n"
        "skills: {write_approval: yes, disabled: [a, b]}\nsomething_new: hidden\n",
    )
    profile = read(home).profile
    assert profile.settings == {
        "model.default": "example-large",
        "approvals.mode": "off",
        "skills.write_approval": "true",
        "skills.disabled": "a, b",
    }
    assert profile.versions == {"config": "37"}


def test_a_mistake_in_the_config_is_placed_but_not_quoted(home):
    home.write("config.yaml", "model: fine\napi_key: hidden: hidden\n")
    assert read(home).problems == ["config.yaml: it is not valid YAML at line 2"]


@pytest.mark.parametrize(
    ("source", "version"), [('__version__ = "0.20.3"\nraise SystemExit\n', "0.20.3"), ("__version__: str\n", "0.22.2")]
)
def test_the_version_of_hermes_comes_from_its_checkout(home, source, version):
    home.write("hermes-agent/hermes_cli/__init__.py", source)
    home.write_json("hermes-agent/install-stamp.json", {"schemaVersion": 2, "baseVersion": "0.22.2"})
    assert read(home).profile.versions == {"hermes": version}


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("A=1\nexport B=1\nC = '1'", {"A": True, "B": True, "C": True}),
        ('A=\nB=""\nC\n# D=1', {"A": False, "B": False, "C": False}),
        ("A=1\nA=", {"A": False}),
        ('A="first\ninner_line=\nlast"', {"A": True}),
        ("A=first\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nq83hTz0Yk1==", {"A": True}),
        ("A=1\0\nB='never closed\nC=1", {"A": True, "C": True}),
    ],
)
def test_env_gives_its_key_names_and_no_part_of_a_value(home, text, keys):
    home.write(".env", text)
    assert read(home).profile.env_keys == keys


def test_a_line_of_env_that_assigns_nothing_is_placed_but_not_quoted(home):
    home.write(".env", "A=1\n\nhidden words here\n")
    assert read(home).warnings == [".env: line 3: is not an assignment, and is ignored"]
