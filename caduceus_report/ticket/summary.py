"""The few lines of Markdown that go into the ticket itself. No text from the home is let loose in them."""

import re

from caduceus_report.model import Component, Snapshot, one_line
from caduceus_report.ticket.brief import Brief, BriefLine
from caduceus_report.wording import problems, setup, tickets, words
from caduceus_report.wording.invisible import visible
from caduceus_report.wording.language import tr
from caduceus_report.wording.phrases import Phrase, Piece, composed
from caduceus_report.wording.times import Times

MOST_LINES = 15
_LONGEST_CODE = 300
_TAG = re.compile(r"<(?=[A-Za-z/!?])")
# A word that this release does not know comes as it is written, and so may stand among our own.
_MARKUP = re.compile(r"[\\`\[\]]|(?<![\w.])[@#](?=\w)|://|\bwww\.")
_VERSION = re.compile(r"\d[\w.+-]{0,30}", re.ASCII)


def summary_of(cut: Snapshot, brief: Brief, times: Times) -> str:
    sources = [*cut.sources, *(source for profile in cut.profiles for source in profile.sources)]
    facts = [
        "- " + tr("**{name}:** {value}", name=name, value=_markdown(value))
        for name, value in facts_of(cut, times).items()
    ]
    errors = [_markdown(line.text) for line in brief.errors]
    sections = [
        "## " + tr("Hermes report"),
        "\n".join(f"> {_inert(line)}".rstrip().replace("![", "!\\[") for line in brief.note.splitlines()),
        "\n".join(facts),
        _section(tr("Asked for"), [_markdown(line.text) for line in (*brief.asked_for, *brief.missing)]),
        _section(tr("Errors"), errors) or f"### {tr('Errors')}\n\n{tr('None in what is attached.')}",
        _section(tr("Changes, newest first"), [_dated(line, times) for line in brief.changes]),
        _section(tr("Could not be read in full"), [_code(problems.source_place(s)) for s in sources if s.is_faulty]),
        tr("Unzip the attachment and open `index.html` for the rest."),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def facts_of(cut: Snapshot, times: Times) -> dict[str, Phrase]:
    """What a maintainer asks first."""
    profile, unknown = cut.profiles[0], tr("unknown")
    versions = {Component.HERMES: ""} | profile.versions
    used = sorted({session.model for part in cut.profiles for session in part.sessions if session.model})
    chosen = profile.settings.get("model.default") or profile.settings.get("model")
    model = [Piece(models, "code") if (models := ", ".join(used) or chosen) else Piece(unknown)]
    if provider := profile.settings.get("model.provider"):
        model = composed("{model} (provider {provider})", model=model, provider=Piece(provider, "code"))
    taken = composed("{time}, by {program}", time=times.full(cut.taken_at), program=Piece(cut.generator, "code"))
    named = words.joined(f"{setup.component(name)} {version or unknown}" for name, version in versions.items())
    return {
        tr("Versions"): [Piece(named, "" if all(map(_VERSION.fullmatch, profile.versions.values())) else "code")],
        tr("System"): [Piece(cut.system, "code") if cut.system else Piece(unknown)],
        tr("Model"): model,
        tr("Profile"): [Piece(", ".join(part.name for part in cut.profiles), "code")],
        tr("Snapshot"): composed("{snapshot}, of invented data", snapshot=taken) if cut.is_demo else taken,
    }


def _section(title: str, lines: list[str]) -> str:
    lines = list(dict.fromkeys(lines))
    more = [tickets.and_more(len(lines) - MOST_LINES)] if len(lines) > MOST_LINES else []
    return f"### {title}\n\n" + "\n".join(f"- {line}" for line in lines[:MOST_LINES] + more) if lines else ""


def _dated(line: BriefLine, times: Times) -> str:
    return words.clauses([line.when(times), _markdown(line.text)])


def _markdown(sentence: Phrase) -> str:
    return "".join(_code(piece.text) if piece.style else _prose(piece.text) for piece in sentence)


def _code(text: str) -> str:
    """Set a text as code, in which it can neither load an image nor mention somebody."""
    return "`" + (_inert(one_line(text, _LONGEST_CODE)).replace("`", "'") or " ") + "`"


def _prose(text: str) -> str:
    return _MARKUP.sub(" ", _inert(re.sub(r"\s", " ", text)))


def _inert(text: str) -> str:
    """Disarm control characters and HTML, for the summary is also read in terminals and pasted into other trackers."""
    return _TAG.sub("‹", visible(text.expandtabs(4)))
