"""Add each variant's posterior, its rank among the others and its lift to a frame of totals."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from abtransforms.stats.arrays import Flags, Floats, Integers
from abtransforms.stats.distributions import MODELS, Distribution
from abtransforms.stats.summary import LIFT_LEVELS, RANKS, describe, exact_lifts, exact_ranks
from abtransforms.stats.totals import Totals

if TYPE_CHECKING:
    from abtransforms.config import Metric

COUNTS = ("units", "total", "variance")
STATISTICS = ("posterior_mean", "mean_low", "mean_high", *RANKS, *LIFT_LEVELS)
PRIOR_PARAMETERS = ("prior_alpha", "prior_beta", "prior_shape", "prior_rate")
POSTERIOR_PARAMETERS = tuple(
    f"posterior_{name}" for model in MODELS.values() for name in model.parameter_names()
)
ADDED = (*STATISTICS, "model", *PRIOR_PARAMETERS, *POSTERIOR_PARAMETERS)
BATCH_ROWS = 8_000

Estimator = Callable[[Distribution, float], dict[str, Floats]]


def with_posteriors(
    frame: pl.DataFrame,
    metric: "Metric",
    *,
    by: Sequence[str],
    lifts: bool = True,
    estimator: Estimator = exact_ranks,
) -> pl.DataFrame:
    """The same rows in the same order, with the statistics of comparing the rows that share `by`.

    `frame` has `is_control`, `units`, `total` and, optionally, `variance`. A row without a posterior (null
    `units` will do) takes no part, and it takes two to compare. `lifts=False` leaves the costly lifts null.
    """
    totals = totals_of(frame)
    is_control = frame["is_control"].to_numpy().astype(bool)
    direction = 1.0 if metric.goal == "maximize" else -1.0
    columns: dict[str, Floats] = defaultdict(lambda: np.full(frame.height, np.nan))
    constants: dict[str, str | float] = {
        f"prior_{key}": value for key, value in getattr(metric, "prior", None) or ()
    }

    def estimate(rows: Integers) -> tuple[str, dict[str, Floats]]:
        # NaN is how the arrays say "cannot be computed", and it becomes null below.
        with np.errstate(all="ignore"):
            posterior = metric.posterior(totals[rows]).where_exists()
            found = {f"posterior_{name}": values for name, values in posterior.parameters.items()}
            found |= describe(posterior) | estimator(posterior, direction)
            return posterior.name, found | (exact_lifts(posterior) if lifts else {})

    batches = list(_batches(group_numbers(frame, by), is_control))
    # Draws from one seeded stream must keep their order, and a few rows are not worth a thread.
    in_parallel = estimator is exact_ranks and frame.height > BATCH_ROWS
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        for rows, (model, found) in zip(
            batches, (pool.map if in_parallel else map)(estimate, batches), strict=True
        ):
            constants["model"] = model
            for name, values in found.items():
                columns[name][rows] = np.where(np.isinf(values), np.nan, values)
            without_control = rows[~is_control[rows[:, 0]]]
            for name in ("p_beats_control", *LIFT_LEVELS):
                columns[name][without_control] = np.nan
    added = [
        pl.Series(name, columns[name], nan_to_null=True)
        if name in columns
        else _cell(name, constants.get(name)).new_from_index(0, frame.height)
        for name in ADDED
    ]
    return with_series(frame, added)


def distribution_of(rows: pl.DataFrame) -> Distribution:
    """The posteriors in rows of one metric, rebuilt from their parameter columns, as flat arrays."""
    model = MODELS[rows["model"].drop_nulls().unique().item()]
    return model(*(rows[f"posterior_{name}"].to_numpy() for name in model.parameter_names()))


def totals_of(frame: pl.DataFrame) -> Totals:
    """The frame's counts as flat arrays."""
    unknown = np.full(frame.height, np.nan)
    return Totals(*(frame[name].cast(pl.Float64).to_numpy() if name in frame else unknown for name in COUNTS))


def with_series(frame: pl.DataFrame, added: list[pl.Series]) -> pl.DataFrame:
    """The frame with these columns at its end, without the cost of planning a query."""
    names = {series.name for series in added}
    return (frame if names.isdisjoint(frame.columns) else frame.drop(names, strict=False)).hstack(added)


def group_numbers(frame: pl.DataFrame, by: Sequence[str]) -> Integers:
    """For each row, the number of the first row of its group."""
    if not by:
        return np.zeros(frame.height, dtype=np.intp)
    keys = pl.DataFrame({f"key_{number}": frame[name] for number, name in enumerate(by)})
    first_rows = keys.with_row_index("row").select(pl.col("row").min().over(keys.columns))
    return first_rows.to_series().to_numpy().astype(np.intp)


@lru_cache
def _cell(name: str, value: str | float | None) -> pl.Series:
    """A column of one value. Building these afresh would be a tenth of a small comparison's time."""
    return pl.Series(name, [value], pl.String if name == "model" else pl.Float64)


def _batches(groups: Integers, is_control: Flags) -> Iterator[Integers]:
    """Row numbers shaped (comparisons, variants), the control first, for groups of one size at a time."""
    sizes = np.bincount(groups)[groups]
    order = np.lexsort((~is_control, groups))
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        rows = order[sizes[order] == size].reshape(-1, size)
        step = max(1, BATCH_ROWS // size)
        for first in range(0, len(rows), step):
            yield rows[first : first + step]
