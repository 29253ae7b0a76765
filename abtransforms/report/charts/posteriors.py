"""Charts of densities: today's, earlier days', and those of the differences from the control."""

import numpy as np
import polars as pl

from abtransforms.inference.posteriors import distribution_of
from abtransforms.report.charts.figure import Spec, line, rule, tint
from abtransforms.report.curves import Curve, densities, difference
from abtransforms.report.view import ExperimentView, direction, is_rate

HEIGHT = 500  # densities are drawn in whole steps up to this, which is finer than a pixel and short in JSON


def posteriors(experiment: ExperimentView) -> Spec | None:
    rows = _estimates(experiment, [len(experiment.days) - 1])
    return _stacked(experiment, rows) if rows.height else None


def tightening(experiment: ExperimentView) -> Spec | None:
    """Today's posteriors below those of a half, a quarter and an eighth of the way here."""
    days = [
        day for day, low in enumerate(experiment.history[experiment.control]["mean_low"]) if low is not None
    ]
    if len(days) < 2:
        return None
    days = sorted({days[(len(days) - 1) // part] for part in (8, 4, 2, 1)})
    figure = _stacked(experiment, _estimates(experiment, days))
    for row, day in enumerate(days, 1):
        figure["layout"][f"yaxis{row}"] |= {"tickvals": [HEIGHT / 4], "ticktext": [f"Day {day + 1}"]}
    return figure


def differences(experiment: ExperimentView) -> Spec | None:
    """A row for each challenger, with the side on which it beats the control shaded."""
    rows = _estimates(experiment, [len(experiment.days) - 1])
    if rows.height < 2 or rows["variant"][0] != experiment.control:
        return None
    challengers, posterior = rows["variant"][1:], distribution_of(rows)
    traces = []
    for row, variant in enumerate(challengers, 1):
        colour = experiment.colours[variant]
        curve = difference(posterior[row], posterior[0])
        peak, winning = curve.density.max(), direction(experiment.primary[0]) * curve.values >= 0
        outline = line(variant, colour) | {"yaxis": f"y{row}"}
        traces.append(outline | _points(experiment, curve, peak))
        if winning.sum() > 1:
            side = Curve(curve.values[winning], curve.density[winning])
            traces.append(outline | _points(experiment, side, peak) | _filled(colour, 0.35))
    unit = ", in percentage points" if is_rate(experiment.primary[0]) else ""
    layout = {"xaxis": {"title": {"text": f"Difference from the control{unit}"}}, "shapes": [rule("x", 0)]}
    return _figure(traces, layout, len(challengers))


def _estimates(experiment: ExperimentView, days: list[int]) -> pl.DataFrame:
    """The charted variants that have an estimate on each of `days`, which count from 0."""
    return pl.DataFrame(
        [
            {"variant": variant} | {name: values[day] for name, values in experiment.history[variant].items()}
            for day in days
            for variant in experiment.colours
            if experiment.history[variant]["mean_low"][day] is not None
        ]
    )


def _stacked(experiment: ExperimentView, rows: pl.DataFrame) -> Spec:
    """A row of densities for each day in `rows`, all to one scale."""
    curves, days = densities(distribution_of(rows)), sorted(set(rows["day"]))
    peak = max(curve.density.max() for curve in curves)
    traces = [
        line(variant, experiment.colours[variant])
        | _points(experiment, curve, peak)
        | _filled(experiment.colours[variant], 0.14)
        | {"yaxis": f"y{days.index(day) + 1}"}
        for variant, day, curve in zip(rows["variant"], rows["day"], curves, strict=True)
    ]
    return _figure(
        traces, {"xaxis": {"ticksuffix": "%" if is_rate(experiment.primary[0]) else ""}}, len(days)
    )


def _points(experiment: ExperimentView, curve: Curve, peak: float) -> Spec:
    first, second = curve.values[:2] * (100 if is_rate(experiment.primary[0]) else 1)
    heights = np.nan_to_num(curve.density / peak * HEIGHT).round().astype(int)
    return {"x0": float(first), "dx": float(f"{second - first:.6g}"), "y": heights.tolist()}


def _filled(colour: str, opacity: float) -> Spec:
    return {"fill": "tozeroy", "fillcolor": tint(colour, opacity)}


def _figure(traces: list[Spec], layout: Spec, rows: int) -> Spec:
    """Stacks the axes y1 to y`rows` from the top down, over one x axis."""
    layout["xaxis"] |= {"anchor": f"y{rows}", "nticks": 7, "exponentformat": "none"}
    for row in range(1, rows + 1):
        domain = [round(1 - row / rows, 3), round(1 - (row - 1) / rows, 3)]
        layout[f"yaxis{row}"] = {
            "domain": domain,
            "range": [0, HEIGHT * 1.06],
            "tickvals": [],
            "showgrid": False,
        }
    return {"data": traces, "layout": layout}
