"""The split to serve after each experiment's newest day."""

import numpy as np
import polars as pl

from abtransforms.inference.plan import DAY, VARIANT_DAY, Plan, attach
from abtransforms.stats.thompson import thompson_weights


def next_allocation(plan: Plan, variants: pl.DataFrame, decided: pl.DataFrame) -> pl.DataFrame:
    """Thompson weights over the variants in the running, or the plan where results cannot steer."""
    newest = decided.filter(pl.col("day") == pl.col("newest_day")).select(
        *DAY, "floor", "decision", "is_ready", "all_harmful", serve_from=pl.col("day") + pl.duration(days=1)
    )
    since = pl.col("since")
    rows = (
        plan.allocations.rename({"day": "since"})
        .join(newest.with_row_index("row"), on="experiment")
        .filter(since <= pl.col("serve_from"))
        .filter(since == since.max().over("experiment"))
        .pipe(attach, variants.select(*VARIANT_DAY, "is_running", "running_p_best"), VARIANT_DAY)
    )
    is_served = pl.col("is_running") & (pl.col("is_control") | (pl.col("declared_share") > 0))
    # A trace of a chance gives the control everything when nothing else is served.
    chance = pl.when(is_served).then(pl.col("running_p_best").fill_null(0).clip(np.finfo(float).eps))
    rows = rows.with_columns(chance=chance)
    place = rows["row"].to_numpy(), rows["position"].to_numpy()
    p_best = np.full((newest.height, place[1].max() + 1), np.nan)
    p_best[place] = rows["chance"].to_numpy()
    weights = thompson_weights(p_best, newest["floor"].to_numpy()[:, None])[place]

    is_new_split = since == pl.col("serve_from")
    can_steer = (pl.col("decision") != "invalid") & (
        pl.col("all_harmful") | (pl.col("is_ready") & ~is_new_split)
    )
    return rows.with_columns(weight=pl.when(can_steer).then(pl.Series(weights)).otherwise("declared_share"))
