"""The Skills view: the domain map, the edited skills, a card and a drawer for each, and their lineage pages."""

import posixpath
from collections import defaultdict
from typing import NamedTuple

from markupsafe import Markup

from caduceus_report.audit.scope import Scope
from caduceus_report.audit.skill_use import SkillUse, is_edited, use_of
from caduceus_report.model import Ref, Skill, Status, Topic, plain, task_key
from caduceus_report.render.charts import Domain, domain_map
from caduceus_report.render.links import SKILLS_PER_PAGE, skill_anchor, skills_in_order
from caduceus_report.render.markdown import render_markdown
from caduceus_report.render.pages.lineage import write_lineage
from caduceus_report.render.pages.lineage_view import Lineage
from caduceus_report.render.pages.related import Connection
from caduceus_report.render.writer import Excerpt, Writer
from caduceus_report.wording import words
from caduceus_report.wording.counts import counted
from caduceus_report.wording.phrases import Piece

_MOST_PILLS = 60
_LONGEST_IN_A_DRAWER = 120_000


class Card(NamedTuple):
    skill: Skill
    usage: SkillUse
    is_edited: bool
    is_fresh: bool

    @property
    def anchor(self) -> str:
        return skill_anchor(self.skill.path)

    @property
    def domain(self) -> str:
        return self.skill.category or "other"

    @property
    def status(self) -> str:
        return words.status_name(self.skill.status)

    @property
    def state(self) -> str:
        """The status, with a word on the supporting files."""
        has_changed_files = not self.skill.is_gone and any(file.changes for file in self.skill.supporting)
        if self.skill.status is Status.UNTOUCHED:
            return "files changed" if has_changed_files else ""
        return words.status(self.skill) + (" + files" if has_changed_files else "")

    @property
    def use_in_brief(self) -> str:
        if self.usage.sessions:
            return counted(self.usage.sessions, "session")
        if self.usage.counted:
            return f"{counted(self.usage.counted, 'use')} counted"
        return "no recorded use" if self.usage.is_unused else "use unknown"


class Drawer(NamedTuple):
    """`body` is None for a text too long to show here."""

    card: Card
    lineage: Lineage
    frontmatter: str
    body: Markup | None
    uses: Excerpt
    files: Excerpt
    named_by: Excerpt


def write(writer: Writer, scope: Scope) -> None:
    cards = [
        Card(skill, use_of(skill, scope), is_edited(skill), scope.is_recent(skill.main.modified_at))
        for skill in skills_in_order(scope)
    ]
    living = [card for card in cards if not card.skill.is_gone]
    edited = sorted((card for card in cards if card.is_edited), key=lambda card: -_last_change(card.skill))
    written = [card.skill for card in edited if _is_written_by_the_agent(card.skill)]
    domains = _domains(living)
    shared = {
        "faults": scope.faults(Topic.SKILLS),
        "living_count": len(living),
        "changed_count": sum(card.is_edited for card in living),
        "gone_count": len(cards) - len(living),
        "written": writer.excerpt("skills.creation_row", written, "Skills that the agent wrote", Ref("view", "skills")),
        "domains": domains,
        "chart": domain_map(domains) if domains else None,
        "edited": edited[:_MOST_PILLS],
        "edited_count": len(edited),
        "domain_names": sorted({card.domain for card in cards}),
        "statuses": sorted({card.status for card in cards}),
        "pending": [write for write in scope.profile.pending if write.subsystem == "skills"],
    }
    for page, listing, own in writer.listings("skills", "skills.skill_card", cards, SKILLS_PER_PAGE):
        drawers = [_write_skill(writer, scope, card) for card in own]
        writer.page(page, "skills.html", "skills", listing=listing, drawers=drawers, **shared)


def _is_written_by_the_agent(skill: Skill) -> bool:
    if skill.creation and not skill.shipped:
        return skill.creation.actor.is_the_agent
    return skill.status is Status.CREATED


def _last_change(skill: Skill) -> float:
    return max((revision.moment or 0 for file in skill.files for revision in file.changes), default=0)


def _domains(cards: list[Card]) -> list[Domain]:
    groups = defaultdict(list)
    for card in cards:
        groups[card.domain].append(card.is_edited)
    domains = (Domain(name, len(flags), sum(flags)) for name, flags in groups.items())
    return sorted(domains, key=lambda domain: (-domain.skills, domain.name))


def _write_skill(writer: Writer, scope: Scope, card: Card) -> Drawer:
    """Write the pages of its own, and return its drawer."""
    skill, owner = card.skill, Ref("skill", card.skill.path)
    uses = writer.excerpt("skills.use_row", skill.uses[::-1], f"Uses of {skill.folder_name}", owner)
    for file in skill.supporting:
        write_lineage(writer, file, skill, "skills", uses=uses, usage=card.usage)
    lineage = write_lineage(writer, skill.main, skill, "skills", uses=uses, usage=card.usage)
    frontmatter, text = _split(skill.main.last_text)
    links = writer.links_from("skills.html")

    def resolve(href: str) -> str | None:
        return links.file(posixpath.normpath(f"{skill.path}/{href.partition('#')[0]}"))

    files = [(skill.relative(file), file) for file in skill.files]
    return Drawer(
        card=card,
        lineage=lineage,
        frontmatter=frontmatter,
        body=render_markdown(text, resolve) if len(frontmatter) + len(text) <= _LONGEST_IN_A_DRAWER else None,
        uses=uses,
        files=writer.excerpt("skills.file_row", files, f"Files of {skill.folder_name}", owner),
        named_by=writer.excerpt(
            "sessions.connection_row", _named_by(skill, scope), f"What names {skill.folder_name}", owner
        ),
    )


def _named_by(skill: Skill, scope: Scope) -> list[Connection]:
    aliases = set(skill.aliases)
    jobs = [job for job in scope.profile.jobs if aliases.intersection(job.skills)]
    tasks = [(board, task) for board, task in scope.tasks if task.skills and aliases.intersection(task.skills)]
    return [
        *(Connection("Job", Piece(job.name, ref=Ref("job", job.id))) for job in jobs),
        *(Connection("Task", Piece(task.name, ref=Ref("task", task_key(board, task)))) for board, task in tasks),
    ]


def _split(text: str) -> tuple[str, str]:
    text = plain(text)
    frontmatter, closed, body = text.removeprefix("---\n").partition("\n---\n")
    return (frontmatter, body) if closed and text.startswith("---\n") else ("", text)
