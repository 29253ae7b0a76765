"""`compare`: the statistics of daily_results, for totals that were counted elsewhere."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal

import numpy as np
import polars as pl

from abtransforms.config.arguments import validated
from abtransforms.config.base import require_known
from abtransforms.config.metrics import TYPES, EventMetric, Metric
from abtransforms.errors import InputError
from abtransforms.inference.given_totals import checked_totals, find_controls, require_columns
from abtransforms.inference.posteriors import with_posteriors, with_series
from abtransforms.stats.sampling import sampled

MAX_DRAWS = 10_000_000


def compare(
    frame: pl.DataFrame,
    type: str = "conversion",
    by: str | Sequence[str] | None = None,
    control: str | int | None = None,
    prior: Mapping[str, float] | None = None,
    goal: Literal["maximize", "minimize"] = "maximize",
    method: Literal["exact", "sample"] = "exact",
    draws: int = 300_000,
    seed: int = 0,
) -> pl.DataFrame:
    """Compare variants from their totals, and return the same rows in the same order with the statistics.

    Args:
        frame: One row per variant, with `variant`, `units`, `total` and the sample `variance` over units,
            which "continuous" needs and "count" uses if it is there.
        type: "conversion", "count" or "continuous".
        by: The columns that tell separate comparisons apart.
        control: The control's name. By default it is the row marked in a Boolean `is_control` column or,
            without one, each comparison's first row.
        prior: The model's prior, such as {"alpha": 2, "beta": 50}.
        goal: Whether the highest or the lowest mean is best.
        method: "sample" estimates probabilities, losses and lifts from `draws` random draws under `seed`.
    """
    keys = [by] if isinstance(by, str) else list(by or ())
    metric = _metric(type, prior, goal)
    _check_method(method, draws, seed)
    require_columns(frame, keys, type)
    totals = checked_totals(frame, keys, type)
    added = [
        pl.Series("is_control", find_controls(frame, keys, control)),
        pl.Series("mean", totals.mean, nan_to_null=True),
    ]
    if "variance" not in frame:
        of_flags = (
            totals.mean * (totals.units - totals.total) / np.where(totals.units > 1, totals.units - 1, np.nan)
        )
        added.append(
            pl.Series("variance", of_flags if type == "conversion" else totals.variance, nan_to_null=True)
        )
    frame = with_series(frame, added)
    if method == "exact":
        return with_posteriors(frame, metric, by=keys)
    return with_posteriors(
        frame, metric, by=keys, lifts=False, estimator=partial(sampled, draws=draws, seed=seed)
    )


def _metric(kind: str, prior: Mapping[str, float] | None, goal: str) -> Metric:
    require_known("type", kind, [name for name, model in TYPES.items() if issubclass(model, EventMetric)])
    return validated(TYPES[kind], {"goal": goal} | ({"prior": prior} if prior else {}))


def _check_method(method: str, draws: int, seed: int) -> None:
    require_known("method", method, ["exact", "sample"])
    if not isinstance(draws, int | np.integer) or not 1 <= draws <= MAX_DRAWS:
        raise InputError(f"draws is {draws!r}: give a whole number from 1 to {MAX_DRAWS:,}")
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed is {seed!r}: give a whole number, 0 or more")
