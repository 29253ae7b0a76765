"""Simulated warehouses of any shape, each with the experiments.yaml that analyses it."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any, Literal

import duckdb
import numpy as np
import polars as pl
import yaml

LAST_DAY = date(2026, 3, 28)
METRICS: dict[str, dict[str, str]] = {
    "click": {"type": "conversion", "event": "click"},
    "purchase_72h": {"type": "conversion", "event": "purchase", "window": "72h"},
    "page_views": {"type": "count", "event": "page_view"},
    "revenue": {"type": "continuous", "event": "purchase"},
}


@dataclass(frozen=True)
class Shape:
    """A user makes four visits on average, a few of them many more, and is in five experiments."""

    users: int = 1_000_000
    experiments: int = 20
    variants: int = 2
    days: int = 28
    metrics: int = 4
    integer_ids: bool = False
    bot_events: int = 0
    countries: int = 0
    layout: Literal["daily", "hourly", "unsorted", "csv", "table"] = "daily"

    @property
    def first_day(self) -> date:
        return LAST_DAY - timedelta(self.days - 1)


def write_warehouse(folder: Path, shape: Shape) -> None:
    rng = np.random.default_rng(1)
    digits = rng.bytes(16 * shape.users).hex()
    ids = pl.Series([digits[32 * user : 32 * user + 32] for user in range(shape.users)])
    ids = pl.Series(rng.permutation(shape.users) * 1009) if shape.integer_ids else ids
    lanes = min(5, shape.experiments)  # a user is in one experiment of each lane
    experiments = rng.integers(shape.experiments // lanes, size=(shape.users, lanes)) * lanes + np.arange(
        lanes
    )
    arms = rng.integers(shape.variants, size=experiments.shape)
    for offset in range(shape.days):
        day = shape.first_day + timedelta(offset)
        users = (rng.random(4 * shape.users // shape.days) ** 2 * shape.users).astype(int)
        stamps = np.datetime64(day, "us") + np.sort(rng.integers(86_000_000_000, size=len(users)))
        visits = pl.DataFrame({"unit_id": ids.gather(users), "timestamp": stamps})
        crosses = rng.random((len(users), 1)) < 3e-4
        exposures = _exposures(visits, experiments[users], (arms[users] + crosses) % shape.variants, offset)
        if shape.countries:
            exposures = exposures.with_columns(
                country=pl.format("c{}", pl.col("unit_id").hash() % shape.countries)
            )
        for name, frame in (("exposures", exposures), ("events", _events(visits, shape, rng))):
            parts = 72 if shape.layout == "hourly" else 1
            for index, part in enumerate(frame.iter_slices(-(-frame.height // parts))):
                part.write_parquet(folder / name / f"{day}-{index}.parquet", compression="snappy", mkdir=True)
    (folder / "experiments.yaml").write_text(
        yaml.safe_dump(_project(shape) | _lay_out(folder, shape), sort_keys=False)
    )


def _exposures(visits: pl.DataFrame, experiments: np.ndarray, arms: np.ndarray, offset: int) -> pl.DataFrame:
    rows = visits[np.repeat(np.arange(visits.height), experiments.shape[1])]
    rows = rows.with_columns(experiment=experiments.ravel(), variant=arms.ravel())
    return rows.filter(pl.col("experiment") % 4 <= offset).with_columns(
        experiment=pl.format("exp_{}", "experiment"), variant=pl.format("v{}", "variant")
    )


def _events(visits: pl.DataFrame, shape: Shape, rng: np.random.Generator) -> pl.DataFrame:
    chances = {"page_view": 1, "click": 0.1, "purchase": 0.03}
    chances |= {f"step_{index}": 0.02 for index in range(4, shape.metrics)}
    frames = [
        visits.filter(rng.random(visits.height) < chance).with_columns(event=pl.lit(name))
        for name, chance in chances.items()
    ]
    bot = visits[np.arange(shape.bot_events // shape.days) % visits.height]
    frames.append(bot.with_columns(unit_id=pl.col("unit_id").first(), event=pl.lit("page_view")))
    events = pl.concat(frames).with_columns(pl.col("timestamp") + timedelta(seconds=20)).sort("timestamp")
    prices = rng.lognormal(3.5, 1, events.height).round(2)
    return events.with_columns(value=pl.when(pl.col("event") != "page_view").then(prices))


def _project(shape: Shape) -> dict[str, Any]:
    kinds = ["conversion", "count", "continuous"]
    metrics = METRICS | {
        f"step_{n}": {"type": kinds[n % 3], "event": f"step_{n}"} for n in range(4, shape.metrics)
    }
    primary, *secondary = metrics
    experiments = {
        f"exp_{index}": {
            "start": shape.first_day + timedelta(index % 4),
            "variants": {f"v{arm}": 1 for arm in range(shape.variants)},
            "primary": primary,
            "secondary": list(secondary),
        }
        for index in range(shape.experiments)
    }
    return {"metrics": metrics, "experiments": experiments}


def _lay_out(folder: Path, shape: Shape) -> dict[str, Any]:
    """Move the daily files into the shape's layout, and return the settings that find them."""
    names = ("exposures", "events")
    if shape.layout in ("daily", "hourly"):
        return {"sources": {name: {"path": f"{name}/*.parquet"} for name in names}}
    with duckdb.connect(folder / "shop.duckdb") as connection:
        for name in names:
            rows = f"from '{folder / name}/*.parquet'"
            statements = {
                "unsorted": f"copy ({rows} order by random()) to '{folder / name}.parquet'",
                "csv": f"copy ({rows}) to '{folder / name}.csv'",
                "table": f"create table {name} as {rows}",
            }
            connection.sql(statements[shape.layout])
    if shape.layout == "table":
        return {"warehouse": "shop.duckdb", "sources": {name: {"table": name} for name in names}}
    return {
        "sources": {
            name: {"path": f"{name}.{'csv' if shape.layout == 'csv' else 'parquet'}"} for name in names
        }
    }
