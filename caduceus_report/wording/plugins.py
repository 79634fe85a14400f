"""The words of the Plugins and Sources pages."""

from caduceus_report.model import EnvKey, Plugin, PluginOrigin, SourceState
from caduceus_report.wording.language import message, tr, trn
from caduceus_report.wording.terms import Terms

SWITCHES = Terms({"on": message("on"), "off": message("off"), "unknown": message("unknown")})
ORIGINS = Terms(
    {
        PluginOrigin.BUNDLED: message("shipped with Hermes"),
        PluginOrigin.USER: message("installed in the home"),
        PluginOrigin.ELSEWHERE: message("installed elsewhere"),
    }
)
HOOK_KINDS = Terms({"gateway": message("gateway hook"), "shell": message("shell hook")})
SOURCE_STATES = Terms(
    {
        SourceState.READ: message("read"),
        SourceState.PARTIAL: message("partial"),
        SourceState.UNREADABLE: message("unreadable"),
        SourceState.ABSENT: message("absent"),
    }
)


def key_state(key: EnvKey) -> str:
    if key.configured is None:
        return tr("unknown, since .env could not be read")
    if key.configured:
        return tr("configured")
    return tr("required") if key.required else tr("optional")


def summary(plugins: list[Plugin]) -> str:
    if not plugins:
        return tr("What extends the agent: plugins, MCP servers and hooks.")
    if any(plugin.enabled is None for plugin in plugins):
        return trn(
            "{count} plugin; whether it is on could not be read.",
            "{count} plugins; which are on could not be read.",
            len(plugins),
        )
    total = trn("{count} plugin", "{count} plugins", len(plugins))
    on = sum(bool(plugin.enabled) for plugin in plugins)
    said = trn("{count} of {plugins} is on.", "{count} of {plugins} are on.", on, plugins=total)
    if lacking := sum(plugin.is_unconfigured for plugin in plugins):
        said += " " + trn("{count} of those lacks a required key.", "{count} of those lack a required key.", lacking)
    return said


def calls(total: int, sessions: int, is_known: bool) -> str:
    if not total:
        return tr("no call on record") if is_known else tr("calls unknown")
    within = trn("{count} session", "{count} sessions", sessions)
    return trn("{count} call in {sessions}", "{count} calls in {sessions}", total, sessions=within)


def calls_to(name: str) -> str:
    return tr("Calls to {name}", name=name)
