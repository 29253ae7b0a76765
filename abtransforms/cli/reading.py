"""The commands that read the results."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from abtransforms.cli.decisions import show_decisions
from abtransforms.cli.options import DEFAULT_CONFIG, config_option
from abtransforms.cli.output import format_option, show_rows
from abtransforms.errors import InputError

if TYPE_CHECKING:
    from abtransforms.store import Store


@click.command()
@config_option
@format_option
def status(config: Path, output_format: str) -> None:
    """Show each experiment's latest decision."""
    store = _open(config)
    if output_format == "table":
        show_decisions(store)
    else:
        show_rows(*store.query("from latest_decisions order by experiment"), output_format)


@click.command()
@click.argument("sql")
@config_option
@format_option
def query(sql: str, config: Path, output_format: str) -> None:
    """Run one read-only SQL query on the results."""
    show_rows(*_open(config).query(sql), output_format)


@click.command()
@config_option
@click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    default="report",
    show_default=True,
    help="The site's folder.",
)
def report(config: Path, out: Path) -> None:
    """Write the results as a static site."""
    from abtransforms.report import write_report

    click.echo(f"Wrote {write_report(_open(config), out)}")


def _open(config: Path) -> "Store":
    from abtransforms.config.document import DEFAULT_RESULTS, results_path
    from abtransforms.store import Store

    # Results that were sent on without their configuration can be read too.
    is_alone = config == DEFAULT_CONFIG and not config.exists() and Path(DEFAULT_RESULTS).exists()
    store = Store(DEFAULT_RESULTS if is_alone else results_path(config))
    if not store.exists:
        raise InputError(f"{store.path} does not exist yet: `abtransforms run` writes it")
    return store
