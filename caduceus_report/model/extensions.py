"""What extends the agent: plugins, MCP servers and hooks."""

from caduceus_report.model.base import Model, Time, Word
from caduceus_report.model.sources import Cause


class EnvKey(Model):
    """A key that a plugin asks for.

    `configured` says that .env gives the key a value; it is null when .env could not be read.
    """

    name: str
    required: bool = False
    configured: bool | None = None
    description: str = ""


class PluginOrigin(Word):
    BUNDLED = "bundled"
    USER = "user"
    ELSEWHERE = "elsewhere"
    NONE = ""


class PluginReason(Word):
    """The setting that turns a plugin on or off, or that Hermes's catalog has withdrawn it."""

    PLUGINS_ENABLED = "plugins.enabled"
    PLUGINS_DISABLED = "plugins.disabled"
    MEMORY_PROVIDER = "memory.provider"
    CONTEXT_ENGINE = "context.engine"
    WITHDRAWN = "withdrawn"


class Plugin(Model):
    """A plugin.

    `enabled` is null when the configuration could not be read. The lists of tools and hooks may be incomplete.
    """

    key: str
    name: str = ""
    version: str = ""
    description: str = ""
    author: str = ""
    kind: str = ""
    origin: PluginOrigin = PluginOrigin.NONE
    path: str = ""
    enabled: bool | None = None
    reason: PluginReason | None = None
    tools: list[str] = []
    hooks: list[str] = []
    env: list[EnvKey] = []
    readme: str = ""
    modified_at: Time | None = None
    problem: Cause | None = None

    @property
    def missing_keys(self) -> list[str]:
        return [key.name for key in self.env if key.required and key.configured is False]

    @property
    def is_unconfigured(self) -> bool:
        """Turned on by the user, but without a key that it requires."""
        return bool(self.enabled and self.missing_keys) and not self.is_built_in

    @property
    def is_built_in(self) -> bool:
        """Bundled, and on or off by Hermes's default rather than by the user's choice."""
        return self.origin == "bundled" and not self.reason


class McpServer(Model):
    """An MCP server.

    `target` is the program's name or the server's host: arguments, paths and headers can hold secrets.
    """

    name: str
    enabled: bool = True
    transport: str = ""
    target: str = ""
    env_names: list[str] = []
    tools: list[str] = []


class Hook(Model):
    name: str
    kind: str
    events: list[str] = []
    description: str = ""
    approved: bool | None = None
    matcher: str = ""
