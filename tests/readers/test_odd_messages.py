"""What conversations in real homes have been seen to hold."""

import json

import pytest
from bs4 import BeautifulSoup

from tests.readers.homes import build, read
from tests.support.reports import files_of


def test_an_image_leaves_its_text_and_a_placeholder_with_its_size(home):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 1_700_000}}
    chat = home.session()
    chat.user([{"type": "text", "text": "What is this?"}, image])
    assert read(home).texts(chat) == ["What is this?\n\n[image/png, 1.7 MB, not kept]"]


def test_calls_that_were_encoded_twice_are_read(home):
    chat = home.session()
    chat.assistant("", tool_calls=json.dumps(json.dumps([{"id": "1", "function": {"name": "ls", "arguments": "{}"}}])))
    assert [call.name for call in read(home).calls(chat)] == ["ls"]


def test_calls_that_are_not_json_are_shown_as_stored(home):
    chat = home.session()
    chat.assistant("", tool_calls='[{"id": "1", "func')
    seen = read(home)
    assert [call.arguments for call in seen.calls(chat)] == ['[{"id": "1", "func']
    assert "tool_calls cannot be read" in seen.problems[0]


PATCH = json.dumps({"action": "patch", "name": "deploy", "old_string": "30s", "new_string": "ninety seconds"})


@pytest.mark.parametrize("arguments", [PATCH + PATCH, PATCH[:-9] + "...[truncated]"], ids=["doubled", "cut"])
def test_broken_arguments_are_shown_raw_and_make_no_revision(home, arguments):
    home.skills.ship("deploy", "Wait 30s.\n")
    chat = home.session()
    chat.assistant("", tool_calls=[{"id": "1", "function": {"name": "skill_manage", "arguments": arguments}}])
    chat.message("tool", '{"success": true}', tool_call_id="1")
    assert [revision.text for revision in read(home).profile.skills[0].files[0].revisions] == ["Wait 30s.\n"]
    assert build(home).shows(arguments)


def test_an_unknown_cost_is_shown_as_unknown(home):
    with home.session() as chat:
        chat.user("Hello.")
        chat.spend(1000, 100, cost=None)
    report = build(home)
    assert report.shows("unknown", f"sessions/{chat.id}.html")
    assert not report.shows("$0.00")


def test_a_session_of_four_days_and_two_models_is_split_by_model(home):
    chat = home.session()
    chat.user("Begin.")
    chat.spend(1000, 100)
    home.wait(days=3)
    home.state.update("sessions", chat.id, model="example-small")
    chat.user("Go on.")
    chat.spend(400, 40)
    usage = read(home).sessions[chat.id].usage
    assert [(part.model, part.tokens.total) for part in usage] == [("example-large", 1100), ("example-small", 440)]
    assert build(home).shows("on the day", "index.html")


def test_markup_is_shown_as_text_and_the_rest_of_the_page_is_intact(home):
    tool = "<img src=x onerror=alert(1)>"
    chat = home.session("</title></script><b>")
    chat.user("An unclosed <style> and a </script> too.")
    chat.call(tool, {"a": "</pre><style>"}, "<!--")
    chat.assistant("The last word.")
    report = build(home)
    pages = [BeautifulSoup(html, "html.parser") for html in report.pages.values()]
    assert not any(page.select("[onerror], body style") for page in pages)
    texts = (tool, "An unclosed <style> and a </script> too.", "The last word.")
    assert any(all(text in page.get_text() for text in texts) for page in pages)


def test_a_bot_token_is_in_no_output_file(home, tmp_path):
    secret = "AAH" + "k3Vq9xT2mWp7Lr5Zc8Nb4Yd6Fg1Js0Qe"
    token = f"7012345678:{secret}"
    chat = home.session(f"Set up {token}")
    chat.call("fetch", {"url": f"https://bots.example/bot{token}/getMe"}, "ok", reasoning=f"Use {token} here.")
    assert build(home).shows("Set up")
    assert [path for path, data in files_of(tmp_path / "out").items() if secret.encode() in data] == []
