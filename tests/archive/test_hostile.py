"""A snapshot from a stranger: valid by the schema, with every field of the model set to something nasty."""

import itertools
import json
import random
import re
import shutil
from collections import Counter
from html.parser import HTMLParser

import pytest
from msgspec import inspect

from caduceus_report.store.archive import Archive
from caduceus_report.store.file import SnapshotFile, read_file
from caduceus_report.store.spool import open_spool
from tests.support.running import run

MARKUP = "\"'></script></style></title></textarea>--><evil onevil=1 x=\" onevil=1 y=' onevil=1 ><script>evil()</script>"
TEXTS = {
    "markup": MARKUP,
    "markdown": '[a](javascript:evil()) ![b](//evil.invalid/c.png) <evil>\n\n```"><evil>\nx\n```\n<javascript:evil()>',
    "json": json.dumps(dict.fromkeys(("name", "action", "command", "path", "content", "error", MARKUP), MARKUP)),
    "link": "javascript:evil()",
    "parent": "../../escaped",
    "backslashes": "..\\..\\escaped",
    "absolute": "{folder}/escaped",
    "dots": "..",
    "device": "CON",
    "a page's name": "index.html",
    "control": "\0\x1b[2J\r\n\u202e\u2028",
    "long": "長" * 400,
    "template": "{{ 6 * 7 }}{0.__class__}%s%(x)s\\1\\g<9>",
    "empty": "",
}
# Lists of these get several items, so that relations between them are tried.
SEVERAL = {"revisions": 4, "sessions": 3, "skills": 3, "messages": 3, "runs": 2, "tasks": 2}
PAGE_NAMES = {"Skill": "path", "FileHistory": "path", "Session": "id", "Job": "id", "Task": "id"}
# Words that the code acts on.
WORDS = {
    "encoding": ["utf-16", "ascii", "hex", "idna"],
    "name": ["skill_manage", "memory", "terminal"],
    "subsystem": ["skills", "memory"],
    "target": ["memory", "user"],
}


class Forger:
    """Walks the model's types, so that a new field is tried as soon as it exists."""

    def __init__(self, texts, seed, omits):
        self.texts, self.dice, self.omits = texts, random.Random(seed), omits
        self.uses = Counter()

    def value(self, kind, name=""):
        match kind:
            case inspect.StructType():
                fields = (f for f in kind.fields if f.required or self.dice.random() >= self.omits)
                return self.named_once(kind, {field.name: self.value(field.type, field.name) for field in fields})
            case inspect.ListType():
                return [self.value(kind.item_type) for _ in range(SEVERAL.get(name, 1))]
            case inspect.DictType():
                return {self.dice.choice(self.texts): self.value(kind.value_type)}
            case inspect.UnionType() if name == "cause" and self.dice.random() < 0.5:  # which may hold another
                return None
            case inspect.UnionType() | inspect.Metadata():
                return self.value(kind.types[0] if isinstance(kind, inspect.UnionType) else kind.type, name)
            case inspect.EnumType():
                return self.dice.choice([*kind.cls, self.texts[0]])  # a word of a later release may be anything
            case inspect.IntType() | inspect.FloatType():
                return self.dice.choice([0, 1, 1_790_000_000, int(kind.le)])
            case inspect.BoolType():
                return self.dice.random() < 0.5
        return self.dice.choice(self.texts + WORDS.get(name, []))

    def named_once(self, kind, record):
        """A snapshot that uses the name of a page twice is refused, which would leave the pages untried."""
        if field := PAGE_NAMES.get(kind.cls.__name__):
            name = ("path" if field == "path" else kind.cls), record[field]
            record[field] += str(self.uses[name] or "")
            self.uses[name] += 1
        return record

    def write(self, path, is_second=False):
        """Only the name of a profile that is not the first becomes part of a path."""
        kind = inspect.type_info(SnapshotFile)
        [listing] = (field.type for field in kind.fields if field.name == "profiles")
        [profile], forged = self.value(listing), self.value(kind)
        profile["name"] = self.texts[0]
        for body in (*forged.get("transcripts", []), *forged.get("prompts", [])):
            body["profile"] = profile["name"]
        profiles = [{"name": "first", "path": "", "read_at": 0}] * is_second + [profile]
        path.write_text(json.dumps(forged | {"format": 2, "timezone": "UTC", "profiles": profiles}))
        return path


