"""Plugins: what each declares and registers, whether it is on, and whether .env has its keys. None is imported."""

import re
from pathlib import Path

from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.files import MEGABYTE, children, display, exists, is_folder
from caduceus_report.hermes.config import Config
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.env import assignments
from caduceus_report.hermes.io.files import modified_at, read_text
from caduceus_report.hermes.io.records import Record, read_json, yaml_record
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.hermes.plugin_catalog import Catalog
from caduceus_report.hermes.plugin_code import registered
from caduceus_report.hermes.redaction import with_marks_quoted
from caduceus_report.hermes.skills.folders import EXCLUDED_FOLDERS
from caduceus_report.model import Cause, EnvKey, Plugin, PluginOrigin, PluginReason, SourceKind, Topic, Why

_MANIFESTS = ("plugin.yaml", "plugin.yml", "plugin.json")
_TEMPLATES = (".env.template", ".env.example")
NO_PLUGIN = re.compile(r"\.\w+-plugin|__.*__")  # such as `.claude-plugin`, the manifest for another agent
_FORMER_KEYS = {"langfuse": "observability/langfuse"}  # of plugins that were once bundled
_MOST_MODULES = 40
LARGEST_FILE = 2 * MEGABYTE  # parsing Python takes hundreds of times its size in memory


def read_plugins(context: Context, env_keys: dict[str, bool] | None) -> list[Plugin]:
    log = context.sources.open(SourceKind.PLUGINS, "plugins/", Topic.PLUGINS)
    roots = {PluginOrigin.BUNDLED: context.checkout / "plugins"} if context.checkout else {}
    plugins: dict[str, Plugin] = {}
    for origin, root in {**roots, PluginOrigin.USER: context.home / "plugins"}.items():
        with log.whole():
            for manifest in _manifests(root, log):
                plugin = _read_plugin(manifest, root, origin, context, log)
                plugins[plugin.key] = plugin  # the user's overrides a bundled one
                log.found(plugin.modified_at)
    known = {name for plugin in plugins.values() for name in _names(plugin)}
    for name in context.config.section("plugins").strings("enabled"):
        if name not in known and log.is_whole:
            plugins[name] = Plugin(name, name, origin=PluginOrigin.ELSEWHERE)
    catalog = Catalog(context, log)
    for plugin in plugins.values():
        if context.config.is_readable:
            plugin.enabled, plugin.reason = _is_on(plugin, context.config)
        if plugin.reason is PluginReason.PLUGINS_ENABLED and catalog.has_withdrawn(plugin):
            plugin.enabled, plugin.reason = False, PluginReason.WITHDRAWN
        for key in plugin.env:
            key.configured = None if env_keys is None else env_keys.get(key.name, False)
    return sorted(plugins.values(), key=lambda plugin: plugin.key)


def _manifests(root: Path, log: SourceLog, depth: int = 2) -> list[Path]:
    """A folder with no manifest is a category, and categories do not nest."""
    found = []
    for folder in children(root):
        if is_folder(folder) and folder.name not in EXCLUDED_FOLDERS and not NO_PLUGIN.fullmatch(folder.name):
            if manifest := next((folder / name for name in _MANIFESTS if exists(folder / name)), None):
                found.append(manifest)
            elif depth > 1:
                with log.item(display(folder.name)):
                    found += _manifests(folder, log, depth - 1)
    return found


def _read_plugin(manifest_path: Path, root: Path, origin: PluginOrigin, context: Context, log: SourceLog) -> Plugin:
    folder = manifest_path.parent
    relative = display(folder.relative_to(root))
    plugin = Plugin(relative, display(folder.name), origin=origin, path=display(folder))
    with log.item(display(relative, manifest_path.name)):
        try:
            plugin.modified_at = modified_at(manifest_path)
            _describe(plugin, _manifest(manifest_path, context, log))
        except Unreadable as error:
            plugin.problem = Cause(Why.IN_FILE, manifest_path.name, cause=error.cause)
            raise
    plugin.key = relative if "/" in relative else plugin.name
    with log.item(relative):
        files = children(folder)
        wanted = [path for path in files if path.name.lower() == "readme.md" or path.name in _TEMPLATES]
        for path in wanted + [path for path in files if path.suffix == ".py"][:_MOST_MODULES]:
            with log.item(display(relative, path.name)):
                _add_file(plugin, path.name, read_text(path, log, context.guard, LARGEST_FILE))
    plugin.tools, plugin.hooks = (list(dict.fromkeys(names)) for names in (plugin.tools, plugin.hooks))
    plugin.kind = plugin.kind or "standalone"
    return plugin


