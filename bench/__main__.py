"""`python -m bench`"""

import compileall
import os
import platform
import tempfile
from pathlib import Path

import click

import caduceus_report
from bench.browser import find_chromium
from bench.costs import Cost, Failed, best_of
from bench.export import require_isolation
from bench.tables import report
from bench.trial import Plan, Results, Trial, product
from bench.workload import PATCHED_SKILL, USUAL, Size, Workload, write_long_chain

_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
_PROGRAM = click.Path(exists=True, dir_okay=False, executable=True, path_type=Path)


@click.command()
@click.option("--home", type=_FOLDER, help="Measure this home in place of an invented one. It is only read.")
@click.option("--large/--no-large", default=None, help="Also measure ten times the home. [default: unless --home]")
@click.option("--large-home", type=_FOLDER, help="Also measure this home, as the large one.")
@click.option("--scale", type=click.FloatRange(0, min_open=True), default=1.0, help="Resize the invented homes.")
@click.option("--repeats", type=click.IntRange(1), default=1, help="Run each command this often, and take the best.")
@click.option("--browser", is_flag=True, help="Also time pages and search in Chromium.")
@click.option("--hermes", type=_PROGRAM, help="Also time this program's HTML export, with no network.")
def main(
    home: Path | None,
    large: bool | None,
    large_home: Path | None,
    scale: float,
    repeats: int,
    browser: bool,
    hermes: Path | None,
) -> None:
    """Time caduceus-report against the least that an HTML export can cost, and print the ratios beside the targets.

    The usual home has 1,000 sessions, 50,000 messages and 200 skills. Work is done in the temporary folder.
    """
    if large and home and not large_home:
        raise click.UsageError("an invented large home cannot be compared with --home; name one with --large-home")
    compileall.compile_dir(caduceus_report.__path__[0], quiet=1)  # as installing it does
    plan = Plan(repeats, browser, hermes and hermes.absolute())
    try:
        if hermes:
            require_isolation()
        if browser:
            find_chromium()
        usual = measure("usual", home, USUAL.times(scale), plan)
        larger = None
        if large_home or (home is None if large is None else large):
            larger = measure("large", large_home, USUAL.times(10 * scale), Plan(browser=browser, is_whole=False))
        chains = {count: log_cost(count, repeats) for count in (max(2, round(n * scale)) for n in (300, 3000))}
    except Failed as error:
        raise click.ClickException(str(error)) from error
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    click.echo(f"{machine}; best of {repeats}\n\n{report(usual, larger, chains, grew=home is None)}")


def measure(name: str, home: Path | None, size: Size, plan: Plan) -> Results:
    def say(step: str) -> None:
        click.echo(f"{name}: {step}", err=True)

    with tempfile.TemporaryDirectory(prefix="caduceus-bench-") as folder:
        scratch = Path(folder)
        if home:
            return Trial(home, scratch, plan, say).run(workload=None)
        say("writing the home")
        workload = Workload(scratch / "home", size)
        return Trial(scratch / "home", scratch, plan, say).run(workload)


def log_cost(revisions: int, repeats: int) -> Cost:
    click.echo(f"log of {revisions:,} revisions", err=True)
    with tempfile.TemporaryDirectory(prefix="caduceus-bench-") as folder:
        write_long_chain(Path(folder), revisions)
        return best_of([product(["log", PATCHED_SKILL, "--home", folder]) for _ in range(repeats)])


if __name__ == "__main__":
    main()