def archive_of(folder, *files):
    """Store the files as the snapshots of an archive."""
    archive = Archive(folder)
    with archive.locked(), open_spool() as spool:
        for number, file in enumerate(files, 1):
            archive.write(folder / "snapshots" / f"{number:06}-2026-01-01T000000+0000.json.gz", read_file(file, spool))
    return folder


class Inspector(HTMLParser):
    def handle_starttag(self, tag, pairs):
        attributes = {name: value or "" for name, value in pairs}
        assert tag != "evil"
        assert not [name for name in attributes if name.startswith("on")]
        assert re.fullmatch(r"(?!/)[\w./-]*(\?\w+)?", attributes.get("src", ""))
        assert not attributes.get("href", "").lower().startswith("javascript:")
        assert tag != "script" or "src" in attributes or attributes.get("type") == "application/json"


def try_everything(folder, texts, seed, omits, is_second=False):
    texts = [text.replace("{folder}", str(folder)) for text in texts]
    old, new = (
        Forger(texts, seed + step, omits).write(folder / name, is_second) for step, name in ((0, "old"), (1000, "new"))
    )
    output = folder / "deep" / "down" / "out"
    run("render", archive_of(folder / "archive", old, new), "-o", output, "--workers", 1)
    shutil.rmtree(folder / "archive")
    for pair, options in itertools.product([(old, new), (new, new)], [(), ("--json",)]):
        assert "\x1b" not in run("diff", *pair, *options).out
    for command in (["log"], ["review", "-p", "--since", "1970-01-02"], ["actions"], ["usage"]):
        done = run(*command, "--from", new, status=None)
        assert done.status == 0 or done.err.startswith("error: ")
        assert "\x1b" not in done.out + done.err
    written = {path for path in folder.rglob("*") if not path.is_relative_to(output)}
    assert written == {old, new, *output.parents[:2]}
    for page in output.rglob("*.html"):
        Inspector().feed(page.read_text("utf-8"))
    return output


@pytest.mark.parametrize("name", TEXTS)
def test_one_nasty_text_in_every_field_does_no_harm(tmp_path, name):
    try_everything(tmp_path, [TEXTS[name]], seed=list(TEXTS).index(name), omits=0, is_second=True)


def test_markup_reaches_every_view_as_text(tmp_path):
    output = try_everything(tmp_path, [MARKUP], seed=0, omits=0)
    showing = {page.relative_to(output).parts[0] for page in output.rglob("*.html") if b"&lt;evil" in page.read_bytes()}
    assert showing >= {"index.html", "soul.html", "memory.html", "lineage", "sessions", "tasks.html"}


@pytest.mark.parametrize("seed", range(6))
def test_fields_that_are_missing_or_contradict_one_another_do_no_harm(tmp_path, seed):
    try_everything(tmp_path, [MARKUP, MARKUP, "default", ""], seed, omits=seed % 4 / 6)


@pytest.mark.parametrize("zone", ["../../etc/passwd", "/etc/passwd", "\0", "", "Europe", "x" * 5000])
def test_a_zone_that_does_not_exist_asks_for_one(tmp_path, zone):
    forged = json.loads(Forger(["x"], 0, 0).write(tmp_path / "forged").read_text()) | {"timezone": zone}
    (tmp_path / "forged").write_text(json.dumps(forged))
    assert "--tz" in run("render", tmp_path / "forged", "-o", tmp_path / "out", status=1).err
