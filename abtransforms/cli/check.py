from datetime import date
from pathlib import Path

import click

from abtransforms.cli.options import config_option, through_option
from abtransforms.cli.output import printable, show


@click.command()
@config_option
@through_option
def check(config: Path, through: date | None) -> None:
    """Test a configuration against its sources, and publish nothing."""
    from abtransforms.config import load
    from abtransforms.steps.rehearsal import rehearse

    rehearsal = rehearse(load(config), through)
    for note in rehearsal.notes:
        click.echo(printable(note))
    if not rehearsal.units.is_empty():
        show(rehearsal.units, "table")
        click.echo()
    for experiment, name, status, detail in rehearsal.findings.rows():
        click.secho(
            printable(f"{experiment}: {name} {status}s. {detail}"), fg="red" if status == "fail" else "yellow"
        )
    verdict = "no check warns or fails" if rehearsal.findings.is_empty() else "see the checks above"
    click.echo(f"{config} is valid and its sources can be read; {verdict}.")
