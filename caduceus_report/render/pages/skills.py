"""The Skills view: the domain map, the edited skills, a card and a drawer for each, and their lineage pages."""

import posixpath
import zlib
from collections import defaultdict
from functools import partial
from typing import NamedTuple

import msgspec
from markupsafe import Markup

from caduceus_report.audit.flags import flags_of_pending
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.skill_effect import Figures, Outcomes
from caduceus_report.audit.skill_use import SkillUse, is_edited, use_of
from caduceus_report.model import Action, FileKind, Ref, Revision, Skill, Status, Topic, TrackedFile, plain, task_key
from caduceus_report.render.charts import Domain, domain_map
from caduceus_report.render.links import SKILLS_PER_PAGE, skill_anchor, skills_in_order
from caduceus_report.render.markdown import render_markdown
from caduceus_report.render.output import digest_of
from caduceus_report.render.pages.chain import last_change
from caduceus_report.render.pages.lineage import write_lineage
from caduceus_report.render.pages.lineage_view import Alarm, Lineage
from caduceus_report.render.pages.related import Connection
from caduceus_report.render.writer import Excerpt, Writer
from caduceus_report.wording import words
from caduceus_report.wording.language import tr, trn
from caduceus_report.wording.phrases import Piece

_PILLS_IN_SIGHT = 24  # and all that are flagged
_LONGEST_IN_A_DRAWER = 120_000


class _Kept(NamedTuple):
    """What is costly to make of a skill, and is kept from build to build."""

    drawer: str
    alarm: Alarm | None


class Drawn(NamedTuple):
    """The same with the drawer compressed, since all drawers wait in memory for the first page."""

    drawer: bytes
    alarm: Alarm | None


class Card(NamedTuple):
    skill: Skill
    usage: SkillUse
    is_edited: bool
    is_fresh: bool
    drawn: Drawn

    @property
    def domain(self) -> str:
        return self.skill.category or tr("no domain")

    @property
    def state(self) -> str:
        """The status, with a word on the supporting files; or how often a skill that was made here has changed."""
        if self.skill.status in (Status.CREATED, Status.LOCAL):
            moments = {revision.moment for file in self.skill.files for revision in file.changes}
            edits = moments - {creation.moment for creation in _creations(self.skill)}
            status = words.status(self.skill)
            return tr("{status}, changed ×{count}", status=status, count=len(edits)) if edits else status
        has_changed_files = not self.skill.is_gone and any(file.changes for file in self.skill.supporting)
        if self.skill.status is Status.UNTOUCHED:
            return tr("files changed") if has_changed_files else ""
        status = words.status(self.skill)
        return tr("{status} + files", status=status) if has_changed_files else status

    @property
    def use_in_brief(self) -> str:
        if self.usage.sessions:
            return trn("{count} session", "{count} sessions", self.usage.sessions)
        if self.usage.counted:
            return trn("{count} use counted", "{count} uses counted", self.usage.counted)
        return tr("no recorded use") if self.usage.is_unused else tr("use unknown")


class Drawer(NamedTuple):
    """What a skill's drawer shows. `body` is None for a text too long to show here."""

    anchor: str
    usage: SkillUse
    lineage: Lineage
    creations: list[Revision]
    frontmatter: str
    body: Markup | None
    uses: Excerpt
    files: Excerpt
    named_by: Excerpt


def write(writer: Writer, scope: Scope) -> None:
    named_by, outcomes = _named_by(scope), Outcomes.of(scope)
    cards = [_card(writer, scope, skill, named_by, outcomes) for skill in skills_in_order(scope)]
    living = [card for card in cards if not card.skill.is_gone]
    edited = sorted(
        (card for card in cards if card.is_edited),
        key=lambda card: (not card.drawn.alarm, -last_change(card.skill.files)),
    )
    written = [(card.skill, creation) for card in edited for creation in _creations_by_the_agent(card.skill)]
    written.sort(key=lambda pair: -((pair[1] and pair[1].moment) or 0))
    domains = _domains(living)
    shared = {
        "faults": scope.faults(Topic.SKILLS),
        "living_count": len(living),
        "changed_count": sum(card.is_edited for card in living),
        "gone": [card for card in edited if card.skill.is_gone],
        "edited": [card for card in edited if not card.skill.is_gone],
        "most_pills": max(_PILLS_IN_SIGHT, sum(bool(card.drawn.alarm) for card in edited)),
        "written": writer.excerpt(
            "skills.creation_row", written, tr("Skills that the agent wrote"), Ref("view", "skills")
        ),
        "written_count": len({skill.path for skill, _ in written}),
        "domains": domains,
        "chart": domain_map(domains) if domains else None,
        "domain_names": sorted({card.domain for card in cards}),
        "statuses": {word: words.status_name(word) for word in sorted({card.skill.status for card in cards})},
        "pending": [(write, flags_of_pending(write)) for write in scope.profile.pending if write.subsystem == "skills"],
    }
    for page, listing, own in writer.listings("skills", "skills.skill_card", cards, SKILLS_PER_PAGE):
        drawers = Markup("".join(zlib.decompress(card.drawn.drawer).decode() for card in own))
        writer.page(page, "skills.html", "skills", listing=listing, drawers=drawers, **shared)


