"""What the terminal says of a report that was written."""

from caduceus_report.wording.language import tr


def is_private() -> str:
    return tr(
        "This report is private: it holds your conversations and memory. For a ticket, use `caduceus-report share`."
    )


def no_browser() -> str:
    return tr("no browser could be started; open the file above yourself")


def no_charts() -> str:
    return tr(
        "ECharts could not be fetched when this package was installed, so charts are shown as tables; "
        "reinstall it where npm packages can be downloaded"
    )
