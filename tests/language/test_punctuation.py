"""Chinese has its own punctuation and spaces, also where code puts the parts of a line together."""

import re

import pytest

from caduceus_report.wording.language import speaking
from caduceus_report.wording.spacing import spaced
from caduceus_report.wording.words import listed
from tests.support.running import run

HAN = "[\u4e00-\u9fff]"
BADLY_SET = re.compile(f"{HAN}[:,;)]|[(:,;] ?{HAN}|{HAN}[A-Za-z$#]|[A-Za-z]{HAN}|[”）] {HAN}")


@pytest.mark.parametrize(
    ("names", "said"),
    [(["pdf", "csv"], "pdf 和 csv"), (["周报", "翻译"], "周报和翻译"), (["a", "周报", "b"], "a、周报和 b")],
)
def test_han_and_western_characters_stand_a_space_apart(names, said):
    with speaking("zh"):
        assert listed(names) == said


def test_full_width_punctuation_brings_its_own_space():
    assert spaced(" 失败了", "任务“备份”", "") == "失败了"
    assert spaced("记住了 ", "", "“备份”") == "记住了"
    assert spaced(" 失败了", "备份", "") == " 失败了"


@pytest.mark.parametrize("command", ["review", "log", "log price-watch", "actions --flagged", "usage --by job"])
def test_no_line_of_the_terminal_mixes_the_two(command):
    said = run(*command.split(), "--demo", "--lang", "zh", SOURCE_DATE_EPOCH=1_790_000_000).out
    assert [line for line in said.splitlines() if BADLY_SET.search(line)] == []


def test_a_diff_tells_the_setup_in_chinese_and_its_json_does_not(home, tmp_path):
    old, new = tmp_path / "old.json", tmp_path / "new.json"
    for file, key, is_on in ((old, "", True), (new, "MAPS_KEY=\n", False)):
        home.config(mcp_servers={"maps": {"command": "serve-maps", "enabled": is_on}})
        (home.root / ".env").write_text(key)
        run("snapshot", "--home", home.root, "-o", file, SOURCE_DATE_EPOCH=int(home.wait(days=1)))
    said = run("diff", old, new, "--lang", "zh").out
    assert "新增环境变量 MAPS_KEY：为空" in said
    assert "已启用，serve-maps -> 未启用，serve-maps" in said
    assert [line for line in said.splitlines() if BADLY_SET.search(line)] == []
    assert '"off, serve-maps"' in run("diff", old, new, "--json", "--lang", "zh").out
