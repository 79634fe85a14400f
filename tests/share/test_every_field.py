"""These tests go by the model's own types, so a new field is covered on the day it is added."""

import random
import re

import pytest
from msgspec import inspect

from caduceus_report import model
from caduceus_report.masking import Masker
from caduceus_report.model import Bundle, Key, Prompt, Snapshot, Transcript, all_text
from caduceus_report.model.base import Value
from caduceus_report.model.home import Forgotten
from caduceus_report.model.marks import Mark, Marks
from caduceus_report.snapshot.mask import conceal
from caduceus_report.store.file import write_file
from caduceus_report.store.spool import open_spool
from caduceus_report.ticket.allowlist import ALLOWED
from tests.masking.invented import PASSWORD, noise
from tests.share.tickets import Ticket, all_text_in
from tests.support.running import run

BY_CHOICE = {
    model.Snapshot: "ticket profiles boards sources",
    model.Ticket: "asked_for holds transcripts note",
    model.Choice: "kind name at",
    model.SetupFile: "file",
    model.Profile: "settings soul memories skills pending sessions jobs plugins mcp_servers hooks sources setup",
    model.Source: "problems warnings",
    model.Session: "opening prompt_id cwd",
    model.Transcript: "messages",
    model.Message: "text calls",
    model.ToolCall: "arguments result",
    model.Prompt: "id parts",
    model.Skill: "main supporting",
    model.FileHistory: "revisions attempts",
    model.Revision: "rationale",
    model.Attempt: "rationale",
    model.Soul: "file",
    model.Memory: "file",
    model.Board: "tasks",
    model.Task: "log_tail",
    model.Job: "runs deliver",
    model.JobRun: "output",
}
NEVER = {
    model.Snapshot: "archive package baseline forgotten masked_by",
    Forgotten: "before sessions",
    model.Profile: "known_as env_keys identities exposures",
    model.Exposure: "kind path place at",
    model.Session: "last_row",
    model.ToolCall: "id",
    model.Skill: "linked_to",
    model.Shipped: "folder",
    model.FileHistory: "size seam",
    model.Revision: "keys commit",
    model.Attempt: "keys",
    model.Hint: "detail",
    model.Board: "description",
    model.Task: "created_by",
    model.Plugin: "author",
    model.McpServer: "target",
}
KINDS = [
    kind
    for kind in (*model.Model.__subclasses__(), *Value.__subclasses__())
    if kind.__module__.startswith(model.__name__) and kind not in (Mark, Marks)  # those are in no snapshot
]
EVERYTHING = ("--all", "--transcripts", "--memory", "--soul", "--system-prompts")


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_every_field_has_one_decision_on_whether_a_ticket_may_hold_it(kind):
    """If this fails, put the new field in `ticket/allowlist.py`, in `Cut` and BY_CHOICE, or in NEVER."""
    decided = [*ALLOWED.get(kind, []), *BY_CHOICE.get(kind, "").split(), *NEVER.get(kind, "").split()]
    assert sorted(decided) == sorted(kind.__struct_fields__)


def filled(shape, text_for, chance, field=""):
    """A value of this type with nothing empty or null in it."""
    match shape:
        case inspect.StructType():
            name = shape.cls.__name__
            return shape.cls(*(filled(f.type, text_for, chance, f"{name}.{f.name}") for f in shape.fields))
        case inspect.UnionType() if field == "Cause.cause":
            return None
        case inspect.UnionType():
            return filled(shape.types[0], text_for, chance, field)
        case inspect.Metadata():
            return filled(shape.type, text_for, chance, field)
        case inspect.ListType():
            return [filled(shape.item_type, text_for, chance, field)]
        case inspect.DictType():
            return {text_for(field): filled(shape.value_type, text_for, chance, field)}
        case inspect.EnumType():
            return chance.choice(list(shape.cls))
        case inspect.StrType():
            return text_for(field)
    return {inspect.BoolType: False, inspect.IntType: 1, inspect.FloatType: 1_790_000_000.0}[type(shape)]


def planted(text_for, spool, seed=0):
    """A document with `text_for(field)` in every text field, and ids that join its parts."""
    chance = random.Random(seed)
    snapshot, transcript, prompt = (
        filled(inspect.type_info(k), text_for, chance) for k in (Snapshot, Transcript, Prompt)
    )
    [profile], snapshot.ticket, snapshot.timezone = snapshot.profiles, None, "UTC"
    for number, (file, *_) in enumerate(profile.files()):
        file.path += f" {number}"
    snapshot.format = model.FORMAT
    [session] = profile.sessions
    transcript.profile = prompt.profile = profile.name
    transcript.id = prompt.id = session.prompt_id = session.id
    key = Key(profile.name, session.id)
    return Bundle(snapshot, {key: spool.add(transcript)}, {key: spool.add(prompt)})


def leaks(text, secrets):
    """With the field that each came from. File names are in lower case, and may hold only a beginning."""
    return {before for secret in secrets for before in re.findall(f"(.{{0,40}}){secret[:14].lower()}", text.lower())}


@pytest.mark.parametrize("seed", range(3))
def test_a_secret_in_every_text_field_reaches_no_output(tmp_path, seed):
    key = "ghp" + "_" + noise(36, seed=seed)
    with open_spool() as spool:
        exact = planted(lambda field: f"{field} {key} {PASSWORD}", spool, seed)
        assert [text for text in all_text(exact.snapshot) if key not in text] == ["UTC"]
        masker = Masker()
        masker.learn([f"DB_PASS={PASSWORD}", *all_text(exact.snapshot)])
        for stored, kind in zip(
            (*exact.transcripts.values(), *exact.prompts.values()), (Transcript, Prompt), strict=True
        ):
            masker.learn(all_text(model.load(stored, kind)))
        write_file(conceal(exact, masker, spool), tmp_path / "snapshot.json")
    printed = run("render", tmp_path / "snapshot.json", "-o", tmp_path / "out")
    printed += Ticket(tmp_path, "--from", tmp_path / "snapshot.json", *EVERYTHING).done
    everything = "\n".join([all_text_in(tmp_path / "out"), all_text_in(tmp_path / "ticket"), *map(str, printed)])
    assert "Message.text [masked:github-token] [masked:DB_PASS]" in everything
    assert leaks(everything + (tmp_path / "snapshot.json").read_text("utf-8"), [key, PASSWORD]) == set()


def test_a_ticket_masks_every_field_even_of_a_snapshot_that_was_not_masked(tmp_path):
    secrets = ["ghp" + "_" + noise(36), noise(24), "ada@example.org", "/home/aquill", PASSWORD]
    (tmp_path / "list").write_text(PASSWORD)
    with open_spool() as spool:
        write_file(planted(lambda field: f"{field} {' '.join(secrets)}", spool), tmp_path / "snapshot.json")
    ticket = Ticket(tmp_path, "--from", tmp_path / "snapshot.json", "--mask-from", tmp_path / "list", *EVERYTHING)
    assert "Message.text [masked:github-token]" in ticket.text
    assert leaks(ticket.text, secrets) == set()


def test_fields_that_may_never_go_in_do_not(tmp_path):
    with open_spool() as spool:
        write_file(planted(lambda field: f"{field}!", spool), tmp_path / "snapshot.json")
    ticket = Ticket(tmp_path, "--from", tmp_path / "snapshot.json", *EVERYTHING)
    never = [f"{kind.__name__}.{name}!" for kind, names in NEVER.items() for name in names.split()]
    assert ticket.holds(*never, "Revision.text!") == {"Revision.text!"}
