"""`review -o`: the review as one file."""

from pathlib import Path

from caduceus_report.audit.review import Review
from caduceus_report.fs import outputs
from caduceus_report.pipeline.homes import Home
from caduceus_report.pipeline.outside import refuse_inside_its_home
from caduceus_report.render.pages.review import as_one_file
from caduceus_report.render.theme import check_theme
from caduceus_report.wording.times import Times


def check(file: Path, home: Home | None, theme: Path | None) -> None:
    """Refuse what would fail, before any work is done."""
    if home:
        home.refuse_inside(file, "the file")
    outputs.check_output_file(file, outputs.Kind.REVIEW)
    check_theme(theme)


def write(review: Review, times: Times, file: Path, theme: Path | None) -> None:
    refuse_inside_its_home(review.snapshot, file, "the file")
    with outputs.writing(file, outputs.Kind.REVIEW) as output:
        output.write(as_one_file(review, times, theme))
