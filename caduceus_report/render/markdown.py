"""Markdown from the home as HTML. It is untrusted, so: no raw HTML, no images, few kinds of link, and no text lost."""

import re
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup, escape

from caduceus_report.model import universal_newlines
from caduceus_report.render import plain_markdown
from caduceus_report.render.markup import Env, cell_tag, code_block, escaped, heading_tag
from caduceus_report.wording.language import tr

LONGEST = 300_000
MOST_BRACKETS = 2000
MOST_TABLE_CELLS = 20_000
_DEEPEST = 60
_FOLLOWABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_CELL_BORDER = re.compile(r"(?<!\\)\|")
# Hermes puts a line of its own above a skill that it sends. The frontmatter would then be read as a heading.
_FRONTMATTER_WITHIN = re.compile(r"\A(\[[^\n]*\n\n?)---\n(name:(?:(?!```).){0,4000}?\n)---\n", re.DOTALL)

Resolver = Callable[[str], str | None]


def render_markdown(text: str, resolve: Resolver | None = None, keep_breaks: bool = False) -> Markup:
    """Render a text. `resolve` gives the URL for a relative link; one that leads nowhere is shown as text."""
    text = text.removeprefix("\ufeff")
    if len(text) > LONGEST or text.count("[") > MOST_BRACKETS or text.count("|") > MOST_TABLE_CELLS:
        return Markup(_as_written(text))
    if "\n---\nname:" in text:
        text = _FRONTMATTER_WITHIN.sub(r"\1```yaml\n\2```\n", text)
    env = {"resolve": resolve, "keep_breaks": keep_breaks}
    return Markup("".join(plain_markdown.blocks(text, env, _parsed)))


def as_inline(line: str) -> Markup:
    """Render a line whose markup is of the plainest kind, and show any other as written."""
    return Markup(plain_markdown.inline(line) or escaped(line))


def _parsed(text: str, env: Env) -> str:
    tokens = _PARSER.parse(text, env)
    return _as_written(text) if _loses_text(tokens, text) else _PARSER.renderer.render(tokens, _PARSER.options, env)


def _as_written(text: str) -> str:
    return f'<pre class="plain">{escaped(text)}</pre>'


def _loses_text(tokens: list[Token], text: str) -> bool:
    """The parser drops whatever is nested too deeply, and cells that a table's header has no column for."""
    for token in tokens:
        if token.level >= _DEEPEST:
            return True
        if token.type == "table_open" and token.map:
            rows = universal_newlines(text).split("\n")[token.map[0] : token.map[1]]
            widths = [len(_CELL_BORDER.split(row.strip(" \t>").strip("|"))) for row in rows]
            if max(widths) > widths[0]:
                return True
    return False


def _parse_inline(state: StateCore) -> None:
    for token in state.tokens:
        if token.type != "inline":
            continue
        if (html := plain_markdown.inline(token.content)) is not None:
            token.children = [Token("html_inline", "", 0, content=html)]
        else:
            token.children = []
            state.md.inline.parse(token.content, state.md, state.env, token.children)


class _Renderer(RendererHTML):
    def heading_open(self, tokens: Sequence[Token], index: int, options: Any, env: Env) -> str:
        return heading_tag(int(tokens[index].tag[1]), env)

    def heading_close(self, tokens: Sequence[Token], index: int, options: Any, env: Env) -> str:
        return f"</h{env['heading']}>\n"

    def th_open(self, tokens: Sequence[Token], index: int, options: Any, env: Env) -> str:
        return cell_tag(tokens[index].tag, str(tokens[index].attrs.get("style", "")).removeprefix("text-align:"))

    td_open = th_open

    def softbreak(self, tokens: Sequence[Token], index: int, options: Any, env: Env) -> str:
        return "<br>\n" if env["keep_breaks"] else "\n"

    def fence(self, tokens: Sequence[Token], index: int, options: Any, env: Env) -> str:
        return code_block(tokens[index].info.strip(), tokens[index].content)

    def image(self, tokens: Sequence[Token], index: int, options: Any, env: Env) -> str:
        token = tokens[index]
        words = filter(None, (token.content, unquote(str(token.attrs["src"])), str(token.attrs.get("title", ""))))
        return f'<span class="soft">{escaped(tr("[image: {about}]", about=", ".join(words)))}</span>'

    def link_open(self, tokens: Sequence[Token], index: int, options: Any, env: Env) -> str:
        href, title = str(tokens[index].attrs["href"]), tokens[index].attrs.get("title")
        url = href if _FOLLOWABLE.match(href) else env["resolve"] and env["resolve"](unquote(href))
        aside = "" if url else f' <span class="soft">({escaped(unquote(href))})</span>'
        env["link_end"] = ("</a>" if url else aside) + (f" ({escaped(str(title))})" if title else "")
        return f'<a href="{escape(url)}" rel="noreferrer">' if url else ""

    def link_close(self, tokens: Sequence[Token], index: int, options: Any, env: Env) -> str:
        return str(env["link_end"])


def _make_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST + 10}, renderer_cls=_Renderer)
    parser.enable(["table", "strikethrough"]).disable("reference")  # a definition that nothing uses would vanish
    parser.core.ruler.at("inline", _parse_inline)
    return parser


_PARSER = _make_parser()
