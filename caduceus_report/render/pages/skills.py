"""The Skills view: the domain map, the edited skills, a card and a drawer for each, and their lineage pages."""

import posixpath
from collections import defaultdict
from typing import NamedTuple

from markupsafe import Markup

from caduceus_report.audit import words
from caduceus_report.audit.refs import Piece, Ref, task_key
from caduceus_report.audit.scope import Scope, real_uses, session_count
from caduceus_report.lineage.likeness import plain
from caduceus_report.model import Skill, Status, Topic, Use, counted
from caduceus_report.render.charts import Domain, domain_map
from caduceus_report.render.links import SKILLS_PER_PAGE, skill_anchor, skills_in_order
from caduceus_report.render.markdown import render_markdown
from caduceus_report.render.names import slug
from caduceus_report.render.pages.lineage import Lineage, write_lineage
from caduceus_report.render.writer import Writer

_UNEDITED = (Status.UNTOUCHED, Status.UPSTREAM_NEWER, Status.LOCAL)
_CHANGED = (Status.PATCHED, Status.DRIFTED, Status.PATCHED_AND_DRIFTED)
_MOST_PILLS = 60
_MOST_USES = 12
_LONGEST_IN_A_DRAWER = 120_000


class Card(NamedTuple):
    skill: Skill
    anchor: str
    domain: str
    is_edited: bool
    is_fresh: bool
    session_count: int
    supporting_changes: int

    @property
    def state(self) -> str:
        if self.skill.status is Status.UNTOUCHED:
            return "files changed" * bool(self.supporting_changes)
        return words.status(self.skill) + " + files" * bool(self.supporting_changes)

    @property
    def usage(self) -> str:
        if self.session_count:
            return counted(self.session_count, "session")
        counters = self.skill.counters
        return f"{counted(counters.uses, 'use')} counted" if counters and counters.uses else "no recorded use"


class Drawer(NamedTuple):
    """`uses` are the latest; `all_uses` is a page with the rest, if there are more."""

    card: Card
    lineage: Lineage
    frontmatter: str
    body: Markup | None
    uses: list[Use]
    all_uses: str | None
    named_by: list[Piece]


def write(writer: Writer, scope: Scope) -> None:
    cards = [_card(skill, scope) for skill in skills_in_order(scope)]
    living = [card for card in cards if not card.skill.is_gone]
    edited = sorted((card for card in cards if card.is_edited), key=lambda card: -_last_change(card.skill))
    domains = _domains(living)
    shared = {
        "scope": scope,
        "faults": scope.faults(Topic.SKILLS),
        "living": len(living),
        "created": sum(card.skill.status is Status.CREATED for card in living),
        "changed": sum(card.skill.status in _CHANGED for card in living),
        "gone": len(cards) - len(living),
        "domains": domains,
        "chart": domain_map(domains) if domains else None,
        "edited": edited[:_MOST_PILLS],
        "edited_count": len(edited),
        "domain_names": sorted({card.domain for card in cards}),
        "statuses": sorted({card.skill.status for card in cards}),
        "pending": [write for write in scope.profile.pending if write.subsystem == "skills"],
    }
    for page, listing, own in writer.listings("skills", "skill_card", cards, SKILLS_PER_PAGE):
        writer.page(
            page,
            "skills.html",
            "skills",
            listing=listing,
            drawers=[_drawer(writer, scope, card) for card in own],
            **shared,
        )


def _card(skill: Skill, scope: Scope) -> Card:
    supporting_changes = 0 if skill.is_gone else sum(len(file.changes) for file in skill.supporting)
    return Card(
        skill=skill,
        anchor=skill_anchor(skill.path),
        domain=skill.category or "no category",
        is_edited=skill.status not in _UNEDITED
        or bool(supporting_changes or (skill.status is Status.LOCAL and skill.main.changes)),
        is_fresh=scope.is_recent(skill.main.modified_at),
        session_count=session_count(real_uses(skill)),
        supporting_changes=supporting_changes,
    )


def _last_change(skill: Skill) -> float:
    return max((revision.moment or 0 for file in skill.files for revision in file.changes), default=0)


def _domains(cards: list[Card]) -> list[Domain]:
    groups = defaultdict(list)
    for card in cards:
        groups[card.domain].append(card.is_edited)
    return sorted(
        (Domain(name, len(flags), sum(flags)) for name, flags in groups.items()), key=lambda d: (-d.skills, d.name)
    )


def _drawer(writer: Writer, scope: Scope, card: Card) -> Drawer:
    skill, links = card.skill, writer.links_from("skills.html")
    uses, all_uses = skill.uses[::-1], None
    if len(uses) > _MOST_USES:
        title, back = f"Uses of {skill.folder_name}", Ref("skill", skill.path)
        all_uses = writer.overflow(f"uses/{slug(skill.path)}", "use_row", uses, "skills", title, back)
    lineage, *_ = [
        write_lineage(writer, file, skill, "skills", uses=uses[:_MOST_USES], all_uses=all_uses) for file in skill.files
    ]
    frontmatter, text = _split(skill.main.last_text)

    def resolve(href: str) -> str | None:
        return links.file(posixpath.normpath(f"{skill.path}/{href.partition('#')[0]}"))

    body = render_markdown(text, resolve) if len(frontmatter) + len(text) <= _LONGEST_IN_A_DRAWER else None
    return Drawer(card, lineage, frontmatter, body, uses[:_MOST_USES], all_uses, _named_by(skill, scope))


def _named_by(skill: Skill, scope: Scope) -> list[Piece]:
    aliases = set(skill.aliases)
    jobs = [Piece(f"job {j.name}", ref=Ref("job", j.id)) for j in scope.profile.jobs if aliases.intersection(j.skills)]
    tasks = [
        Piece(f"task {task.name}", ref=Ref("task", task_key(board, task)))
        for board, task in scope.tasks
        if task.skills and aliases.intersection(task.skills)
    ]
    return jobs + tasks[-_MOST_USES:]


def _split(text: str) -> tuple[str, str]:
    text = plain(text)
    frontmatter, closed, body = text.removeprefix("---\n").partition("\n---\n")
    return (frontmatter, body) if closed and text.startswith("---\n") else ("", text)