def _card(writer: Writer, scope: Scope, skill: Skill, by_name: dict[str, list[Connection]], outcomes: Outcomes) -> Card:
    usage = use_of(skill, scope)
    named_by = list(dict.fromkeys(connection for alias in skill.aliases for connection in by_name.get(alias, [])))
    effects = [outcomes.by_revision(file, skill) for file in skill.files]
    inputs = "skill", digest_of(msgspec.json.encode(skill)), usage, named_by, effects
    kept = writer.reused(inputs, partial(_write_skill, writer, skill, usage, named_by, effects), _Kept)
    drawn = Drawn(zlib.compress(kept.drawer.encode(), level=1), kept.alarm)
    return Card(skill, usage, is_edited(skill), scope.is_recent(skill.main.modified_at), drawn)


def _creations(skill: Skill) -> list[Revision]:
    """List each time that a skill was made, since one can be deleted and made again."""
    return [revision for revision in skill.main.revisions if revision.action is Action.CREATED]


def _creations_by_the_agent(skill: Skill) -> list[Revision | None]:
    """None stands for a creation that only Hermes's counters know of."""
    if (creations := _creations(skill)) and not skill.shipped:
        return [creation for creation in creations if creation.actor.is_the_agent]
    return [skill.creation] if skill.status is Status.CREATED else []


def _domains(cards: list[Card]) -> list[Domain]:
    groups = defaultdict(list)
    for card in cards:
        groups[card.domain].append(card.is_edited)
    domains = (Domain(name, len(edited), sum(edited)) for name, edited in groups.items())
    return sorted(domains, key=lambda domain: (-domain.skills, domain.name))


def _write_skill(
    writer: Writer, skill: Skill, usage: SkillUse, named_by: list[Connection], effects: list[list[Figures]]
) -> _Kept:
    """Write a skill's own pages, and draw its drawer."""
    name, owner = skill.folder_name, Ref("skill", skill.path)
    uses = writer.excerpt("skills.use_row", skill.uses[::-1], tr("Uses of {name}", name=name), owner)
    lineages = [
        write_lineage(writer, TrackedFile(file, FileKind.SKILL, skill), "skills", uses=uses, usage=usage, effects=own)
        for file, own in zip(skill.files, effects, strict=True)
    ]
    frontmatter, text = _split(skill.main.last_text)
    links = writer.links_from("skills.html")

    def resolve(href: str) -> str | None:
        return links.file(posixpath.normpath(f"{skill.path}/{href.partition('#')[0]}"))

    files = [(skill.relative(lineage.file), lineage.file, lineage.alarm) for lineage in lineages]
    drawer = Drawer(
        anchor=skill_anchor(skill.path),
        usage=usage,
        lineage=lineages[0],
        creations=_creations(skill),
        frontmatter=frontmatter,
        body=render_markdown(text, resolve) if len(frontmatter) + len(text) <= _LONGEST_IN_A_DRAWER else None,
        uses=uses,
        files=writer.excerpt("skills.file_row", files, tr("Files of {name}", name=name), owner),
        named_by=writer.excerpt("sessions.connection_row", named_by, tr("What names {name}", name=name), owner),
    )
    html = str(writer.macro("skills.html", "parts/skill-drawer.html", "skill_drawer")(drawer))
    return _Kept(
        html, None if skill.is_gone else min(filter(None, (lineage.alarm for lineage in lineages)), default=None)
    )


def _named_by(scope: Scope) -> dict[str, list[Connection]]:
    """Gather the jobs and tasks that name a skill, by the name that they use."""
    found = defaultdict(list)
    for job in scope.profile.jobs:
        for name in job.skills:
            found[name].append(Connection(tr("Job"), Piece(job.name, ref=Ref("job", job.id))))
    for board, task in scope.tasks:
        for name in task.skills:
            found[name].append(Connection(tr("Task"), Piece(task.name, ref=Ref("task", task_key(board, task)))))
    return found


def _split(text: str) -> tuple[str, str]:
    text = plain(text)
    frontmatter, closed, body = text.removeprefix("---\n").partition("\n---\n")
    return (frontmatter, body) if closed and text.startswith("---\n") else ("", text)
