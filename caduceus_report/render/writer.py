"""Writing one profile's pages. A writer can be pickled, so a worker process can have one."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import jinja2
import msgspec
from markupsafe import Markup

from caduceus_report.fs import private
from caduceus_report.model import Ref
from caduceus_report.render.frame import Frame
from caduceus_report.render.links import Links
from caduceus_report.render.markup import finished
from caduceus_report.render.names import numbered, slug
from caduceus_report.render.theme import environment
from caduceus_report.wording.invisible import INVISIBLE
from caduceus_report.wording.times import Times

T = TypeVar("T")

_EXCERPT_ROWS = 20
_ROWS_PER_PAGE = 200


class Pager(NamedTuple):
    """`urls` maps page numbers, which count from 0, to their addresses."""

    current: int
    urls: dict[int, str]

    @property
    def shown(self) -> list[int | None]:
        """The ends and the neighbours, with None for each gap."""
        numbers, shown = list(self.urls), list[int | None]()
        here = numbers.index(self.current)
        for position, number in enumerate(numbers):
            is_near = position in (0, len(numbers) - 1) or abs(position - here) <= 3
            if is_near or shown[-1] is not None:
                shown.append(number if is_near else None)
        return shown


class Listing(NamedTuple):
    """One page of a long list. `all_rows` is a script with every row, which sorting and filtering load."""

    rows: list[Markup]
    total: int
    pager: Pager
    all_rows: str


class Excerpt(NamedTuple):
    """The first of `total` items, the macro in `rows/` that draws one, and the page with all if these are not."""

    macro: str
    first: Sequence[Any]
    total: int
    page: str | None


def write_file(folder: Path, path: str, content: bytes) -> None:
    target = folder / path
    try:
        file = private.create(target)
    except (FileNotFoundError, FileExistsError):  # the first in its folder, or a hand-made snapshot uses an id twice
        private.make_folder(target.parent)
        target.unlink(missing_ok=True)
        file = private.create(target)
    with file:
        file.write(content)


def as_script(data: object) -> bytes:
    """Data for a page to load later. On `file://` a script can be loaded where nothing can be fetched."""
    return b"caduceus.deliver(%s);\n" % msgspec.json.encode(data)


def as_embedded_json(data: object) -> Markup:
    """Write JSON for a `script` element. Invisible characters are escaped, so that they stay data."""
    text = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    return Markup(INVISIBLE.sub(lambda run: json.dumps(run[0])[1:-1], text))


@dataclass(frozen=True, eq=False)
class Writer:
    folder: Path
    theme: Path | None
    frame: Frame
    links: Links
    times: Times

    def links_from(self, page: str) -> Links:
        return self.links.seen_from(self.links.own.folder + page)

    def page(self, page: str, template: str, view: str, **context: Any) -> None:
        """`view` is the item of the navigation that the page belongs to, if any."""
        html = self._template(page, template).render(view=view, **context)
        write_file(self.folder, self.links.own.folder + page, finished(html))

    def listings(
        self, stem: str, macro: str, items: Sequence[T], size: int, fewest_pages: int = 1
    ) -> Iterator[tuple[str, Listing, Sequence[T]]]:
        """For each page of a list: its name, its rows as drawn by a macro in `rows/`, and its items."""
        links, (family, _, name) = self.links_from(stem), macro.partition(".")
        draw = getattr(self._template(stem, f"rows/{family}.html").module, name)
        rows = [draw(item) for item in items]
        count = max(-(-len(items) // size), fewest_pages)
        urls = {number: links.page(numbered(stem, number)) for number in range(count)}
        script = f"{stem}.{name}.js" if len(items) > size else ""
        if script:
            write_file(self.folder, self.links.own.folder + script, as_script([finished(row).decode() for row in rows]))
        for number in range(count):
            part = slice(number * size, (number + 1) * size)
            listing = Listing(rows[part], len(items), Pager(number, urls), script and links.page(script))
            yield numbered(stem, number), listing, items[part]

    def excerpt(self, macro: str, items: Sequence[Any], title: str, owner: Ref) -> Excerpt:
        """The start of a list that belongs to `owner`. A longer list gets pages of its own."""
        if len(items) <= _EXCERPT_ROWS:
            return Excerpt(macro, items, len(items), None)
        stem = f"lists/{slug(f'{title} {owner.kind} {owner.id}')}"
        for page, listing, _ in self.listings(stem, macro, items, _ROWS_PER_PAGE):
            self.page(page, "overflow.html", "", listing=listing, title=title, back=owner)
        return Excerpt(macro, items[:_EXCERPT_ROWS], len(items), numbered(stem, 0))

    def _template(self, page: str, name: str) -> jinja2.Template:
        return _environment(self, self.links_from(page).root).get_template(name)


@lru_cache(maxsize=8)
def _environment(writer: Writer, root: str) -> jinja2.Environment:
    """One for all the pages at one depth, whose links are the same, so that their macros are set up only once."""
    return environment(writer.theme, frame=writer.frame, link=replace(writer.links, root=root), t=writer.times)
