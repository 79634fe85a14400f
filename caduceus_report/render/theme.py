"""Templates, styles and scripts. A file in the user's theme folder takes the place of ours of the same name."""

import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.resources import files
from pathlib import Path

import jinja2
from markupsafe import Markup

from caduceus_report import wording
from caduceus_report.errors import CaduceusError
from caduceus_report.model import one_line, revision_label
from caduceus_report.render import tones
from caduceus_report.render.compiled import CompiledTemplates
from caduceus_report.render.fields import in_one_line
from caduceus_report.render.markdown import as_inline, render_markdown
from caduceus_report.render.markup import as_text
from caduceus_report.render.names import slug
from caduceus_report.wording import hints, problems, setup, times, words
from caduceus_report.wording.language import translations

BUILT_IN = Path(str(files("caduceus_report.themes")))
ECHARTS = "vendor/echarts.min.js"


def check_theme(theme: Path | None) -> None:
    if theme is not None and not any((theme / part).is_dir() for part in ("templates", "static")):
        raise CaduceusError(f"--theme {theme} has no templates/ or static/ folder; lay it out like {BUILT_IN}")


_COMPILED = CompiledTemplates(BUILT_IN / "templates", Path(__file__))
for _module in pkgutil.iter_modules(wording.__path__):  # so that a template can say `wording.flags.label(rule)`
    import_module(f"{wording.__name__}.{_module.name}")


def environment(theme: Path | None, **names: object) -> jinja2.Environment:
    """Every template and macro sees `names`."""
    built_in = jinja2.FileSystemLoader(BUILT_IN / "templates")
    own = [jinja2.FileSystemLoader(theme / "templates")] if theme else []
    env = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*own, built_in, jinja2.PrefixLoader({"built-in": built_in})]),
        autoescape=True,
        extensions=["jinja2.ext.i18n"],
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # folding constants costs more than it saves
        bytecode_cache=_COMPILED,
    )
    env.install_gettext_translations(translations(), newstyle=True)  # type: ignore[attr-defined]
    env.globals.update(names, wording=wording, words=words, problems=problems, hints=hints, setup=setup)
    env.globals.update(tones=tones, duration=times.duration)

    def draw(macro: str, item: object) -> Markup:
        """`work.job_run` names the macro `job_run` in `rows/work.html`."""
        family, _, name = macro.partition(".")
        return Markup(getattr(env.get_template(f"rows/{family}.html").module, name)(item))

    @cache  # it is the same on thousands of pages
    def navigation(view: str) -> Markup:
        return Markup(env.get_template("parts/navigation.html").render(view=view))

    env.globals.update(draw=draw, navigation=navigation)
    env.filters.update(
        text=as_text,
        cause=problems.cause,
        markdown=render_markdown,
        inline=as_inline,
        slug=slug,
        one_line=one_line,
        fields=in_one_line,
        label=revision_label,
        number="{:,}".format,
        sortable=lambda number: -1 if number is None else number,
        percent="{:.0%}".format,
    )
    return env


def static_files(theme: Path | None) -> dict[str, Path]:
    return {name: path for root in filter(None, (BUILT_IN, theme)) for name, path in _files_in(root / "static")}


def _files_in(folder: Path) -> Iterator[tuple[str, Path]]:
    return ((path.relative_to(folder).as_posix(), path) for path in sorted(folder.rglob("*")) if path.is_file())
