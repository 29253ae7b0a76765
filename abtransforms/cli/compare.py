import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from abtransforms.cli.options import parameters
from abtransforms.cli.output import format_option, show
from abtransforms.errors import InputError

if TYPE_CHECKING:
    import polars as pl

SHOWN = [
    "variant",
    "units",
    "total",
    "mean",
    "p_best",
    "p_beats_control",
    "expected_loss",
    "lift",
    "lift_low",
    "lift_high",
]


@click.command()
@click.argument("totals", nargs=-1, required=True, metavar="NAME=TOTAL/UNITS[/VARIANCE]... | FILE")
@click.option(
    "--type", "type", default="conversion", show_default=True, help="conversion, count or continuous."
)
@click.option(
    "--by", multiple=True, metavar="COLUMN", help="A column of the file that tells comparisons apart."
)
@click.option("--control", metavar="NAME", help="The control.  [default: the first variant]")
@click.option("--goal", type=click.Choice(["maximize", "minimize"]), default="maximize", show_default=True)
@click.option(
    "--prior",
    type=parameters,
    metavar="NAME=VALUE,...",
    help="The prior's parameters, such as alpha=2,beta=50.",
)
@click.option("--method", type=click.Choice(["exact", "sample"]), default="exact", show_default=True)
@click.option("--draws", default=300_000, show_default=True, help="The draws of --method sample.")
@click.option("--seed", default=0, show_default=True, help="Their seed.")
@format_option
def compare(totals: tuple[str, ...], by: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Compare variants from their totals, as in A=23/200 B=32/200.

    A file of totals has the columns variant, units, total and, for continuous metrics, variance.
    """
    from abtransforms.inference.comparison import compare

    is_file = len(totals) == 1 and ("=" not in totals[0] or Path(totals[0]).exists())
    if is_file:
        from abtransforms.sources.totals import read_table

        frame, by = read_table(Path(totals[0])), tuple(column.strip().lower() for column in by)
    else:
        frame = _from_arguments(totals)
    result = compare(frame, by=by, **options)
    show(result.select(*by, *SHOWN) if output_format == "table" else result, output_format)


def _from_arguments(arguments: tuple[str, ...]) -> "pl.DataFrame":
    import polars as pl

    number = r"([-+]?(?:\d[\d_]*\.?\d*|\.\d+)(?:e[-+]?\d+)?)"
    rows = []
    for argument in arguments:
        match = re.fullmatch(rf"(.+)={number}/{number}(?:/{number})?", argument)
        if not match:
            raise InputError(
                f"{argument!r}: expected NAME=TOTAL/UNITS, such as B=32/200, and /VARIANCE if continuous"
            )
        rows.append((match[1], *(text and float(text.replace("_", "")) for text in match.group(3, 2, 4))))
    schema = {"variant": pl.String, "units": pl.Float64, "total": pl.Float64, "variance": pl.Float64}
    frame = pl.DataFrame(rows, schema=pl.Schema(schema), orient="row")
    if (frame["units"] % 1 == 0).all() and frame["units"].abs().le(2**53).all():
        frame = frame.cast({"units": pl.Int64})
    return frame.drop("variance") if frame["variance"].is_null().all() else frame
