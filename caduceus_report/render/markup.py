"""Escaping, and the few tags that we write differently from plain Markdown."""

from collections.abc import MutableMapping
from typing import Any

from markupsafe import Markup

Env = MutableMapping[str, Any]  # what one Markdown text carries from block to block


def escaped(text: str) -> str:
    """For use between tags, where quotes need no escaping. Transcripts are full of them."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def as_text(text: str) -> Markup:
    return Markup(escaped(text))


def heading_tag(written: int, env: Env) -> str:
    """Below the page's own two levels, and without skipping one."""
    env["heading"] = min(written + 2, env.get("heading", 2) + 1, 6)
    return f'<h{env["heading"]} class="h{written}">'


def cell_tag(tag: str, alignment: str) -> str:
    """A class, since the content security policy blocks a style attribute."""
    return f'<{tag} class="{alignment}">' if alignment else f"<{tag}>"


def code_block(info: str, code: str) -> str:
    label = f"<small>{escaped(info)}</small>" if info else ""
    return f"<pre>{label}<code>{escaped(code)}</code></pre>\n"
