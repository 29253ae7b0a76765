"""A simulated shop whose four experiments have a known truth."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

MICROSECONDS_A_DAY = 86_400_000_000
HISTORY_DAYS = 14  # how long before exposure a unit's page views begin, for CUPED


class Variant(NamedTuple):
    name: str
    orders: float = 1  # true effects, as multiples of the control's rates
    page_views: float = 1
    logged: float = 1  # the share of its exposures that reach the warehouse


@dataclass(frozen=True)
class Story:
    """One experiment's truth. Times are in days from the end of the demo's last day, so they are negative."""

    seed: int
    days: int
    units_a_day: int
    variants: tuple[Variant, ...]
    planned_days: int = 28
    ramp_days: int = 0  # the first days, on which the control has nine units in ten


CONTROL = Variant("control")
STORIES = {
    "checkout": Story(1, 21, 2_000, (CONTROL, Variant("one_page", orders=1.14)), ramp_days=4),
    "banner": Story(6, 28, 800, (CONTROL, Variant("free_shipping"))),
    "pricing": Story(3, 10, 1_200, (CONTROL, Variant("annual_first", orders=1.1, logged=0.88))),
    "search": Story(8, 12, 900, (CONTROL, Variant("popular"), Variant("personalised", page_views=1.03))),
}


def calendar(last_day: date) -> dict[str, date]:
    """The dates that the demo's configuration needs, such as `checkout_start`."""
    dates = {}
    for name, story in STORIES.items():
        dates[f"{name}_start"] = start = last_day - timedelta(story.days - 1)
        dates[f"{name}_ramp"] = start + timedelta(story.ramp_days)
        dates[f"{name}_end"] = start + timedelta(story.planned_days - 1)
    return dates


def simulate(last_day: date) -> dict[str, pl.DataFrame]:
    """The tables exposures, events and orders. Another `last_day` only shifts their timestamps."""
    parts = [_simulate(name, story) for name, story in STORIES.items()]
    midnight = pl.lit(last_day + timedelta(1)).cast(pl.Datetime("us"))
    timestamp = midnight + pl.duration(microseconds=(pl.col("time") * MICROSECONDS_A_DAY).floor())
    return {
        table: pl.concat(part[table] for part in parts)
        .filter(pl.col("time") < 0)
        .sort("time")
        .with_columns(timestamp=timestamp)
        .drop("time")
        for table in parts[0]
    }


def _simulate(name: str, story: Story) -> dict[str, pl.DataFrame]:
    random = np.random.RandomState(story.seed)  # unlike a Generator's, its draws outlast NumPy upgrades
    size = story.days * story.units_a_day
    unit_id = story.seed * 1_000_000 + np.arange(size)
    exposed = random.uniform(-story.days, 0, size)
    arm = random.randint(len(story.variants), size=size)
    arm[(exposed < story.ramp_days - story.days) & (random.rand(size) < 0.8)] = 0
    variant = pl.DataFrame(story.variants, orient="row", strict=False)[arm]
    mobile = random.rand(size) < 0.6
    habit = random.gamma(1.5, 2, size)

    def happen(rate: NDArray[np.float64] | float, mean_delay: float) -> pl.DataFrame:
        """A Poisson number of events for each unit, dying away after exposure or, if negative, before it."""
        who = np.repeat(np.arange(size), random.poisson(rate, size))
        delay = np.maximum(mean_delay * random.exponential(1, len(who)), -HISTORY_DAYS)
        return pl.DataFrame({"unit_id": unit_id[who], "time": exposed[who] + delay})

    page_views = pl.concat([happen(habit, -4), happen(habit * variant["page_views"].to_numpy(), 0.3)])
    errors = happen(0.05, 0.1)
    orders = happen(np.where(mobile, 0.10, 0.15) * variant["orders"].to_numpy(), 0.5)
    exposures = pl.DataFrame(
        {
            "unit_id": unit_id,
            "experiment": name,
            "variant": variant["name"],
            "device": np.where(mobile, "mobile", "desktop"),
            "time": exposed,
        }
    )
    return {
        "exposures": exposures.filter(random.rand(size) < variant["logged"].to_numpy()),
        "events": pl.concat(
            [page_views.with_columns(event=pl.lit("page_view")), errors.with_columns(event=pl.lit("error"))]
        ),
        "orders": orders.with_columns(value=random.lognormal(3.7, 0.6, orders.height).round(2)),
    }
