"""Actions summed up by host and by folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from caduceus_report.audit.actions.action import ActionKind, AgentAction
from caduceus_report.audit.flags import paths

# A folder is named down to its second level, so that one project is one row.
_FOLDER = re.compile(r"/tmp(?=/)|(?:~|[A-Za-z]:)?(?:/[^/]+){1,2}(?=/)|~|/|\$\w+")


class Tally(NamedTuple):
    """The actions on one host or under one folder. The name is empty for paths whose folder is not on record."""

    name: str
    total: int
    unattended: int
    first: AgentAction
    last: AgentAction


class Repeated(NamedTuple):
    """The latest of some actions that are alike in all but their time and place, and how many came before it."""

    latest: AgentAction
    earlier: int
    first: AgentAction


def folded(actions: Iterable[AgentAction]) -> list[Repeated]:
    """Fold the repeats among actions that come newest first, so that a job's daily command is one row."""
    groups = defaultdict(list)
    for action in actions:
        rules = tuple((flag.rule, flag.detail) for flag in action.flags)
        groups[action.kind, action.target, rules, action.outcome, action.approved_by, action.unattended].append(action)
    return [Repeated(group[0], len(group) - 1, group[-1]) for group in groups.values()]


def tallies(actions: Iterable[AgentAction], kind: ActionKind) -> list[Tally]:
    """Sum up the files or the hosts that were really reached, the one that is newest to the agent first."""
    groups = defaultdict(list)
    for action in sorted((a for a in actions if a.kind is kind and a.has_run), key=lambda action: action.at or 0):
        groups[_folder_of(action.target) if kind is ActionKind.FILE else action.target].append(action)
    return [
        Tally(name, len(group), sum(action.unattended for action in group), group[0], group[-1])
        for name, group in reversed(groups.items())
    ]


def counts(actions: Iterable[AgentAction]) -> Counter[str]:
    """How many commands ran, and how many different files and hosts were reached."""
    done = [action for action in actions if action.has_run]
    found = Counter[str](kind for kind, _ in {(a.kind, a.target) for a in done if a.kind is not ActionKind.COMMAND})
    found[ActionKind.COMMAND] = sum(action.kind is ActionKind.COMMAND for action in done)
    return found


def _folder_of(path: str) -> str:
    return match[0] if (match := _FOLDER.match(paths.normal(path.replace("\\", "/")))) else ""
