"""What a hint suggests."""

from caduceus_report.model import Hint, HintKind
from caduceus_report.wording.language import message, tr, trn

_HINTS = {
    HintKind.COMMAND_NAMES_FILE: message("A terminal command names this file or its folder."),
    HintKind.SCRIPT_NAMES_FILE: message("A script names this file or its folder."),
    HintKind.REVIEW_CHANGED_SKILL: message("The log shows that a background review changed some skill."),
    HintKind.REVIEW_WROTE_MEMORY: message("The log shows that a background review wrote to memory."),
    HintKind.CURATOR_CHANGED_SKILL: message("The log shows that the curator changed some skill."),
    HintKind.CURATOR_WROTE_MEMORY: message("The log shows that the curator wrote to memory."),
    HintKind.CURATOR_LISTS_CALL: message("The curator's report lists a call on this skill."),
    HintKind.TREE_ROLLED_BACK: message("All skills were rolled back to a curator backup."),
    HintKind.COUNTED_CREATION: message("Hermes's counters say that the agent created this skill."),
    HintKind.HASH_DIFFERS: message("The folder differs from the hash that Hermes recorded. That hash names no file."),
    HintKind.ORDER_UNKNOWN: message(
        "A staged write was approved at an unknown time, so these changes may have come in another order."
    ),
    HintKind.MAY_HOLD_LATER: message("This is the next text on record. It may hold later, unrecorded changes."),
    HintKind.REVIEW_WROTE_FILE: message("The log shows that a background review wrote some file."),
    HintKind.CURATOR_WROTE_FILE: message("The log shows that the curator wrote some file."),
    HintKind.COMMAND_SETS_CONFIG: message("A terminal command changes this setting."),
    HintKind.CURATOR_RAN: message("The curator ran at this time."),
    HintKind.CALL_WROTE_FILE: message("A tool call wrote this file; what it changed is not known."),
    HintKind.CALL_FAILED: message("The log shows that a call on some skill failed."),
    HintKind.COMMAND_APPROVED: message(
        "The user approved a command of this kind. Approving it for good adds it to the allowlist."
    ),
    HintKind.NAME_HAS_DATE: message("The archived folder has this date in its name."),
}


def hint(given: Hint) -> str:
    if given.kind is HintKind.COUNTED_PATCHES:
        return trn(
            "Hermes counted {count} patch that no transcript shows; this is its latest.",
            "Hermes counted {count} patches that no transcript shows; this is its latest.",
            given.count,
        )
    return tr(_HINTS[given.kind]) if given.kind in _HINTS else given.text or given.kind.value
