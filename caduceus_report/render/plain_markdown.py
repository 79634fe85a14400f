"""A shortcut past the parser for the plainest Markdown, which is most of what a model writes.

It takes only what can be read in one way, and gives the same HTML as the parser, in a fraction of the time.
"""

import re
from collections.abc import Callable, Iterator

from caduceus_report.render.markup import Env, cell_tag, code_block, escaped, heading_tag

_CODE = r"`[^`\s](?:[^`\n]*[^`\s])?`(?!`)"
_STRESSED = r"[^\W_](?:[^\\`*_\[\]<>&~\n\r\0]*[^\W_])?"
_BOLD = rf"(?<![\w*])\*\*{_STRESSED}(?:\*\*(?![\w*])|[:.!?]\*\*(?= |\Z))"
_ITALIC = rf"(?<![\w*])\*{_STRESSED}\*(?![\w*])"
_LABEL, _URL = r"[^\\`*_\[\]<>&~\n\r\0]+", r"https?://[a-z0-9.-]{1,60}(?:/[A-Za-z0-9_./-]*)?"
_LINK = rf"(?<!!)\[{_LABEL}\]\({_URL}\)"
_LONE_SIGN = r"(?<=[^\W_])_(?=[^\W_])|~(?!~)|&(?![#\w]+;)|<(?![^\s<>]*[:@])|\[|\](?!\()"  # one that starts nothing
_INLINE = re.compile(rf"(?:[^\\`*_\[\]<&~\n\r\0]++|{_CODE}|{_BOLD}|{_ITALIC}|{_LINK}|{_LONE_SIGN})*+")
_MARKED = re.compile(rf"`([^`]+)`|\*\*([^*]+)\*\*|\*([^*]+)\*|\[({_LABEL})\]\(({_URL})\)")
_TAGS = ("code", "strong", "em")

# Each stands in the first column between blank lines, where it ends whatever list, quote or table came before.
_BLOCK = re.compile(
    r"""(?:\A|(?<=\n\n))
    (?: (?P<paragraph> [^\W\d].*+ )
      | (?P<heading>   \#{1,6}\ [^#\n]++ )
      | (?P<fence>     ```[\w+-]*\n (?:(?![ \t]*```).*+\n)*+ ``` )
      | (?P<table>     \|.*+\n \|(?:\ ?:?-+:?\ ?\|)++ (?:\n\|.*+)++ )
      | (?P<list>      -\ .++(?:\n-\ .++)*+ | 1\.\ .++(?:\n[0-9]{1,3}\.\ .++)*+ ) (?=\n\n[A-Za-z#`|]|\n?\Z)
    )(?=\n\n|\n?\Z)""",
    re.VERBOSE,
)
_ALIGNMENTS = {(False, False): "", (True, False): "left", (False, True): "right", (True, True): "center"}


class _NotPlain(Exception):
    pass


def inline(text: str) -> str | None:
    """Render a text with no markup but `code` and **bold**, or give None for any other."""
    return _MARKED.sub(_marked, escaped(text)) if _INLINE.fullmatch(text) else None


def _marked(found: re.Match[str]) -> str:
    *spans, label, url = found.groups()
    if url:
        return f'<a href="{url}" rel="noreferrer">{label}</a>'
    return next(f"<{tag}>{text}</{tag}>" for tag, text in zip(_TAGS, spans, strict=True) if text)


def blocks(text: str, env: Env, parse: Callable[[str, Env], str]) -> Iterator[str]:
    """The HTML of a text in pieces. What lies between its plain blocks goes to `parse`."""
    done = 0
    for block in () if "\r" in text or "\0" in text else _BLOCK.finditer(text):
        between = text[done : block.start()]
        is_adjacent = not between.strip("\n")
        if "```" in between or "~~~" in between:  # this block may lie inside some other fence
            break
        if block["list"] and not is_adjacent:  # it may go on with a list before it
            continue
        try:
            html = _WRITERS[block.lastgroup or ""](block[0])
        except _NotPlain:
            continue
        if not is_adjacent:
            yield parse(between, env)
        yield f"{heading_tag(block[0].index(' '), env)}{html}</h{env['heading']}>\n" if block["heading"] else html
        done = block.end()
    if text[done:].strip("\n"):
        yield parse(text[done:], env)


def _words(text: str) -> str:
    if text != text.strip() or (html := inline(text)) is None:
        raise _NotPlain
    return html


def _line(text: str) -> str:
    """Anything else at its start might open a block of its own."""
    if not (text[:1].isalpha() or not text[:1].isascii() or text.startswith(("`", "**"))):
        raise _NotPlain
    return _words(text)


def _fence(block: str) -> str:
    info, _, code = block[3:-3].partition("\n")
    return code_block(info, code)


def _list(block: str) -> str:
    tag = "ul" if block.startswith("-") else "ol"
    items = "".join(f"<li>{_line(line.partition(' ')[2])}</li>\n" for line in block.split("\n"))
    return f"<{tag}>\n{items}</{tag}>\n"


def _table(block: str) -> str:
    lines = block.split("\n")
    head, rule, *body = ([cell.strip(" ") for cell in line[1:-1].split("|")] for line in lines)
    if (
        any(len(cells) != len(rule) for cells in (head, *body))
        or "\\" in block
        or not all(line[1:].endswith("|") for line in lines)
    ):
        raise _NotPlain
    alignments = [_ALIGNMENTS[cell.startswith(":"), cell.endswith(":")] for cell in rule]

    def row(tag: str, cells: list[str]) -> str:
        pairs = zip(alignments, cells, strict=True)
        return "<tr>\n" + "".join(f"{cell_tag(tag, way)}{_words(cell)}</{tag}>\n" for way, cell in pairs) + "</tr>\n"

    rows = "".join(row("td", cells) for cells in body)
    return f"<table>\n<thead>\n{row('th', head)}</thead>\n<tbody>\n{rows}</tbody>\n</table>\n"


_WRITERS: dict[str, Callable[[str], str]] = {
    "paragraph": lambda block: f"<p>{_line(block)}</p>\n",
    "heading": lambda block: _line(block.partition(" ")[2]),
    "fence": _fence,
    "table": _table,
    "list": _list,
}
