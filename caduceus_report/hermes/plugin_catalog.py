"""The plugins that Hermes's catalog has withdrawn, and that it no longer loads even where they are enabled."""

import re

from caduceus_report.fs.parsers import parse_json
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.io.files import LARGEST_RECORDS, read_text
from caduceus_report.hermes.io.records import Record, read_json, yaml_record
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.model import Plugin, PluginOrigin

_SHIPPED_LIST = "plugin-catalog/removed.yaml"
_FETCHED_LIST = "cache/plugin-catalog.json"
_INSTALLS = "plugins/.install-metadata.json"


class Catalog:
    def __init__(self, context: Context, log: SourceLog) -> None:
        removed: list[Record] = []
        self._installs = Record({})
        with log.item(_FETCHED_LIST):  # the guard keeps out all of `cache/`; only names are taken from this file
            fetched = read_text(context.home / _FETCHED_LIST, log, None, LARGEST_RECORDS)
            removed += Record.of(parse_json(fetched)).records("removed")
        if context.checkout:
            with log.item(_SHIPPED_LIST):
                shipped = read_text(context.checkout / _SHIPPED_LIST, log, context.guard)
                removed += yaml_record(shipped, _SHIPPED_LIST, log).records("removed")
        if removed:
            with log.item(_INSTALLS):
                self._installs = read_json(context.home / _INSTALLS, log, context.guard).quiet()
        self._withdrawn = {name for entry in removed for name in (entry.text("name"), _repository(entry.text("repo")))}

    def has_withdrawn(self, plugin: Plugin) -> bool:
        folder = plugin.path.rpartition("/")[2]
        install = self._installs.record(folder) or self._installs.record(plugin.name)
        names = {plugin.name, folder, _repository(install.text("source"))} - {""}
        is_exempt = plugin.origin is PluginOrigin.BUNDLED or install.flag("allow_removed")
        return not is_exempt and not names.isdisjoint(self._withdrawn)


def _repository(address: str) -> str:
    """The same for its HTTPS and its SSH address."""
    return re.sub(r"^\w+://|[^/@]*@|(?:\.git)?/?(?:#.*)?$", "", address.strip().lower()).replace(":", "/")
