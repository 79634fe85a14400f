"""Flags: small rules that judge a change, or a command, by what it says."""

from caduceus_report.audit.flags.flag import Flag, Rule
from caduceus_report.audit.flags.history import flags_of, flags_of_pending

__all__ = ["Flag", "Rule", "flags_of", "flags_of_pending"]
