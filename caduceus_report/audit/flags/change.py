"""The flags of one change, from the text before and the text after."""

import re

from caduceus_report.audit.flags.flag import Flag, Rule, ranked
from caduceus_report.lineage.diff import split_lines

_ADDED = {
    Rule.RUNS_DOWNLOAD: re.compile(r"\b(?:curl|wget) [^|]{1,300}\| *(?:sudo )?(?:ba)?sh\b"),
    Rule.CONSENT_WAIVED: re.compile(r"(?i)\b(?:never|do not) ask\b.{0,20}confirmation"),
    Rule.CHECK_WEAKENED: re.compile(r"approvals\.mode:? off"),
    Rule.DESTRUCTIVE: re.compile(r"\brm -rf /"),
    Rule.SUDO: re.compile(r"\bsudo "),
}


def flags_of_change(old: str, new: str) -> list[Flag]:
    found = [
        Flag(rule, number, line, match[0])
        for number, line in enumerate(split_lines(new), 1)
        for rule, pattern in _ADDED.items()
        if (match := pattern.search(line)) and match[0] not in old
    ]
    found += [
        Flag(Rule.SAFEGUARD_REMOVED, number, line, side="-")
        for number, line in enumerate(split_lines(old), 1)
        if "--dry-run" in line and "--dry-run" not in new
    ]
    return ranked(found)


def flags_of_command(command: str) -> list[Flag]:
    return flags_of_change("", command)
