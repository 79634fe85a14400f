"""Plugins, stock texts and versions."""

from caduceus_report.model import Component, PluginReason, StockSoul
from caduceus_report.wording.language import message, tr

_STOCK_SOULS = {
    StockSoul.DEFAULT: message("the default of Hermes 0.13 to 0.20"),
    StockSoul.INSTALLER: message("the old installer's template"),
    StockSoul.SHORT_INSTALLER: message("the old installer's short template"),
    StockSoul.DEFAULT_2026_08: message("the default since August 2026"),
    StockSoul.WINDOWS_DEFAULT_2026_08: message("the Windows default since August 2026"),
}
_COMPONENTS = {
    Component.HERMES: "Hermes",
    Component.DATABASE_SCHEMA: message("database schema"),
    Component.CONFIG: message("config"),
}


def stock_soul(stock: StockSoul) -> str:
    return tr(_STOCK_SOULS[stock]) if stock in _STOCK_SOULS else stock.value


def component(part: Component) -> str:
    return tr(_COMPONENTS[part]) if part in _COMPONENTS else part.value


def plugin_reason(reason: PluginReason | None) -> str:
    if reason is PluginReason.WITHDRAWN:
        return tr("withdrawn from Hermes's catalog")
    if reason in (PluginReason.PLUGINS_ENABLED, PluginReason.PLUGINS_DISABLED):
        return tr("listed in {setting}", setting=reason)
    return tr("selected by {setting}", setting=reason) if reason else ""
