"""How a revision's text is known, in the user's words."""

from caduceus_report.model import Certainty, Proof, Revision
from caduceus_report.wording.language import message, tr
from caduceus_report.wording.terms import Terms

_OBSERVED = Terms(
    {
        Proof.SHIPPED: message("observed in the shipped copy"),
        Proof.LEDGER: message("observed in the ledger"),
        Proof.CALL: message("observed in the call"),
        Proof.BACKUP: message("observed in a backup"),
        Proof.CONFIG_BACKUP: message("observed in a backup of the settings"),
        Proof.ARCHIVED_COPY: message("observed in the archived copy"),
        Proof.DISK: message("observed on disk"),
        Proof.GIT: message("observed in a git commit"),
        Proof.SKILL_VIEW: message("observed when the skill was loaded"),
        Proof.READ_FILE: message("observed when the file was read"),
        Proof.MEMORY_RESULT: message("observed in the call's result"),
        Proof.SNAPSHOT: message("observed in an earlier snapshot"),
        Proof.INJECTION: message("observed in a skill message"),
        Proof.PROMPT: message("observed in a system prompt"),
        Proof.SESSION: message("observed in a session's record"),
    }
)
_PERHAPS_ALTERED = Terms(
    {
        Proof.SKILL_VIEW: message("replayed: seen only when the skill was loaded, perhaps altered"),
        Proof.READ_FILE: message("replayed: seen only when the file was read, perhaps altered"),
        Proof.INJECTION: message("replayed: seen only in a skill message, perhaps altered"),
        Proof.PROMPT: message("replayed: seen only in a system prompt, perhaps altered"),
    }
)


def certainty(revision: Revision) -> str:
    """Say how a revision's text is known, or that its file was gone."""
    if revision.is_gone:
        return tr("the removal is on record") if revision.keys else tr("found missing")
    if revision.certainty is Certainty.OBSERVED:
        return _by_best_proof(revision, _OBSERVED) or tr("observed")
    if revision.certainty is Certainty.CONFIRMED:
        return tr("replayed, confirmed by a later text")
    if revision.certainty is Certainty.REPLAYED:
        return _by_best_proof(revision, _PERHAPS_ALTERED) or tr("replayed, not confirmed")
    return tr("unknown")


def _by_best_proof(revision: Revision, terms: Terms) -> str:
    return next((terms[proof] for proof in terms if proof in revision.proofs), "")
