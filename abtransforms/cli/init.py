from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import click

from abtransforms.cli.output import printable


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
def init(paths: tuple[Path, ...]) -> None:
    """Write a starting experiments.yaml from a look at files, folders or DuckDB databases."""
    from abtransforms.errors import InputError
    from abtransforms.sources.drafts.discovery import discover
    from abtransforms.sources.drafts.drafting import TEMPLATE, draft

    target = Path("experiments.yaml")
    if target.exists() or target.is_symlink():
        raise InputError(f"{target} exists already: move it away to start afresh")
    warn = partial(click.echo, err=True)
    profiles = list(discover(paths or [Path()], Path.cwd(), lambda problem: warn(printable(problem))))
    text = draft(profiles, datetime.now(UTC).date())
    with target.open("x", encoding="utf-8") as file:
        file.write(text or TEMPLATE)
    if text:
        if any(found.is_order_guessed for found in profiles):
            warn(
                "Some dates may have their day or their month first, so `date_order` is a guess: confirm it."
            )
        click.echo(f"Wrote {target}. Confirm its weights and primary metrics, then run `abtransforms check`.")
    else:
        click.echo(
            f"Found no exposures (an id, a time and a variant) with events (an id and a time), so {target} "
            "is a template. Fill it in."
        )
