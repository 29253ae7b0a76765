"""Small event logs and their configuration, written to disk and run through the real pipeline."""

import os
from datetime import date, datetime, timedelta
from itertools import count, groupby

import duckdb
import polars as pl
import yaml

import abtransforms
from abtransforms import config
from abtransforms.steps.aggregate import aggregate
from abtransforms.steps.extract import extract
from abtransforms.steps.inputs import open_inputs
from abtransforms.steps.scope import choose_scope
from abtransforms.store import Store

START = date(2026, 3, 1)
COLUMNS = {
    "exposures": {"experiment": pl.String, "variant": pl.String, "country": pl.String},
    "events": {"event": pl.String, "value": pl.Float64, "event_id": pl.String},
}


def day(number):
    """The Nth day, from 1."""
    return START + timedelta(number - 1)


def at(number, time="12:00"):
    return datetime.fromisoformat(f"{day(number)} {time}")


class Warehouse:
    """A folder with one Parquet file per source and day, and a project with one experiment."""

    def __init__(self, folder):
        self.folder = folder
        self.rows = {"exposures": [], "events": []}
        self.written = {}
        self.ids = count()
        self.config = {
            "sources": {name: {"path": f"{name}/*.parquet"} for name in self.rows},
            "metrics": {
                "click": {"type": "conversion", "event": "click"},
                "revenue": {"type": "continuous", "event": "purchase"},
            },
            "experiments": {
                "test": {
                    "start": START,
                    "variants": {"a": 1, "b": 1},
                    "primary": "click",
                    "secondary": ["revenue"],
                }
            },
        }

    @property
    def experiment(self):
        return self.config["experiments"]["test"]

    def expose(self, unit, variant, when=None, experiment="test", **columns):
        row = {
            "unit_id": unit,
            "experiment": experiment,
            "variant": variant,
            "timestamp": when or at(1, "10:00"),
        }
        self.rows["exposures"].append(row | columns)
        return self

    def event(self, unit, event, when=None, **columns):
        self.rows["events"].append({"unit_id": unit, "event": event, "timestamp": when or at(1), **columns})
        return self

    def traffic(self, number, experiment="test", **clicks_and_units):
        """Add a day's new units, such as a=(10, 100) for ten clicks among a hundred."""
        for variant, (clicks, units) in clicks_and_units.items():
            for index in range(units):
                unit = f"user-{next(self.ids)}"
                self.expose(unit, variant, at(number, "10:00"), experiment)
                if index < clicks:
                    self.event(unit, "click", at(number)).event(
                        unit, "purchase", at(number), value=10.0 + index % 7
                    )
        return self

    def drop(self, is_dropped):
        self.rows = {name: [row for row in rows if not is_dropped(row)] for name, rows in self.rows.items()}
        return self

    def write(self):
        """Write the files whose rows have changed, and return the configuration's path."""
        files = {}
        for name, rows in self.rows.items():
            files[name, "empty"] = []
            for stem, group in groupby(sorted(rows, key=_stem), _stem):
                files[name, stem] = [dict(row) for row in group]
        for name, stem in self.written.keys() - files.keys():
            (self.folder / name / f"{stem}.parquet").unlink()
        for (name, stem), rows in files.items():
            if self.written.get((name, stem)) != rows:
                is_dated = any(type(row["timestamp"]) is date for row in self.rows[name])
                schema = {
                    "unit_id": pl.String,
                    "timestamp": pl.Date if is_dated else pl.Datetime,
                    **COLUMNS[name],
                }
                pl.DataFrame(rows, schema=schema).write_parquet(
                    self.folder / name / f"{stem}.parquet", mkdir=True
                )
        self.written = files
        path = self.folder / "experiments.yaml"
        path.write_text(yaml.safe_dump(self.config, sort_keys=False))
        return path

    def counts(self, through):
        """What the SQL and the aggregation hand to the statistics."""
        return counts_of(config.load(self.write()), through)

    def run(self, through, **options):
        return abtransforms.run(self.write(), through=through, **options)

    def table(self, name):
        return table(self.folder / "results.duckdb", name)

    def totals(self, metric, variant):
        row = self.table("latest_results").filter(metric=metric, variant=variant).row(0, named=True)
        return {"units": row["units"], "total": row["total"]}


def counts_of(project, through):
    scope = choose_scope(project, Store(project.results_path), through, None)
    with open_inputs(scope) as inputs:
        return aggregate(scope, *extract(scope, inputs))


def table(path, name):
    with duckdb.connect(os.path.realpath(path), read_only=True) as connection:
        return pl.DataFrame(connection.sql(f"from {name} order by all").materialize())


def _stem(row):
    return str(row["timestamp"])[:10]
