"""Files as people and their editors save them give the clean file's result, or a message that names the cause."""

import pytest

from caduceus_report.model import split_entries
from tests.readers.homes import read

FILES = (
    "skills/devops/deploy/SKILL.md",
    "skills/.usage.json",
    "skills/.curator_ledger.jsonl",
    "plugins/desk/plugin.yaml",
    "cron/jobs.json",
    "memories/MEMORY.md",
    "memories/USER.md",
    "config.yaml",
    ".env",
)
WAYS_OF_SAVING = {
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "Windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "old Mac line ends": lambda text: text.replace("\n", "\r").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 1).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "blank lines at the end": lambda text: f"{text}\n  \n\n".encode(),
    "cp1252": lambda text: text.encode("cp1252"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
}


def meaning(seen):
    profile = seen.profile
    return (
        [(skill.name, skill.description, skill.counters) for skill in profile.skills],
        [split_entries(memory.file.last_text) for memory in profile.memories],
        seen.source("skills/.curator_ledger.jsonl").count,
        [(plugin.name, plugin.enabled, plugin.env) for plugin in profile.plugins],
        (profile.settings, profile.env_keys, profile.jobs, profile.hooks, profile.mcp_servers, seen.problems),
    )


@pytest.mark.parametrize("way", WAYS_OF_SAVING)
def test_another_way_of_saving_gives_the_same_result(furnished, way):
    clean = meaning(read(furnished))
    for path in FILES:
        furnished.write(path, WAYS_OF_SAVING[way](furnished.read(path)))
    assert meaning(read(furnished)) == clean


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Likes crème brûlée.\n§\nLives in Besançon.", "latin-1"),
        ("用户喜欢简短的回答，每周五部署服务。", "gbk"),
        ("ユーザーは短い回答を好みます。金曜日にデプロイします。", "cp932"),
        ("사용자는 짧은 답변을 좋아합니다. 금요일에 배포합니다.", "cp949"),
        ("Отвечай кратко и по делу, не задавай лишних вопросов.", "cp1251"),
        ("Ο χρήστης προτιμά σύντομες απαντήσεις και μετρικές μονάδες.", "cp1253"),
        ("Użytkownik woli krótkie odpowiedzi i wdraża usługi w piątki.", "cp1250"),
        ("Deploys on Fridays.\n§\nUses Debian on the file server.", "cp1252"),
    ],
)
def test_memory_in_a_local_encoding_gives_its_text_and_a_warning(home, text, encoding):
    home.write("memories/MEMORY.md", text.encode(encoding))
    seen = read(home)
    assert seen.profile.memories[0].file.last_text == text
    assert "MEMORY.md: is not UTF-8" in seen.warnings[0]


@pytest.mark.parametrize("text", ["a +AGE- b 1+AOk-", "\x1b$B0!\x1b(B", "GIF89a is a format", "# coding: gbk\né"])
def test_utf_8_that_looks_like_something_else_is_read_as_hermes_reads_it(home, text):
    home.write("SOUL.md", text)
    assert read(home).profile.soul.file.last_text == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "utf-8"])
def test_a_marked_file_gives_its_own_bytes_back(home, encoding):
    home.write("SOUL.md", data := "\ufeffBe brief.\n".encode(encoding))
    assert read(home).profile.soul.file.revisions[-1].content == data


def test_env_in_utf_16_gives_its_key_names_and_a_warning(home):
    home.write(".env", "DESK_TOKEN=invented\r\n".encode("utf-16"))
    seen = read(home)
    assert seen.profile.env_keys == {"DESK_TOKEN": True}
    assert seen.warnings[0].startswith(".env: is not UTF-8; read as utf-16")


def test_a_stray_nul_does_not_cost_the_memory(home):
    home.memory.write("Deploys on Fridays.\0", "Uses Debian.")
    assert split_entries(read(home).profile.memories[0].file.last_text)[1] == "Uses Debian."


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("cron/jobs.json", '[\n{"id": "a"},\n]', "not valid JSON"),
        ("cron/jobs.json", "// mine\n[]", "line 1"),
        ("cron/jobs.json", "```json\n[]\n```", "line 1"),
        ("cron/jobs.json", "", "is empty"),
        ("config.yaml", "model:\n\tdefault: a", "line 2"),
        ("config.yaml", "model:\n  default:\xa0a", "a no-break space after a colon in line 2"),
        ("config.yaml", "model: \x1b[32ma", "not valid YAML"),
        ("config.yaml", "timezone: Berlin time", "timezone is not the name of a time zone"),
        ("plugins/desk/plugin.yaml", "```yaml\nname: desk\n```", "line 1"),
    ],
)
def test_a_slip_in_editing_is_named(home, path, text, cause):
    home.write(path, text)
    seen = read(home)
    [message] = seen.problems + seen.warnings
    assert path.rpartition("/")[2] in message
    assert cause in message


@pytest.mark.parametrize(
    ("lines", "description"),
    [("description: Recall: fast tiers first", "Recall: fast tiers first"), ("description: 2026-03-05", "2026-03-05")],
)
def test_frontmatter_is_read_as_hermes_reads_it_and_a_date_stays_text(home, lines, description):
    home.skills.add("recall", f"---\nname: recall\n{lines}\nupdated: 2026-03-05\n---\nBody.\n")
    seen = read(home)
    assert (seen.profile.skills[0].description, seen.problems) == (description, [])
