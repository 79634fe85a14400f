"""The Chinese catalogue has every sentence that the product says, and no other."""

import re

import pytest

from tests.language.messages import in_catalogue, in_sources

SLOTS = re.compile(r"\{[\w:,]+\}|%\(\w+\)[sd]|</?\w+[^>]*>|(?<![\w-])--[a-z][a-z-]+")


@pytest.fixture(scope="module")
def said():
    return {message.id for message in in_sources() if message.id}


@pytest.fixture(scope="module")
def translations():
    messages = (message for message in in_catalogue() if message.id and not message.fuzzy)
    return {message.id: message.string[0] if message.pluralizable else message.string for message in messages}


def test_no_sentence_is_missing(said, translations):
    assert {text for text in said if not translations.get(text)} == set(), "run `make messages`, and translate them"


def test_no_sentence_is_stale(said, translations):
    assert translations.keys() - said == set(), "run `make messages`"


def test_a_translation_has_the_values_tags_and_options_of_its_sentence(translations):
    english = {text: text[-1] if isinstance(text, tuple) else text for text in translations}
    slots = {text: (set(SLOTS.findall(english[text])), set(SLOTS.findall(ours))) for text, ours in translations.items()}
    assert {text: pair for text, pair in slots.items() if translations[text] and pair[0] != pair[1]} == {}
