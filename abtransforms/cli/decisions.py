"""The latest decisions, laid out for a person."""

import shutil
import textwrap
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import click

from abtransforms.cli.output import printable, show_rows
from abtransforms.phrases import chance, lift, progress
from abtransforms.schemas.results import URGENCY

if TYPE_CHECKING:
    from abtransforms.store import Store

MOST_REASONS = 30


def show_decisions(store: "Store", only: Collection[str] | None = None) -> None:
    rows = store.records("from latest_decisions order by day desc, experiment")
    rows = [row for row in rows if only is None or row["experiment"] in only]
    if not rows:
        click.echo("No experiment has results yet.")
        return
    rows.sort(key=lambda row: (-row["day"].toordinal(), URGENCY.index(row["decision"])))
    columns = ["experiment", "as of", "day", "decision", "leader", "P(best)", "lift (95% interval)", "units"]
    show_rows(columns, [_summary(row) for row in rows], "table")
    click.echo()
    width = min(shutil.get_terminal_size().columns, 110)
    for row in rows[:MOST_REASONS]:
        click.echo(
            textwrap.fill(printable(f"{row['experiment']}: {row['reason']}"), width, subsequent_indent="  ")
        )
    if len(rows) > MOST_REASONS:
        click.echo("`abtransforms status --format csv` has the other reasons.")


def _summary(row: dict[str, Any]) -> list[Any]:
    # An invalid experiment's numbers must not be read as a result.
    is_sound = row["decision"] != "invalid"
    lifts = [row["lift"], row["lift_low"], row["lift_high"]]
    return [
        row["experiment"],
        row["day"],
        progress(row),
        row["decision"],
        row["leader"] if is_sound else None,
        chance(row["p_best"]) if is_sound and row["p_best"] is not None else None,
        "{} ({} to {})".format(*map(lift, lifts)) if is_sound and None not in lifts else None,
        row["units"],
    ]
