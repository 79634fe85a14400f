"""Markdown from the home as HTML. It is untrusted, so: no raw HTML, no images, few kinds of link, and no text lost."""

import re
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup, escape

LONGEST = 300_000
MOST_BRACKETS = 2000
MOST_TABLE_CELLS = 20_000
_DEEPEST = 60
_FOLLOWABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_CELL_BORDER = re.compile(r"(?<!\\)\|")

# Most text has no markup but `code` and **bold**, and the parser spends most of its time finding that out.
_CODE = r"`[^`\s](?:[^`\n]*[^`\s])?`(?!`)"
_BOLD = r"(?<![\w*])\*\*[^\W_](?:[^\\`*_\[\]<>&~\n]*[^\W_])?\*\*(?![\w*])"
_SIMPLE = re.compile(rf"(?:[^\\`*_\[\]<&~\n\r\0]++|{_CODE}|{_BOLD}|(?<=[^\W_])_(?=[^\W_]))*+")
_MARKED = re.compile(r"`([^`]+)`|\*\*([^*]+)\*\*")
# A one-line paragraph or a fence, in the first column and between blank lines. Either ends any list, quote or table.
_PLAIN_BLOCK = re.compile(
    r"(?:\A|(?<=\n\n))"
    r"(?:(?P<line>\w.*+)(?<!\s)|```(?P<info>[\w+-]*)\n(?P<code>(?:(?![ \t]*```).*+\n)*+)```)"
    r"(?=\n\n|\n?\Z)"
)

Resolver = Callable[[str], str | None]


def as_text(text: str) -> Markup:
    """Escaped for use between tags, where quotes need no escaping. Transcripts are full of them."""
    return Markup(escaped(text))


def escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def render_markdown(text: str, resolve: Resolver | None = None, keep_breaks: bool = False) -> Markup:
    """`resolve` gives the URL for a relative link; one that leads nowhere is shown as text."""
    env = {"resolve": resolve, "keep_breaks": keep_breaks}
    if len(text) > LONGEST or text.count("[") > MOST_BRACKETS or text.count("|") > MOST_TABLE_CELLS:
        return Markup(_as_written(text))
    return Markup("".join(_blocks(text, env)))


def _blocks(text: str, env: dict[str, Any]) -> Iterator[str]:
    """Only what lies between the plain blocks goes to the parser."""
    done = 0
    for block in () if "\r" in text or "\0" in text else _PLAIN_BLOCK.finditer(text):
        line, between = block["line"], text[done : block.start()]
        if line and not (line[0].isalpha() and _SIMPLE.fullmatch(line)):
            continue
        if "```" in between or "~~~" in between:  # this block may lie inside some other fence
            break
        if between.strip("\n"):
            yield _parsed(between, env)
        yield f"<p>{_simple_html(line)}</p>\n" if line else _code_block(block["info"], block["code"])
        done = block.end()
    if text[done:].strip("\n"):
        yield _parsed(text[done:], env)


def _parsed(text: str, env: dict[str, Any]) -> str:
    tokens = _PARSER.parse(text, env)
    return _as_written(text) if _loses_text(tokens, text) else _PARSER.renderer.render(tokens, _PARSER.options, env)


def _as_written(text: str) -> str:
    return f'<pre class="plain">{escaped(text)}</pre>'


def _code_block(info: str, code: str) -> str:
    label = f"<small>{escaped(info)}</small>" if info else ""
    return f"<pre>{label}<code>{escaped(code)}</code></pre>\n"


def _simple_html(text: str) -> str:
    return _MARKED.sub(lambda m: f"<code>{m[1]}</code>" if m[1] else f"<strong>{m[2]}</strong>", escaped(text))


def _loses_text(tokens: list[Token], text: str) -> bool:
    """The parser drops whatever is nested too deeply, and cells that a table's header has no column for."""
    for token in tokens:
        if token.level >= _DEEPEST:
            return True
        if token.type == "table_open" and token.map:
            rows = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")[token.map[0] : token.map[1]]
            widths = [len(_CELL_BORDER.split(row.strip(" \t>").strip("|"))) for row in rows]
            if max(widths) > widths[0]:
                return True
    return False


def _parse_inline(state: StateCore) -> None:
    for token in state.tokens:
        if token.type != "inline":
            continue
        if _SIMPLE.fullmatch(token.content):
            token.children = [Token("html_inline", "", 0, content=_simple_html(token.content))]
        else:
            token.children = []
            state.md.inline.parse(token.content, state.md, state.env, token.children)


class _Renderer(RendererHTML):
    def heading_open(self, tokens: Sequence[Token], index: int, options: Any, env: MutableMapping[str, Any]) -> str:
        """Below the page's own two levels, and without skipping one."""
        written = int(tokens[index].tag[1])
        env["heading"] = min(written + 2, env.get("heading", 2) + 1, 6)
        return f'<h{env["heading"]} class="h{written}">'

    def heading_close(self, tokens: Sequence[Token], index: int, options: Any, env: MutableMapping[str, Any]) -> str:
        return f"</h{env['heading']}>\n"

    def th_open(self, tokens: Sequence[Token], index: int, options: Any, env: MutableMapping[str, Any]) -> str:
        """Alignment comes as a style attribute, which the content security policy would block."""
        alignment = str(tokens[index].attrs.get("style", "")).removeprefix("text-align:")
        return f'<{tokens[index].tag} class="{alignment}">' if alignment else f"<{tokens[index].tag}>"

    td_open = th_open

    def softbreak(self, tokens: Sequence[Token], index: int, options: Any, env: MutableMapping[str, Any]) -> str:
        return "<br>\n" if env["keep_breaks"] else "\n"

    def fence(self, tokens: Sequence[Token], index: int, options: Any, env: MutableMapping[str, Any]) -> str:
        return _code_block(tokens[index].info.strip(), tokens[index].content)

    def image(self, tokens: Sequence[Token], index: int, options: Any, env: MutableMapping[str, Any]) -> str:
        token = tokens[index]
        words = filter(None, (token.content, unquote(str(token.attrs["src"])), str(token.attrs.get("title", ""))))
        return f'<span class="soft">[image: {escaped(", ".join(words))}]</span>'

    def link_open(self, tokens: Sequence[Token], index: int, options: Any, env: MutableMapping[str, Any]) -> str:
        href, title = str(tokens[index].attrs["href"]), tokens[index].attrs.get("title")
        url = href if _FOLLOWABLE.match(href) else env["resolve"] and env["resolve"](unquote(href))
        aside = "" if url else f' <span class="soft">({escaped(unquote(href))})</span>'
        env["link_end"] = ("</a>" if url else aside) + (f" ({escaped(str(title))})" if title else "")
        return f'<a href="{escape(url)}" rel="noreferrer">' if url else ""

    def link_close(self, tokens: Sequence[Token], index: int, options: Any, env: MutableMapping[str, Any]) -> str:
        return str(env["link_end"])


def _make_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST + 10}, renderer_cls=_Renderer)
    parser.enable(["table", "strikethrough"]).disable("reference")  # a definition that nothing uses would vanish
    parser.core.ruler.at("inline", _parse_inline)
    return parser


_PARSER = _make_parser()
