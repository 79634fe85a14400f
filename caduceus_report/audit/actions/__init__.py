"""Actions: the commands that the agent ran, the files it wrote outside the home, and the hosts it reached."""

from caduceus_report.audit.actions.action import ActionKind, AgentAction
from caduceus_report.audit.actions.calls import Circumstances, actions_in
from caduceus_report.audit.actions.sessions import acting_sessions, actions_of, unapproved

__all__ = ["ActionKind", "AgentAction", "Circumstances", "acting_sessions", "actions_in", "actions_of", "unapproved"]
