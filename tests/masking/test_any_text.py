import subprocess
import sys

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from caduceus_report.masking import Anonymiser, Masker
from tests.masking.invented import PASSWORD, key_block, masked, noise

PIECES = [
    *'= : " \' ` \\ \\\\ \\n \\" , ; & ? | > < [ ] { } ( ) $ # @ / - _ ** ... :// é 密码 ： 😀'.split(),
    *["\n", "\r\n", "\0", " ", "  ", "\t", " is ", " -p", " -u ", "12|", "[masked:", "[masked:token]"],
    *"password DB_PASSWORD token API_KEY REGION Authorization Cookie Bearer curl mysql value word 1234".split(),
    *["/home/", "C:\\Users\\", "ada", "@example.org", "chat_id", "123456789"],
    *[PASSWORD, noise(24), "ghp" + "_" + noise(36), *key_block().split("\n")],
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
thorough = settings(max_examples=400)


def anonymised(text):
    return Anonymiser(["/srv/hermes"], ["Ada Quill"], []).mask(text)


@thorough
@given(texts)
def test_masking_keeps_the_lines_of_any_text(text):
    assert masked(text, env_keys=["REGION"]).count("\n") == text.count("\n")


@thorough
@given(texts)
def test_masking_twice_is_masking_once(text):
    once = masked(text, env_keys=["REGION"])
    assert masked(once, env_keys=["REGION"]) == once


@thorough
@given(texts)
def test_anonymising_twice_is_anonymising_once(text):
    assert anonymised(anonymised(text)) == anonymised(text)


@given(st.lists(texts, max_size=5))
def test_a_text_is_masked_alike_whatever_its_neighbours(batch):
    masker = Masker(["REGION"])
    masker.learn(batch)
    together = masker.mask_all(batch, were_learnt=True)
    assert [together[text].text if text in together else text for text in batch] == list(map(masker.mask, batch))


@thorough
@given(texts, texts)
def test_a_known_secret_is_masked_in_any_surroundings(before, after):
    assert PASSWORD not in masked(before + PASSWORD + after, after=[f"DB_PASS={PASSWORD}"])


@given(texts)
def test_the_quick_test_on_json_misses_no_known_value(text):
    masker = Masker()
    masker.add(value := f"7{text}7", "listed-value")
    assert masker.knows_value_in(msgspec.json.encode([f"a {value} b"]))


AWKWARD = [
    *["a", "A_", " ", "\\", '"', "=", "-", "a@", "a.", "://", "://a:", "/home", "-eyJ", "sk-", "0", "[", "[masked:"],
    *[
        "password",
        "password=",
        'password="',
        'PASSWORD="\\"',
        "password=$",
        "token: |\n ",
        "pass is ",
        "cookie:",
        "cookie:a;",
        "?key=",
    ],
    *["password=<a ", "password='\\", "authorization: basic ", " -p", "curl -u ", "chat_id ", "key value", "bearer "],
    *["1 ", "1-", "12.", "2001:", "(1", "api(", "ssh ", "密码", "a:b@c:80 ", "phone ", "abc "],
    *[line + "\n" for line in key_block().split("\n")[::5]],
]
MASK_STANDARD_INPUT = """
import sys
from caduceus_report.masking import Anonymiser, Masker
texts = sys.stdin.read().split("\\1")
masker = Masker(["A_B"])
masker.learn(texts)
masker.mask_all(texts)
print(len(list(map(Anonymiser(["/srv/hermes"], ["Ada"], []).mask, texts))))
"""


def test_megabytes_of_awkward_text_do_not_hang():
    """A pattern that backtracks cannot be interrupted, so it gets a process of its own."""
    awkward = [f"password={unit * (60_000 // len(unit))}" for unit in AWKWARD]
    done = subprocess.run(
        [sys.executable, "-c", MASK_STANDARD_INPUT],
        input="\1".join(awkward),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.stdout.strip() == str(len(AWKWARD)), done.stderr
