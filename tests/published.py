"""Small tables to publish, for the tests of the store and the alerts."""

import uuid
from collections import ChainMap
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

    def add(table, *shared, **values):
        rows[table].append(dict(ChainMap(values, *shared)))

    crossed = leader if p_best > 0.95 and not failed else None
    verdict = {"decision": "invalid" if failed else decision, "reason": "The reason.", "units": 3000}
    lead = {
        "leader": leader,
        "p_best": p_best,
        "threshold_crossed": bool(crossed),
        "crossed_variant": crossed,
    }
    click = {"metric": "click", "role": "primary", "model": "beta", "units": 1500}
    plan = {"first_day": start, "last_day": start + timedelta(13), "control": "control", "threshold": 0.95}
    for name in names:
        add(EXPERIMENTS, plan, experiment=name, newest_day=start + timedelta(days - 1))
        for number in range(1, days + 1):
            key = {"experiment": name, "day": start + timedelta(number - 1)}
            add(DAILY_DECISIONS, key, verdict, lead, metric="click", day_number=number, planned_days=14)
            for check in failed:
                add(DAILY_CHECKS, key, check_name=check, status="fail", detail="Fix it.")
            for variant in dict.fromkeys(("control", "b", leader)):
                own = {"mean": 0.12, "p_best": p_best} if variant == leader else {"mean": 0.1, "p_best": 0.0}
                add(DAILY_RESULTS, key, click, own, variant=variant, is_control=variant == "control")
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
