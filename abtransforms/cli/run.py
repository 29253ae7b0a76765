import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from abtransforms.cli.decisions import show_decisions
from abtransforms.cli.options import config_option, through_option
from abtransforms.cli.output import printable

if TYPE_CHECKING:
    from abtransforms.config import Project

ACTIVITIES = {
    "events_pulled": "Pulling events",
    "variant_totals": "Adding up variants",
    "posteriors": "Computing posteriors",
    "decisions": "Deciding and publishing",
    "alerts": "Sending alerts",
}


@click.command()
@config_option
@through_option
@click.option(
    "--rebuild",
    is_flag=True,
    help="Count afresh. Experiments named after it are also thawed if frozen, and accept lost source rows.",
)
@click.argument("experiments", nargs=-1, metavar="[EXPERIMENT]...")
def run(config: Path, through: date | None, rebuild: bool, experiments: tuple[str, ...]) -> None:
    """Bring the results up to date, and send the alerts."""
    if experiments and not rebuild:
        raise click.UsageError("experiments can only be named after --rebuild")
    from abtransforms.config import load

    run_and_show(load(config), through, experiments if rebuild else None)


def run_and_show(project: "Project", through: date | None, rebuild: Collection[str] | None = None) -> None:
    """Run, with progress on standard error, and print the decisions."""
    from abtransforms.steps.pipeline import stages
    from abtransforms.store import Store

    store = Store(project.results_path)
    steps = stages(project, through, rebuild, store)
    for activity in ACTIVITIES.values():
        began = time.perf_counter()
        with _spinner(activity):
            stage = next(steps)
        figures = ", ".join(
            f"{name.replace('_', ' ')}: {value:{',' if isinstance(value, int) else ''}}"
            for name, value in stage.figures.items()
        )
        click.echo(
            printable(f"{activity:<24}{time.perf_counter() - began:5.1f} s  {figures}").rstrip(), err=True
        )
        for note in stage.notes:
            click.secho(printable(note), fg="yellow", err=True)
    steps.close()
    click.echo(err=True)
    show_decisions(store, project.experiments)


@contextmanager
def _spinner(activity: str) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console

    with Console(stderr=True).status(activity):
        yield
