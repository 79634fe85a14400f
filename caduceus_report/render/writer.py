"""Writing one profile's pages. A writer can be pickled, so a worker process can have one."""

import gc
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import jinja2
import msgspec
from markupsafe import Markup

from caduceus_report.model import Ref
from caduceus_report.render.frame import VIEW_NAMES, Frame
from caduceus_report.render.links import Links
from caduceus_report.render.markup import finished
from caduceus_report.render.names import numbered, slug
from caduceus_report.render.output import Output, digest_of
from caduceus_report.render.reuse import makers_digest, reused
from caduceus_report.render.theme import environment
from caduceus_report.wording.invisible import INVISIBLE
from caduceus_report.wording.times import Times

T = TypeVar("T")

_EXCERPT_ROWS = 20
_ROWS_PER_PAGE = 200


class Pager(NamedTuple):
    """The links between a list's pages. `urls` maps page numbers, which count from 0, to their addresses."""

    current: int
    urls: dict[int, str]

    @property
    def shown(self) -> list[int | None]:
        """The numbers of the first, the last and the nearby pages, with None for each gap."""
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


def as_script(data: object) -> bytes:
    """Wrap data for a page to load later. On `file://` a script can be loaded where nothing can be fetched."""
    return b"caduceus.deliver(%s);\n" % msgspec.json.encode(data)


def _for_a_script(row: Markup) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(finished(row).decode()))


def as_embedded_json(data: object) -> Markup:
    """Write JSON for a `script` element. Invisible characters are escaped, so that they stay data."""
    text = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    return Markup(INVISIBLE.sub(lambda run: json.dumps(run[0])[1:-1], text))


@dataclass(frozen=True, eq=False)
class Writer:
    """Writes one profile's pages. `daily` holds the words of the frame that change from day to day."""

    output: Output
    theme: Path | None
    frame: Frame
    links: Links
    times: Times
    daily: dict[str, str]

    def write(self, path: str, content: bytes) -> None:
        self.output.write(self.links.own.folder + path, content)

    def reused(self, inputs: object, work: Callable[[], T], result_type: Any) -> T:
        """Do `work`, unless the last build did it with the same `inputs`; then keep its files and give its result.

        Besides `inputs`, the work may depend on the frame and on links, but not on the snapshot's time.
        """
        return reused(self.output, self.links, (self._setting, inputs), work, result_type)

    @cached_property
    def _setting(self) -> str:
        year = self.times.local(self.times.now).year  # other years are written out
        setting = makers_digest(self.theme), self.frame, self.links.own.home, self.times.zone, year
        return digest_of(repr(setting).encode())

    def links_from(self, page: str) -> Links:
        return self.links.seen_from(self.links.own.folder + page)

    def page(self, page: str, template: str, view: str, **context: Any) -> None:
        """Write a page. `view` is the item of the navigation that the page belongs to, if any."""
        html = self._template(page, template).render(view=view, **context)
        self.write(page, finished(html))
        gc.collect(0)  # Jinja leaves all that the page was given in a cycle, too large to wait for a later collection

    def listings(
        self, stem: str, macro: str, items: Sequence[T], size: int, unlisted: Sequence[T] = ()
    ) -> Iterator[tuple[str, Listing, Sequence[T]]]:
        """Give, for each page of a list, its name, its rows as drawn by a macro in `rows/`, and its items.

        `unlisted` items are on no page, but sorting and filtering reach them.
        """
        links, (family, _, name) = self.links_from(stem), macro.partition(".")
        draw = self.macro(stem, f"rows/{family}.html", name)
        count = max(-(-len(items) // size), 1)
        urls = {number: links.page(numbered(stem, number)) for number in range(count)}
        script = f"{stem}.{name}.js" if len(items) > size or unlisted else ""
        all_rows: list[msgspec.Raw] = []
        for number in range(count):
            own = items[number * size : (number + 1) * size]
            rows = list(map(draw, own))
            all_rows += map(_for_a_script, rows if script else ())
            if script and number == count - 1:
                self.write(script, as_script([*all_rows, *(_for_a_script(draw(item)) for item in unlisted)]))
            listing = Listing(rows, len(items), Pager(number, urls), script and links.page(script))
            yield numbered(stem, number), listing, own

    def excerpt(self, macro: str, items: Sequence[Any], title: str, owner: Ref, name: str = "") -> Excerpt:
        """Give the start of a list that belongs to `owner`. A longer list gets pages of its own.

        `name` tells apart lists with one macro and one owner. The title is in no address, since it is translated.
        """
        if len(items) <= _EXCERPT_ROWS:
            return Excerpt(macro, items, len(items), None)
        stem = f"lists/{slug(' '.join((owner.kind, owner.id, name, macro.partition('.')[2])))}"
        for page, listing, _ in self.listings(stem, macro, items, _ROWS_PER_PAGE):
            self.page(page, "overflow.html", "", listing=listing, title=title, back=owner)
        return Excerpt(macro, items[:_EXCERPT_ROWS], len(items), numbered(stem, 0))

    def macro(self, page: str, template: str, name: str) -> Callable[..., Markup]:
        """Give a template's macro, whose links are those of `page`."""
        macro: Callable[..., Markup] = getattr(self._template(page, template).module, name)
        return macro

    def _template(self, page: str, name: str) -> jinja2.Template:
        return _environment(self, self.links_from(page).root).get_template(name)


@lru_cache(maxsize=8)
def _environment(writer: Writer, root: str) -> jinja2.Environment:
    """Make one environment for the pages at one depth.

    `link` is then a global, so Jinja imports each macro once. Importing them for each page costs about 1 ms a page.
    """
    names = {"frame": writer.frame, "view_names": VIEW_NAMES, "daily": writer.daily, "t": writer.times}
    return environment(writer.theme, link=replace(writer.links, root=root), **names)
