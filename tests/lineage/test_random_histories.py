"""Whatever happened to a file and whatever evidence is lost, the chain holds nothing false and ends at the disk."""

from itertools import groupby

import pytest

from caduceus_report.fs.git import Commit
from caduceus_report.hermes.edits.matcher import Release
from caduceus_report.hermes.git_history import Version
from caduceus_report.lineage.edits import GONE, Opaque, Write
from caduceus_report.lineage.engine import trace
from caduceus_report.lineage.evidence import BEFORE_ALL, NOW, Change, Evidence, Fidelity, Witness
from caduceus_report.model import Action, Place, Proof, Setback, Tool
from examples.home_writer import HomeWriter
from tests.lineage.histories import History, Kind
from tests.lineage.reading import patch, profile_of
from tests.lineage.repositories import commit

ACTIONS = {Kind.CREATE: Action.CREATED, Kind.REWRITE: Action.REWRITTEN, Kind.DELETE: Action.DELETED}


def records_of(event):
    if event.kind is Kind.COMMIT:
        return []
    if event.kind in (Kind.VIEW, Kind.BACKUP):
        return [Witness(event.at, event.after, Proof.SKILL_VIEW, Fidelity.TEXT)] * event.is_kept
    if event.kind is Kind.INJECTION:
        return [Witness(event.at, event.after.strip(), Proof.INJECTION, Fidelity.ALTERED)] * event.is_kept
    action, edit = ACTIONS.get(event.kind, Action.PATCHED), event.patch or Write(event.after or GONE)
    call = Change(event.at, action, edit, tool=Tool.SKILL_MANAGE, place=Place(event.session))
    calls = [call] * event.is_kept
    if event.kind in (Kind.APPROVED, Kind.REJECTED):
        call.at, call.doubt = event.at - 600, Setback.STAGED
    if not event.in_ledger:
        return calls
    if call.doubt or not calls:
        place = None if call.doubt else call.place
        calls.append(Change(event.at, action, Opaque() if event.after else edit, tool=call.tool, place=place))
    calls[-1].before, calls[-1].after = (
        text and Witness(event.at, text, Proof.LEDGER) for text in (event.before, event.after)
    )
    return calls


def committed(history):
    """A version lasts for as many commits as hold it."""
    commits = [event for event in history.events if event.kind is Kind.COMMIT and event.is_kept]
    previous_at = BEFORE_ALL
    for text, [*run] in groupby(commits, key=lambda event: event.after):
        version = Version(Commit("0" * 40, run[0].at, run[0].at), previous_at, run[-1].at, text and text.encode())
        yield from version.witnesses(version.copy)
        previous_at = run[-1].at


def traced(history):
    disk = Witness(NOW, history.on_disk or GONE, Proof.DISK, modified_at=history.modified_at)
    records = [record for event in history.events for record in records_of(event)] + list(committed(history))
    return trace(Evidence([*records, disk]), history.now)[0]


@pytest.mark.parametrize("release", Release)
def test_the_engine_is_right_about_random_histories(release):
    for seed in range(600):
        history = History(f"{release} {seed}", release)
        history.check(traced(history))


def call_of(event, name):
    if event.patch:
        return patch(event.patch.old, event.patch.new, name=name)
    action = {Kind.CREATE: "create", Kind.REWRITE: "edit", Kind.DELETE: "delete"}[event.kind]
    return {"action": action, "name": name} | ({"content": event.after} if event.after else {})


def act_out(home, event, name):
    home.at(event.at)
    home.skills.keeps_ledger = event.in_ledger
    chat = home.session(id=event.session, prompt="")
    if event.kind is Kind.BY_HAND:
        home.write(home.skills.path(name), event.after)
    elif event.kind is Kind.VIEW:
        chat.view_skill(name)
    elif event.kind is Kind.INJECTION:
        chat.invoke_skill(name)
    elif event.kind is Kind.BACKUP:
        if event.is_kept:
            home.skills.back_up()
    elif event.kind is Kind.COMMIT:
        if event.is_kept:
            commit(home, without=[".curator_backups/", "logs/", "skills/.curator_backups/"])
    elif event.kind in (Kind.APPROVED, Kind.REJECTED):
        home.remove(f"pending/skills/{chat.stage('skill_manage', call_of(event, name))}.json")
        home.wait(minutes=10)
        if event.kind is Kind.APPROVED:
            home.skills.manage(call_of(event, name), becomes=event.after)
    else:
        (chat.review() if event.by_review else chat).skill_manage(call_of(event, name), becomes=event.after)
    if not event.is_kept:
        chat.prune()


def read_back(history, folder):
    home = HomeWriter(folder)
    with home.state.held():
        for event in history.events:
            act_out(home, event, history.name)
    return [revision for skill in profile_of(home).skills for revision in skill.main.revisions]


@pytest.mark.parametrize("release", Release)
def test_random_histories_are_read_back_from_written_homes(release, tmp_path):
    for seed in range(25):
        history = History(f"home {release} {seed}", release)
        history.check(read_back(history, tmp_path / str(seed)))