def _manifest(path: Path, context: Context, log: SourceLog) -> Record:
    if path.suffix == ".json":
        return read_json(path, log, context.guard)
    text = read_text(path, log, context.guard)
    return yaml_record(with_marks_quoted(text) if context.is_packed else text, log.current_item, log)


def _describe(plugin: Plugin, manifest: Record) -> None:
    plugin.name, plugin.kind = manifest.text("name").strip() or plugin.name, manifest.text("kind")
    plugin.version, plugin.author = manifest.text("version"), manifest.text("author")
    plugin.description = manifest.text("description").strip()
    plugin.tools = [name for name, _ in _named(manifest, "provides_tools")]
    plugin.hooks = [name for key in ("provides_hooks", "hooks") for name, _ in _named(manifest, key)]
    for key, required in (("requires_env", True), ("optional_env", False)):
        for name, description in _named(manifest, key):
            _add_key(plugin, EnvKey(name, required, description=description))


def _named(manifest: Record, key: str) -> list[tuple[str, str]]:
    """Items that are a name, or an object with a name and a description."""
    items = (Record(item if isinstance(item, dict) else {"name": item}) for item in manifest.items(key))
    return [(item.text("name").strip(), item.text("description").strip()) for item in items if item.text("name")]


def _add_key(plugin: Plugin, key: EnvKey) -> None:
    if all(known.name != key.name for known in plugin.env):
        plugin.env.append(key)


def _add_file(plugin: Plugin, name: str, text: str) -> None:
    if name in _TEMPLATES:
        _add_template(plugin, text)
    elif name.endswith(".py"):
        found = registered(text)
        plugin.tools += found["register_tool"]
        plugin.hooks += found["register_hook"]
        if name == "__init__.py" and not plugin.kind and "MemoryProvider" in text[:8192]:
            plugin.kind = "exclusive"
    else:
        plugin.readme = text


def _add_template(plugin: Plugin, text: str) -> None:
    """A template says that a key is required, if at all, in a comment beside it or above a group of keys."""
    is_group_required = False
    for line in assignments(text):
        comment = line.source.partition("#")[2].lower()
        is_required = "optional" not in comment and ("required" in comment or is_group_required)
        if line.name:
            _add_key(plugin, EnvKey(line.name, is_required))
        else:
            is_group_required = is_required


def _names(plugin: Plugin) -> set[str]:
    """The names by which the settings can refer to it."""
    return {plugin.key, plugin.name, _FORMER_KEYS.get(plugin.key, plugin.key)}


def _is_on(plugin: Plugin, config: Config) -> tuple[bool, PluginReason | None]:
    """Whether it is on, with the setting that decides it, or no reason where it is Hermes's default."""
    names = _names(plugin)
    lists = config.section("plugins")
    if names.intersection(lists.strings("disabled")):
        return False, PluginReason.PLUGINS_DISABLED
    for section, key in (("memory", "provider"), ("context", "engine")):
        if config.section(section).text(key) in names | {plugin.key.rpartition("/")[2]}:
            return True, PluginReason(f"{section}.{key}")
    if plugin.kind == "exclusive":
        return False, None
    if names.intersection(lists.strings("enabled")):
        return True, PluginReason.PLUGINS_ENABLED
    needs_no_listing = plugin.origin == "bundled" and plugin.kind in ("backend", "platform")
    return needs_no_listing or plugin.kind == "model-provider", None
