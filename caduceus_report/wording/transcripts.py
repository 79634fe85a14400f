"""The words of a session's page."""

from caduceus_report.model import ModelUsage, Outcome, Pricing, Relation, Role, Session, ToolCall
from caduceus_report.wording import words, work
from caduceus_report.wording.language import message, tr, trn
from caduceus_report.wording.phrases import Phrase, Piece, composed
from caduceus_report.wording.terms import Terms

SPEAKERS = Terms(
    {
        Role.USER: message("User"),
        Role.ASSISTANT: message("Agent"),
        Role.NOTICE: message("Hermes"),
        Role.SUMMARY: message("Summary"),
        Role.TOOL: message("Tool"),
    }
)
ENDINGS = Terms(
    {
        "cli_close": message("closed"),
        "user_exit": message("closed by the user"),
        "agent_close": message("closed by the agent"),
        "cron_complete": message("the run was complete"),
        "cron_incomplete_no_output": message("the run gave no answer"),
        "compression": message("compacted into a new session"),
        "session_reset": message("reset"),
        "session_switch": message("switched to another session"),
        "new_session": message("a new session began"),
        "idle": message("reset when idle"),
        "daily": message("daily reset"),
        "branched": message("branched"),
    }
)
PURPOSES = Terms(
    {
        "": message("Conversation"),
        "background_review": message("Background review"),
        "compression": message("Compaction"),
        "title_generation": message("Title generation"),
        "approval": message("Approvals"),
        "vision": message("Vision"),
    }
)
ROLES = Terms(
    {
        "task-run": message("A run of the task"),
        "task-created": message("Created the task"),
        "job-run": message("A run of the job"),
        "job-created": message("Created the job"),
    }
)
TITLES = Terms(
    {
        "holders": message("Sessions with this system prompt"),
        "connections": message("Skills, work and child sessions"),
        "changes": message("What it changed"),
        "failures": message("What failed"),
        "actions": message("What it did to the machine"),
        "provider": message("its plugin or server"),
    }
)
_PARENTS = {
    Relation.BRANCH: message("Branch of"),
    Relation.SUBAGENT: message("Subagent of"),
    Relation.RESET: message("Reset of"),
    Relation.CONTINUATION: message("Continuation of"),
}
_CHILDREN = {
    Relation.BRANCH: message("Branch"),
    Relation.SUBAGENT: message("Subagent"),
    Relation.RESET: message("After a reset"),
    Relation.CONTINUATION: message("Continuation"),
}
_REMARKS = {
    Outcome.FAILED: message("failed"),
    Outcome.SKIPPED: message("not run"),
    Outcome.STAGED: message("staged for approval"),
    Outcome.DENIED: message("denied; it did not run"),
    Outcome.WAITING: message("waits for approval"),
}


def parent(relation: Relation | None) -> str:
    return tr(_PARENTS[relation]) if relation in _PARENTS else tr("Child of")


def child(relation: Relation | None) -> str:
    return tr(_CHILDREN[relation]) if relation in _CHILDREN else tr("Child")


def speaker(role: Role, in_review: bool, has_user: bool) -> str:
    """Who a message is from. A job, a worker or a subagent gets its assignment in the user's role."""
    if in_review:
        return tr("Background review")
    return tr("Assignment") if role is Role.USER and not has_user else SPEAKERS[role]


def remark(call: ToolCall) -> str:
    """What became of a call, unless it simply worked."""
    if call.withheld:
        return tr("left out of this ticket")
    if call.outcome in _REMARKS:
        return tr(_REMARKS[call.outcome])
    return tr("no result on record") if call.result is None else ""


def spent(session: Session) -> str:
    if not session.tokens:
        return tr("Its tokens and cost are unknown.")
    values = {"tokens": _tokens(session.tokens.total), "cost": words.session_cost(session)}
    if session.pricing is Pricing.PARTIAL:
        return tr("It used {tokens}; its cost is {cost}, since Hermes priced only part of it.", **values)
    return tr("It used {tokens}; its cost is {cost}.", **values)


def spent_by(part: ModelUsage) -> str:
    tokens, cost = _tokens(part.tokens.total), words.dollars(part.cost)
    return tr("{model}, {tokens}, cost {cost}", model=part.model, tokens=tokens, cost=cost)


def _tokens(count: int) -> str:
    return trn("{count} token", "{count} tokens", count)


def run_failed(subject: Piece, outcome: str) -> Phrase:
    """That the run of a job or a task which this session was did not end well."""
    if outcome == "failed":
        return composed("This run of {subject} failed.", subject=subject)
    return composed("This run of {subject} failed: {outcome}.", subject=subject, outcome=work.OUTCOMES[outcome])


def skill_use(kind: str) -> str:
    return tr("Skill {use}", use=words.USES[kind])


def may_explain(revision: str) -> str:
    return tr("may explain {revision}", revision=revision)
