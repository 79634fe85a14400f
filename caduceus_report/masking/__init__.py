"""Finding and masking secrets and identities in text. `docs/privacy.md` lists the rules."""

from caduceus_report.masking.identities import HOME_PLACEHOLDER, Anonymiser
from caduceus_report.masking.masker import LISTED, Masked, Masker
from caduceus_report.masking.names import logins_in
from caduceus_report.masking.printed import may_print_a_secret
from caduceus_report.masking.spans import numbered_apart
from caduceus_report.masking.typed import BrowserStep

__all__ = [
    "HOME_PLACEHOLDER",
    "LISTED",
    "Anonymiser",
    "BrowserStep",
    "Masked",
    "Masker",
    "logins_in",
    "may_print_a_secret",
    "numbered_apart",
]
