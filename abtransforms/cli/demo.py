import shlex
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click

from abtransforms.cli.run import run_and_show


@click.command()
@click.argument("folder", type=click.Path(path_type=Path, file_okay=False), default="demo", metavar="[DIR]")
def demo(folder: Path) -> None:
    """Simulate a shop's events, run everything and print the decisions."""
    from abtransforms.config import load
    from abtransforms.demo import write_demo
    from abtransforms.report import write_report
    from abtransforms.store import Store

    click.echo(f"Simulating a shop in {folder}", err=True)
    yesterday = datetime.now(UTC).date() - timedelta(1)
    config = write_demo(folder, yesterday)
    project = load(config)
    run_and_show(project, yesterday, rebuild=project.experiments)
    index = write_report(Store(project.results_path), folder / "report")
    click.echo(f"\nReport:  {index.absolute().as_uri()}\nResults: {project.results_path}")
    click.echo(f"Try:     abtransforms query -c {shlex.quote(str(config))} 'select message from alerts'")
