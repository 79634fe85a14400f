"""A whole home, read once. Transcripts are handed on one at a time; all else is returned, unmasked."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from caduceus_report.fs.files import why_unlisted
from caduceus_report.fs.git import Repositories
from caduceus_report.hermes.channels import channel_identities
from caduceus_report.hermes.config import Config, hermes_version
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.cron.jobs import read_cron
from caduceus_report.hermes.env import read_env_keys
from caduceus_report.hermes.evidence.harvest import Harvest
from caduceus_report.hermes.git_history import GitHistory
from caduceus_report.hermes.histories import read_histories
from caduceus_report.hermes.hooks import read_hooks, read_mcp_servers
from caduceus_report.hermes.io.clock import Clock
from caduceus_report.hermes.io.source_log import Sources, with_common_cause
from caduceus_report.hermes.kanban import link_sessions, read_boards
from caduceus_report.hermes.layout import Layout
from caduceus_report.hermes.package import excuse_missing_blobs, package_source
from caduceus_report.hermes.plugins import read_plugins
from caduceus_report.hermes.sessions.prompts import split_prompt
from caduceus_report.hermes.sessions.reader import SessionReader
from caduceus_report.lineage.owners import give_each_file_one_owner
from caduceus_report.model import (
    Board,
    Component,
    Place,
    Profile,
    PromptPart,
    Session,
    Snapshot,
    Source,
    SourceKind,
    Topic,
    Transcript,
    Why,
)

# Given a session, its transcript, its system prompt, and how many sessions the profile has.
SessionSink = Callable[[Session, Transcript, list[PromptPart], int], None]


@dataclass
class Reading:
    profiles: list[Profile] = field(default_factory=list)
    boards: list[Board] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    binaries: dict[str, bytes] = field(default_factory=dict)


class HomeReader:
    """Making one reads the `.env` files, whose key names masking needs before the first transcript."""

    def __init__(self, layout: Layout, profile: str | None, baseline: Path | None, zone: tzinfo, now: float) -> None:
        self._layout, self._zone, self._now = layout, zone, now
        self._baseline = layout.baseline(baseline)
        self._homes = layout.select(profile)
        self._sources = {name: Sources() for name in layout.profiles}
        self._env_keys = {
            name: read_env_keys(home, self._sources[name].open(SourceKind.ENV_KEYS, ".env", Topic.SETTINGS))
            for name, home in layout.profiles.items()
        }
        self._created_in: dict[str, Place] = {}
        self._binaries: dict[str, bytes] = {}

    @property
    def env_keys(self) -> set[str]:
        return {key for keys in self._env_keys.values() for key in keys or ()}

    def read(self, sink: SessionSink, previous: Snapshot | None, skips_unchanged_sessions: bool = False) -> Reading:
        with Repositories(within=self._layout.root if self._layout.package else None) as repositories:
            contexts = (self._context(name, previous, repositories) for name in self._homes)
            profiles = [self._read_profile(context, sink, skips_unchanged_sessions) for context in contexts]
        sources = Sources()
        if problem := self._layout.profiles_problem():
            sources.open(SourceKind.PROFILES, "profiles/", Topic.SESSIONS).problem("profiles/", problem)
        boards = read_boards(self._layout.root, self._layout.guard, sources)
        link_sessions(boards, profiles, self._created_in)
        reading = Reading(profiles, boards, sources.close(), self._binaries)
        if package := self._layout.package:
            reading.sources.append(package_source(package))
            if package.left_out is Why.LEFT_OUT_OF_EXPORT:
                excuse_missing_blobs(profiles[0].sources)
        return reading

    def _context(self, name: str, previous: Snapshot | None, repositories: Repositories) -> Context:
        home, sources, is_packed = self._homes[name], self._sources[name], self._layout.package is not None
        return Context(
            name=name,
            home=home,
            checkout=self._layout.checkout(),
            baseline=self._baseline,
            guard=self._layout.guard,
            config=Config(home, sources.open(SourceKind.SETTINGS, "config.yaml", Topic.SETTINGS), is_packed),
            clock=Clock(self._zone),
            sources=sources,
            now=self._now,
            previous=previous.profile(name) if previous else None,
            git=GitHistory(home, repositories, self._layout.guard, sources, self._now),
            binaries=self._binaries,
            is_packed=is_packed,
        )

    def _read_profile(self, context: Context, sink: SessionSink, skips_unchanged_sessions: bool) -> Profile:
        place = self._layout.place_of(context.home)
        profile = Profile(context.name, place, context.now, settings=context.config.settings())
        reader = SessionReader(context.home, context.guard, context.clock, context.sources)
        harvest = Harvest()
        known = context.previous.sessions if context.previous and skips_unchanged_sessions else []
        with closing(reader.conversations(known)) as conversations:  # closing removes the private copy
            for conversation in conversations:
                session = conversation.session
                harvest.take(conversation)
                prompt = split_prompt(conversation.prompt) if conversation.prompt else []
                sink(session, Transcript(context.name, session.id, conversation.messages), prompt, reader.total)
                profile.sessions.append(session)
        self._created_in |= harvest.created_in
        cron = read_cron(context, profile.sessions)
        for job in cron.jobs:
            job.created_in = harvest.created_in.get(job.id)
        profile.jobs = cron.jobs
        profile.identities = sorted(
            reader.identities | cron.identities | channel_identities(context.home, context.guard)
        )
        profile.env_keys = self._env_keys[context.name] or {}
        profile.plugins = read_plugins(context, self._env_keys[context.name])
        read_histories(context, profile, harvest.notes)
        if context.previous is None:  # else the merge does, which first needs the chains as they were traced
            give_each_file_one_owner(profile)
        profile.hooks = read_hooks(context)
        profile.mcp_servers = read_mcp_servers(context.config, profile.sessions)
        versions = {
            Component.HERMES: hermes_version(context.checkout, context.guard),
            Component.DATABASE_SCHEMA: reader.schema_version,
            Component.CONFIG: context.config.root.text("_config_version"),
        }
        profile.versions = {name: version for name, version in versions.items() if version}
        context.file_times.forget_reset(profile)
        profile.sources = context.sources.close()
        if cause := why_unlisted(context.home):
            profile.sources = with_common_cause(profile.sources, profile.path, cause)
        return profile
