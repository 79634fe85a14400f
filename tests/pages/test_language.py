import json
import re

from caduceus_report import build_report
from caduceus_report.pipeline.homes import Home
from caduceus_report.render.theme import BUILT_IN
from tests.support.reports import page_of

SAID = re.compile(r'\b(?:_|ngettext)\(\s*"([^"]+)"')


def test_a_chinese_report_names_its_language_and_brings_every_sentence_of_the_scripts(home, tmp_path):
    build_report(tmp_path / "out", Home(path=home.root), lang="zh")
    assert page_of(tmp_path / "out", "skills.html").html["lang"] == "zh-CN"
    catalogue = json.loads((tmp_path / "out/static/words.js").read_text("utf-8").partition("=")[2].rstrip(";\n"))
    said = {text for script in BUILT_IN.glob("static/*.js") for text in SAID.findall(script.read_text("utf-8"))}
    assert "Show more" in said
    assert set(catalogue) == said
