"""All history on Postgres and on Spark, beside one day's plain SQL on the same server with the same settings.

python -m benchmarks.engines FOLDER ONE_DAY_SQL [--engine postgres] [--repeats 3]

FOLDER holds exposures/*.parquet, events/*.parquet and their experiments.yaml. ONE_DAY_SQL, in DuckDB's
dialect, reads `exposures` and `events` up to $cutoff. Its last CTE has one row per experiment and unit:
`experiment`, `variant`, and a column for each metric.
"""

import argparse
import math
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import polars as pl
import sqlglot
import yaml
from sqlglot import exp

from abtransforms.config import load
from abtransforms.engines import remote_warehouse
from abtransforms.schemas.history import LATEST_RESULTS
from abtransforms.store import Store
from tests.engines.clients import Postgres, Spark
from tests.engines.servers import postgres_server, spark_server

ENGINES = {
    "postgres": (lambda: postgres_server("shared_buffers=2GB"), Postgres),
    "spark": (lambda: spark_server("spark.driver.memory=8g", "spark.sql.shuffle.partitions=8"), Spark),
}
MOMENTS = {"units": "count", "total": "sum", "variance": "var_samp"}


def carried(sql: str, dialect: str, metrics: list[str], day: date) -> str:
    """The query for a server. Postgres cannot unpivot, so each metric's moments come side by side."""
    tree = sqlglot.parse_one(sql.replace("$cutoff", f"timestamp '{day + timedelta(1)}'"), read="duckdb")
    last = tree.ctes[-1]
    flags = [column.alias for column in last.this.selects if column.find(exp.GT)]
    moments = ", ".join(
        f"{function}({metric}{'::integer' * (metric in flags)}::double) as {metric}_{moment}"
        for metric in metrics
        for moment, function in MOMENTS.items()
    )
    select = f"select experiment, variant, {moments} from {last.alias} group by experiment, variant"
    wide = sqlglot.parse_one(select, read="duckdb")
    wide.set("with_", tree.args["with_"])
    return wide.sql(dialect)


def time_one_day(config: Path, sql: str, day: date) -> tuple[float, pl.DataFrame]:
    project = load(config)
    with remote_warehouse(project) as engine:
        select = carried(sql, engine.dialect.name, list(project.metrics), day)
        began = time.perf_counter()
        rows = engine.session.query(select)
        return time.perf_counter() - began, rows


def time_history(config: Path, day: date) -> float:
    began = time.perf_counter()
    command = [sys.executable, "-m", "abtransforms", "run", "-c", config, "--through", str(day), "--rebuild"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def check(config: Path, expected: pl.DataFrame) -> None:
    results = Store(load(config).results_path).read(LATEST_RESULTS)
    assert results.select("experiment", "variant").n_unique() == expected.height
    for row in results.join(expected, on=["experiment", "variant"]).to_dicts():
        for moment in MOMENTS:
            assert math.isclose(row[moment], row[f"{row['metric']}_{moment}"], rel_tol=1e-9), row


def compare(url: str, folder: Path, sql: str, repeats: int) -> tuple[float, float]:
    """The best seconds of each, on a server that has the tables."""
    day = pl.scan_parquet(folder / "exposures/*.parquet").select(pl.max("timestamp")).collect().item().date()
    project = yaml.safe_load((folder / "experiments.yaml").read_text())
    project |= {"warehouse": url, "sources": {name: {"table": name} for name in ("exposures", "events")}}
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "experiments.yaml")
        config.write_text(yaml.safe_dump(project, sort_keys=False))
        times = []
        for _ in range(repeats):
            one_day, expected = time_one_day(config, sql, day)
            times.append((one_day, time_history(config, day)))
            check(config, expected)
    one_day, history = map(min, zip(*times, strict=True))
    return one_day, history


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("one_day_sql", type=Path)
    parser.add_argument("--engine", choices=ENGINES, action="append")
    parser.add_argument("--repeats", type=int, default=2)
    args = parser.parse_args()
    for name in args.engine or ENGINES:
        server, client = ENGINES[name]
        with server() as url, closing(client(url)) as loader:
            for table in ("exposures", "events"):
                loader.load(table, args.folder.absolute() / table / "*.parquet")
            one_day, history = compare(url, args.folder, args.one_day_sql.read_text(), args.repeats)
        print(f"{name}: one day {one_day:.1f} s, all history {history:.1f} s, {history / one_day:.2f}x")


if __name__ == "__main__":
    main()
