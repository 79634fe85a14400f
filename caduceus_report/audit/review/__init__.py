"""The review: what is new to the user in all profiles, and which of it matters."""

from caduceus_report.audit.review.items import Basis, JudgedChange, Period, Review
from caduceus_report.audit.review.selection import review_of

__all__ = ["Basis", "JudgedChange", "Period", "Review", "review_of"]
