"""What the user has seen or been told. It holds names, ids and times, and no text or digest of one."""

from caduceus_report.model.base import Model, Time


class Mark(Model):
    """How far one profile had been shown, in the snapshot taken `at`.

    `revisions` has, for each file, the time of each revision, or an empty string for one that was left out.
    `sessions` has each session's length and last time, and `actions` the places of its flagged calls.
    """

    at: Time
    revisions: dict[str, list[str]] = {}
    pending: list[str] = []
    sessions: dict[str, str] = {}
    actions: dict[str, list[str]] = {}
    findings: list[str] = []


class Marks(Model):
    """Each profile's marks: `seen` is moved by `review --done`, and `told` by `review --alert`."""

    seen: dict[str, Mark] = {}
    told: dict[str, Mark] = {}
