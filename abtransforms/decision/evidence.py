"""When a challenger is clearly better or worse than the control."""

import polars as pl
from scipy.special import ndtri

from abtransforms.inference.pairs import z_scores
from abtransforms.stats.evidence import boundary, growth_needed

EARLY_SHARE = 0.2  # with an `end`, the last look spends all of the error rate, so earlier looks get little
GUARDRAIL_ALPHA = 0.01
GUARDRAIL_UNITS = 30
LEAST_EVENTS = 10
PACE_DAYS = 7

SERIES = ["experiment", "metric", "variant"]
z, pooled_z, p_better = pl.col("z"), pl.col("pooled_z"), pl.col("p_beats_control")
precision = 1 / (1 / pl.col("compared_units") + 1 / pl.col("control_compared_units"))
has_end = pl.col("end").is_not_null()


def primary_evidence(pairs: pl.DataFrame) -> pl.DataFrame:
    """Add whether each challenger clearly `wins` or `loses`, and the `days_to_clear` until either.

    `pairs` has `p_beats_control`, the day's rules, the number of `challengers` and `is_look`.
    """
    one_look = (1 - pl.col("threshold")) / pl.col("challengers")
    alpha = pl.when(has_end).then(one_look * EARLY_SHARE).otherwise(one_look)
    pairs = _with_bars(pairs.with_columns(alpha=alpha, one_look=one_look))
    needed = growth_needed(*(pairs[name].to_numpy() for name in ("z", "alpha", "growth")))
    recent_days = (precision > 0).cum_sum().over("series").clip(1, PACE_DAYS)
    pace = (precision - precision.shift(PACE_DAYS, fill_value=0).over("series")) / recent_days
    reached = pl.col("is_last") | (z.abs() > pl.col("boundary"))
    return pairs.with_columns(
        wins=_stands(reached, (p_better > 1 - pl.col("one_look")) & (pooled_z > pl.col("one_look_z"))),
        loses=_stands(reached, (p_better < pl.col("one_look")) & (pooled_z < -pl.col("one_look_z"))),
        days_to_clear=pl.when(pace > 0).then((pl.lit(pl.Series(needed)) - 1) * precision / pace),
    )


def guardrail_evidence(pairs: pl.DataFrame) -> pl.DataFrame:
    """Add whether each challenger clearly `harms` each guardrail. `pairs` also counts the `guardrails`."""
    alpha = GUARDRAIL_ALPHA / (pl.col("challengers") * pl.col("guardrails") * (1 + has_end))
    is_look = (
        pl.col("is_valid")
        & (pl.min_horizontal("compared_units", "control_compared_units") >= GUARDRAIL_UNITS)
        & (pl.col("nonzero_units") + pl.col("control_nonzero_units") >= LEAST_EVENTS)
    )
    pairs = _with_bars(pairs.with_columns(alpha=alpha, one_look=alpha, is_look=is_look))
    reached = -z > pl.when("is_last").then("one_look_z").otherwise("boundary")
    # Where neither side varies there is no posterior, and the z-score speaks alone.
    return pairs.with_columns(harms=_stands(reached, (p_better < 1 - pl.col("threshold")).fill_null(z < 0)))


def _with_bars(pairs: pl.DataFrame) -> pl.DataFrame:
    """Add the more cautious z-score, signed so that better is positive, and the bars that it has to clear."""
    own, pooled = (score * pl.col("direction") for score in z_scores())
    # Days count too, because the units already enrolled go on gathering events.
    growths = [
        size / pl.when("is_look").then(size).cum_min().forward_fill().over("series")
        for size in (precision, pl.col("day_number"))
    ]
    pairs = (
        pairs.sort(*SERIES, "day")
        .with_columns(series=pl.struct(SERIES).rle_id(), own_z=own, pooled_z=pooled)
        .with_columns(
            z=pl.when(pl.col("own_z").abs() < pooled_z.abs()).then("own_z").otherwise(pooled_z),
            growth=pl.max_horizontal(*growths, 1.0),
        )
    )
    return pairs.with_columns(
        boundary=pl.Series(boundary(pairs["alpha"].to_numpy(), pairs["growth"].to_numpy())),
        one_look_z=pl.Series(-ndtri(pairs["one_look"].to_numpy())),
    )


def _stands(reached: pl.Expr, holds: pl.Expr) -> pl.Expr:
    """True from a look at which evidence is `reached`, for as long as the weaker condition `holds`."""
    change = pl.when(~holds.fill_null(False)).then(False).when(reached, "is_look").then(True)
    return change.forward_fill().over("series").fill_null(False)
