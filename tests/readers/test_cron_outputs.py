import pytest

from caduceus_report.hermes.cron.outputs import parse_output

HEADER = "# Cron Job: Digest\n\n**Job ID:** a1\n**Schedule:** 0 7 * * *\n\n"
TRICKY = "Summary.\n\n## Error\n\nNone today.\n\n**Response Characters:** 5\n## Response\n\nA quoted one, at length."


def counted(prompt, response):
    return (
        f"{HEADER}**Prompt Characters:** {len(prompt)}\n## Prompt\n\n{prompt}\n\n"
        f"**Response Characters:** {len(response)}\n## Response\n\n{response}\n"
    )


def uncounted(prompt, response):
    return f"{HEADER}## Prompt\n\n{prompt}\n\n## Response\n\n{response}\n"


def ending(text, prompt="Sum up."):
    run = parse_output(text, prompt).run
    return run.outcome, run.output or run.error


@pytest.mark.parametrize("write", [counted, uncounted])
def test_headings_in_the_prompt_or_the_response_lose_no_text(write):
    assert ending(write(f"{TRICKY}\n\nSum up.", TRICKY)) == ("ok", TRICKY)


def test_a_response_with_an_error_heading_is_whole_after_the_prompt_was_edited():
    assert ending(uncounted("An older prompt.", "Fine.\n\n## Error\n\nNone.")) == ("ok", "Fine.\n\n## Error\n\nNone.")


def test_a_prompt_that_an_export_redacted_does_not_cut_the_response():
    assert ending(counted("Use the key 0123456789.", TRICKY).replace("0123456789", "***")) == ("ok", TRICKY)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (counted("Go.", "[CRON_FAILURE]\nThe feed is down."), ("failed", "The feed is down.")),
        (counted("Go.", "It did not say [CRON_FAILURE]."), ("ok", "It did not say [CRON_FAILURE].")),
        (counted("Go.", "(No response generated)"), ("no-answer", "")),
        (f"{HEADER}**Status:** blocked (unrunnable job)\n\nIt has no prompt.\n", ("failed", "It has no prompt.")),
        ("# Cron Job: Digest\n\nError: bad config\n", ("failed", "Error: bad config")),
        (f"{HEADER}Error: 0, warnings: 0\n", ("ok", "Error: 0, warnings: 0")),
        (f"{HEADER}**Status:** no_change (the agent did not run)\n", ("silent", "")),
        (f"{HEADER}Script gate returned no.\n", ("silent", "Script gate returned no.")),
    ],
)
def test_an_outcome_that_the_title_does_not_give(text, expected):
    assert ending(text) == expected


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        *(
            (text, "silent")
            for text in ("[silent] nothing new", "Checked.\nNO_REPLY", "No reply.\nChecked.", "【静默】")
        ),
        *((text, "ok") for text in ("Silent retry succeeded.", "One\n[SILENT]\nthree")),
    ],
)
def test_silence_is_a_mark_at_either_end_of_the_response(response, outcome):
    assert ending(counted("Go.", response)) == (outcome, response)
