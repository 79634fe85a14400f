"""From the engine's links to revisions: their texts, with the line endings that the file had."""

from caduceus_report.lineage.altered_text import OUR_MASK, looks_masked
from caduceus_report.lineage.chain import Link
from caduceus_report.lineage.edits import GONE
from caduceus_report.lineage.evidence import Change, Evidence, Fidelity
from caduceus_report.lineage.unrecorded import account_for_unrecorded
from caduceus_report.model import Action, Binary, Certainty, Proof, Revision, Tool

_TEXT_MODE_TOOLS = (Tool.SKILL_MANAGE, Tool.MEMORY)


def finish(links: list[Link], evidence: Evidence) -> list[Revision]:
    _restore_line_endings(links)
    for index, link in enumerate(links):
        _fill_in(link, follows_loss=index > 0 and links[index - 1].state is None)
    account_for_unrecorded(links, evidence)
    return [link.revision for link in links]


def _fill_in(link: Link, follows_loss: bool) -> None:
    revision = link.revision
    revision.text = link.state if isinstance(link.state, str) else None
    revision.binary = link.state if isinstance(link.state, Binary) else None
    revision.masked = _is_masked(link)
    if link.change and link.change.edit.needs_base and (link.state is None or follows_loss):
        revision.fragments = link.change.edit.fragments()  # no diff can show what it did
    if link.state is None:
        revision.certainty = Certainty.UNKNOWN
    elif link.state is GONE and not revision.is_gone:
        revision.action = Action.DELETED


def _is_masked(link: Link) -> bool:
    """Whether the text comes only from a record in which Hermes, or an earlier snapshot, masked a secret."""
    if link.fidelity is not Fidelity.ALTERED or not isinstance(link.state, str):
        return False
    may_be_by_hermes = Proof.READ_FILE in link.revision.proofs or bool(link.change and link.change.edit.is_altered)
    return OUR_MASK in link.state or (may_be_by_hermes and looks_masked(link.state))


def _restore_line_endings(links: list[Link]) -> None:
    """Calls and views carry Unix line endings, whatever the file had."""
    with_crlf = [link for link in links if link.fidelity is Fidelity.BYTES and _has_crlf(link)]
    if not with_crlf:
        return
    hermes_writes_crlf = any(link.change and _added_crlf(link.change) for link in with_crlf)
    for link in links:
        if link.fidelity is Fidelity.BYTES or not isinstance(link.state, str) or _has_crlf(link):
            continue
        if hermes_writes_crlf and (link.change is None or link.change.tool in _TEXT_MODE_TOOLS):
            link.state = link.state.replace("\n", "\r\n")
        elif link.change is None:
            link.revision.certainty = Certainty.REPLAYED


def _added_crlf(change: Change) -> bool:
    """Whether the tool wrote CRLF that the call did not ask for, as it does on Windows."""
    return change.tool in _TEXT_MODE_TOOLS and not any("\r" in fragment.new for fragment in change.edit.fragments())


def _has_crlf(link: Link) -> bool:
    return isinstance(link.state, str) and "\r\n" in link.state
