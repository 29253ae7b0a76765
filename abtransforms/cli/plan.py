"""`abtransforms plan`: the power of a conversion test, or the size or lift that a wanted power takes."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

import click

from abtransforms.cli.options import parameters
from abtransforms.cli.output import format_option, show_rows

MAX_VALUES = 50


def _numbers(separator: str = ",") -> Callable[[str], list[float]]:
    def numbers(text: str) -> list[float]:
        try:
            values = [float(part) for part in text.split(separator)]
        except ValueError:
            raise ValueError(f"'{text}' is not plain numbers with '{separator}' between them") from None
        if re.fullmatch(r"\d(,\d{3})+|\d{2,3}(,\d{3})*,0\d\d(,\d{3})*", text):
            raise ValueError(f"'{text}' would be read as a list: write numbers without thousands separators")
        if len(values) > MAX_VALUES:
            raise ValueError(f"give at most {MAX_VALUES} values")
        return values

    return numbers


@click.command()
@click.option("--baseline", type=float, required=True, help="The control's conversion rate, such as 0.1.")
@click.option("--lift", "lifts", type=_numbers(), help="The true lift, such as 0.02, or several with commas.")
@click.option("--relative", is_flag=True, help="Lifts are shares of the baseline, not differences from it.")
@click.option("--units", "sizes", type=_numbers(), help="Units per variant, or several with commas.")
@click.option("--power", type=float, help="The power wanted, when solving for units or lift.  [default: 0.8]")
@click.option(
    "--split", type=_numbers("/"), default="1/1", help="Such as 90/10. Units are then the control's."
)
@click.option(
    "--daily-units", type=float, help="New units a day in the whole test, to get the days it takes."
)
@click.option(
    "--threshold", default=0.95, show_default=True, help="What P(challenger is better) must exceed."
)
@click.option(
    "--prior",
    type=parameters,
    default="",
    metavar="alpha=A,beta=B",
    help="The Beta prior.  [default: alpha=1,beta=1]",
)
@click.option("--goal", type=click.Choice(["maximize", "minimize"]), default="maximize", show_default=True)
@click.option("--heat-map", is_flag=True, help="Colour the grid of sizes by lifts.")
@format_option
def plan(
    baseline: float,
    lifts: list[float] | None,
    sizes: list[int] | None,
    power: float | None,
    daily_units: float | None,
    heat_map: bool,
    output_format: str,
    **options: Any,
) -> None:
    """Plan a conversion test exactly, with nothing simulated.

    \b
    --lift and --units   give the power, or a grid of powers
    --lift alone         gives the units needed
    --units alone        gives the smallest detectable lift
    """
    from abtransforms import planning

    if lifts and sizes and power is not None:
        raise click.UsageError("Leave out one of --lift, --units and --power: it follows from the other two.")
    if heat_map and not (lifts and sizes and output_format == "table"):
        raise click.UsageError("--heat-map needs --lift and --units, and the table format.")
    wanted, split = 0.8 if power is None else power, options["split"]
    if lifts and sizes:
        rows = planning.power_grid(baseline, lifts, sizes, **options).rows()
    elif lifts:
        needed = [(planning.units_needed(baseline, lift, wanted, **options), lift) for lift in lifts]
        rows = [(units, lift, planning.power(baseline, lift, units, **options)) for units, lift in needed]
    elif sizes:
        rows = [(size, planning.detectable_lift(baseline, size, wanted, **options), wanted) for size in sizes]
    else:
        raise click.UsageError("Give --lift, --units or both.")

    def size_of(units: int) -> dict[str, int]:
        size = {"units": int(units), "challenger_units": planning.challenger_units(units, split)}
        return (
            size if daily_units is None else size | {"days": planning.days_needed(units, daily_units, split)}
        )

    answers = [size_of(units) | {"lift": lift, "power": reached} for units, lift, reached in rows]
    if output_format == "json" and len(answers) == 1:
        click.echo(json.dumps(answers[0], indent=2))
    elif lifts and sizes and output_format == "table" and (heat_map or len(answers) > 1):
        heads = [f"{100 * lift:+g}%" if options["relative"] else f"{lift:+g}" for lift in lifts]
        _show_grid([size_of(size) for size in sizes], heads, [row[2] for row in rows], coloured=heat_map)
    else:
        show_rows(list(answers[0]), [list(answer.values()) for answer in answers], output_format)


def _show_grid(
    sizes: Sequence[dict[str, int]], lifts: Sequence[str], powers: Sequence[float], *, coloured: bool
) -> None:
    """One line for each size, and one column for each lift."""
    from tabulate import tabulate

    cells = iter(_shaded(power) if coloured else f"{power:.4f}" for power in powers)
    lines = [[*(f"{number:,}" for number in size.values()), *(next(cells) for _ in lifts)] for size in sizes]
    click.echo(tabulate(lines, [*sizes[0], *lifts], disable_numparse=True, stralign="right"))


def _shaded(power: float) -> str:
    """From white to dark blue, an order that holds without colour vision."""
    red, green, blue = (round(255 + (dark - 255) * power) for dark in (8, 69, 148))
    return click.style(
        f" {power:.4f} ", fg=(255, 255, 255) if power > 0.65 else (0, 0, 0), bg=(red, green, blue)
    )
