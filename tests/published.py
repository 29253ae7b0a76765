"""Small tables to publish, for the tests of the store and the alerts."""

import uuid
from datetime import date, datetime, timedelta

import duckdb
import polars as pl

from abtransforms.config import parse
from abtransforms.schemas.history import EXPERIMENTS
from abtransforms.schemas.results import COMPUTED, DAILY_CHECKS, DAILY_DECISIONS, DAILY_RESULTS
from abtransforms.steps.notify import notify
from abtransforms.steps.publish import publish
from abtransforms.store import Store

START = date(2026, 3, 1)


def day(number):
    return START + timedelta(number - 1)


def tables(
    days=9, names=("checkout",), decision="keep_running", leader="b", p_best=0.8, failed=(), start=START
):
    """Two-week experiments on their day `days`. Every day so far looks the same."""
    rows = {table: [] for table in (*COMPUTED, EXPERIMENTS)}
    crossed = p_best > 0.95 and not failed
    for name in names:
        rows[EXPERIMENTS].append(
            {"experiment": name, "first_day": start, "last_day": start + timedelta(13), "control": "control"}
            | {"newest_day": start + timedelta(days - 1), "primary_metric": "click", "threshold": 0.95}
        )
        for number in range(1, days + 1):
            key = {"experiment": name, "day": start + timedelta(number - 1)}
            rows[DAILY_DECISIONS].append(
                key
                | {"decision": "invalid" if failed else decision, "reason": "The reason.", "metric": "click"}
                | {
                    "day_number": number,
                    "planned_days": 14,
                    "leader": leader,
                    "p_best": p_best,
                    "units": 3000,
                }
                | {"threshold_crossed": crossed, "crossed_variant": leader if crossed else None}
            )
            rows[DAILY_CHECKS] += [
                key | {"check_name": name, "status": "fail", "detail": "Fix it."} for name in failed
            ]
            for variant in dict.fromkeys(("control", "b", leader)):
                rows[DAILY_RESULTS].append(
                    key
                    | {
                        "metric": "click",
                        "variant": variant,
                        "role": "primary",
                        "model": "beta",
                        "units": 1500,
                    }
                    | {
                        "mean": 0.12 if variant == leader else 0.1,
                        "lift": 0.2,
                        "lift_low": 0.01,
                        "lift_high": 0.4,
                    }
                    | {
                        "p_best": p_best if variant == leader else 1 - p_best,
                        "is_control": variant == "control",
                    }
                )
    return {table: table.conform(pl.DataFrame(rows[table], schema=table.schema)) for table in rows}


def project(folder, urls=()):
    return parse({"sources": {}, "metrics": {}, "experiments": {}, "alerts": {"urls": list(urls)}}, folder)


def run(folder, frames=None, urls=(), through=None):
    """Publish and notify as a run does. Without frames, it is an idle one."""
    config = project(folder, urls)
    store = Store(config.results_path)
    through = through or (frames[EXPERIMENTS]["newest_day"].max() if frames else START)
    with store.locked():
        row = {"run_id": uuid.uuid4().hex, "started_at": datetime(2026, 3, 1), "last_day": through}
        publish(store, config, frames or {}, row)
        return notify(store, config)


def edit(folder, sql):
    with duckdb.connect(folder / "results.duckdb") as connection:
        connection.execute(sql)


def select(folder, sql):
    return Store(folder / "results.duckdb").query(sql)[1]
