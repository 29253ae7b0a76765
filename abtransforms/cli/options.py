"""Options that several commands share."""

from pathlib import Path

import click

DEFAULT_CONFIG = Path("experiments.yaml")

config_option = click.option(
    "-c",
    "--config",
    type=click.Path(path_type=Path),
    default=DEFAULT_CONFIG,
    show_default=True,
    metavar="FILE",
    help="The project's configuration.",
)

through_option = click.option(
    "--through",
    type=click.DateTime(["%Y-%m-%d"]),
    callback=lambda _context, _option, moment: moment and moment.date(),
    metavar="DAY",
    help="The last day to count, as 2026-03-28.  [default: yesterday]",
)


def parameters(text: str) -> dict[str, str]:
    """The value of --prior, such as alpha=2,beta=50. The model checks the names and numbers."""
    return dict(pair.strip().partition("=")[::2] for pair in text.split(",") if text)
