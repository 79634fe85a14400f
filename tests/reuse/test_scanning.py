"""The masking rules read only what the archive does not show to be clean."""

from unittest import mock

import pytest

from caduceus_report.masking import Masker
from caduceus_report.snapshot import second_core, secret_scan
from tests.share.tickets import all_text_in
from tests.support.reports import files_of, report_of
from tests.support.running import run

VALUE = "Vq7c1d" + "09e4b2Zt"


@pytest.fixture
def day(home, tmp_path, monkeypatch):
    """Run a command with the archive, and give all the text that the rules were asked to learn from."""
    seen, learn = [], Masker.learn

    def learn_and_note(masker, texts):
        seen.extend(texts := list(texts))
        return learn(masker, texts)

    def run_a_day(*command):
        seen.clear()
        home.wait(days=1)
        command = command or ("build", "-o", tmp_path / "out", "--workers", 1)
        run(*command, "--home", home.root, "--archive", tmp_path / "archive", SOURCE_DATE_EPOCH=int(home.now))
        return "\n".join(seen)

    monkeypatch.setattr(Masker, "learn", learn_and_note)
    return run_a_day


@pytest.mark.parametrize("command", [(), ("actions",)])
def test_only_new_and_masked_text_is_scanned_again(home, day, command):
    home.soul("Be brief.")
    home.session().user("An untouched session")
    continued = home.session()
    continued.user("Its beginning")
    continued.user(f"DB_PASSWORD={VALUE}")
    assert "An untouched session" in day()
    continued.user("Its end")
    scanned = day(*command)
    assert "Its end" in scanned and VALUE in scanned
    assert not any(text in scanned for text in ("An untouched session", "Its beginning", "Be brief."))


def test_a_new_name_in_env_is_looked_for_in_old_sessions(home, day, tmp_path):
    home.session().user(f"GATE_CODE={VALUE}")
    day("build", "-o", tmp_path / "out", "--keys-only")
    assert VALUE in all_text_in(tmp_path / "out")
    home.env(GATE_CODE="")
    day("build", "-o", tmp_path / "out", "--keys-only")
    assert VALUE not in all_text_in(tmp_path / "out")


def test_better_rules_reach_a_session_that_only_the_archive_has(home, day, tmp_path):
    pruned = home.session()
    pruned.user(f"DB_PASSWORD={VALUE}")
    home.session().user(f"Try {VALUE} again")
    with (
        mock.patch.object(Masker, "_by_rule", lambda *_: ()),
        mock.patch.object(secret_scan, "_digest_of_rules", lambda: "an earlier release"),
    ):
        day()
    assert VALUE in all_text_in(tmp_path / "out")
    pruned.prune()
    day()
    assert VALUE not in all_text_in(tmp_path / "out")


def test_a_helper_process_finds_what_this_one_would(home, tmp_path, monkeypatch):
    monkeypatch.setattr(second_core, "BATCH_BYTES", 300)
    for number in range(12):
        home.session().user(f"Try {VALUE}{number % 3} again")
        home.session().user(f"DB_PASSWORD={VALUE}{number % 3}")
    alone = files_of(report_of(home))
    assert files_of(report_of(home, "--workers", 2)) == alone
    assert VALUE not in all_text_in(tmp_path / "out")
