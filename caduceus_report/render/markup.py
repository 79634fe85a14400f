"""Escaping, and the few tags that we write differently from plain Markdown."""

import re
from collections.abc import MutableMapping
from typing import Any

from markupsafe import Markup, escape

from caduceus_report.wording.invisible import invisible_runs, visible

Env = MutableMapping[str, Any]  # what one Markdown text carries from block to block
_CANNOT_HOLD_TAGS = re.compile(r"(<(?:title|option)\b[^>]*>[^<]*|<[^>]*>)")


def escaped(text: str) -> str:
    """Escape text for use between tags, where quotes need no escaping. Transcripts are full of them."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def as_text(text: str) -> Markup:
    return Markup(escaped(text))


def finished(html: str) -> bytes:
    """Encode a page, or rows for one, with every invisible character spelled out."""
    if not any(invisible_runs(html)):
        return html.encode()
    parts = enumerate(_CANNOT_HOLD_TAGS.split(html))
    return "".join(visible(part, escape if odd % 2 else _as_invisible) for odd, part in parts).encode()


def _as_invisible(spelled: str) -> str:
    return f'<mark class="invisible">{escaped(spelled)}</mark>'


def heading_tag(written: int, env: Env) -> str:
    """Open a heading below the page's own two levels, and without skipping one."""
    env["heading"] = min(written + 2, env.get("heading", 2) + 1, 6)
    return f'<h{env["heading"]} class="h{written}">'


def cell_tag(tag: str, alignment: str) -> str:
    """Open a cell. Its alignment is a class, since the content security policy blocks a style attribute."""
    return f'<{tag} class="{alignment}">' if alignment else f"<{tag}>"


def code_block(info: str, code: str) -> str:
    label = f"<small>{escaped(info)}</small>" if info else ""
    return f"<pre>{label}<code>{escaped(code)}</code></pre>\n"
