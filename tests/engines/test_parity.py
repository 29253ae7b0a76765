"""One project that uses every rule of counting gives the same published tables on every engine."""

import random
from datetime import timedelta
from functools import partial
from itertools import product

import polars as pl
import pytest

from abtransforms import config
from abtransforms.steps.extract import extract
from abtransforms.steps.inputs import open_inputs
from abtransforms.steps.scope import choose_scope
from abtransforms.store import Store
from tests.counting.test_against_reference import assert_equals_reference
from tests.engines.moving import assert_same_tables, on_server
from tests.logs import Warehouse, at, day
from tests.random_logs import DAYS, random_row, randomize

pytestmark = pytest.mark.slow

HOSTILE = "it's \\'); drop table events; -- ${env:HOME} $1 ? {0} %s `x` \"y\""
METRICS = {
    "click": {"type": "conversion", "event": "Click"},
    "bought": {"type": "conversion", "event": "purchase", "window": "72h", "where": "value > 2"},
    "views": {"type": "count", "event": "view", "window": "24h", "delay": "6h", "cap": 2},
    "revenue": {"type": "continuous", "event": "purchase", "cuped": "3d"},
    "usual_revenue": {"type": "continuous", "event": "purchase", "cap": "p90"},
    "orders": {"type": "count", "event": "purchase"},
    "order_value": {"type": "ratio", "numerator": "revenue", "denominator": "orders"},
    "odd": {"type": "count", "event": HOSTILE},
    "tickets": {"type": "continuous", "source": "tickets"},
}
EXPERIMENTS = {
    "one": {
        "start": day(2),
        "end": day(8),
        "variants": {"a": 1, "b": 1, "c": 1},
        "allocations": [{"from": day(6), "variants": {"a": 2, "b": 1, "c": 1}}],
        "exclude_days": [day(4)],
    },
    "two": {
        "start": day(1),
        "variants": {"a": 1, "b": 1, "c": 1},
        "activation": "view",
        "segments": ["country"],
    },
    "Größe": {
        "start": day(3),
        "variants": {"Ärmel": 1, HOSTILE: 1},
        "segments": ["country"],
        "secondary": ["revenue", "odd"],
        "sticky": True,
        "adaptive": {"source": "weights"},
    },
}


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    rng, warehouse = random.Random(7), Warehouse(tmp_path_factory.mktemp("parity"))
    warehouse.config |= {
        "timezone": "America/New_York",
        "metrics": METRICS,
        "experiments": {
            name: {"primary": "click", "secondary": list(METRICS)[1:]} | experiment
            for name, experiment in EXPERIMENTS.items()
        },
    }
    warehouse.config["sources"]["events"]["columns"] = {"event_id": "event_id"}
    warehouse.config["sources"] |= {name: {"path": f"{name}/*.parquet"} for name in ("tickets", "weights")}
    for shop in range(12):
        for source, rows in (("exposures", 80), ("events", 260)):
            for row in (random_row(rng, source) for _ in range(rows)):
                warehouse.rows[source].append(
                    row | {"unit_id": row["unit_id"] and f"{row['unit_id']}-{shop}"}
                )
    for number in range(60):
        unit, when = f"Ü{number}", at(3 + number % 7, "04:00") + timedelta(microseconds=number % 3 - 1)
        variant = ["ÄRMEL\u00a0", HOSTILE.upper()][number % 2]
        for country in rng.sample(["at", "BE", "Ål", "\u2003ål", None], 2):  # a tie that byte order settles
            padded = rng.choice([f" {unit}", f"{unit}\u00a0", f"\u3000{unit}", "\u00a0"])
            warehouse.expose(padded, variant, when, "GRÖßE", country=country)
        warehouse.event(unit, HOSTILE, when + timedelta(microseconds=rng.choice([-1, 0])))
        warehouse.event(unit, "purchase", when, value=rng.choice([1e9 + number, float("nan"), 3.0]))
        warehouse.event(unit, "purchase", when - timedelta(4), value=1e30)
    warehouse.write()
    tickets = [random_row(rng, "events", dated=True) | {"unit_id": f"u{n % 25}-{n % 12}"} for n in range(900)]
    pl.DataFrame(tickets).write_parquet(warehouse.folder / "tickets/all.parquet", mkdir=True)
    weights = [
        {"experiment": "größe", "variant": variant, "timestamp": at(number, time), "value": rng.randint(4, 6)}
        for number, time, variant in product(range(3, DAYS + 1), ("06:00", "07:00"), ("ärmel", HOSTILE))
    ]
    pl.DataFrame(weights).write_parquet(warehouse.folder / "weights/all.parquet", mkdir=True)
    warehouse.run(day(DAYS))
    return warehouse


def test_every_rule_gives_the_tables_of_duckdb(embedded, server):
    remote = on_server(embedded, server)
    remote.run(day(DAYS))
    assert_same_tables(remote, embedded)


def test_the_project_has_something_to_count_under_every_rule(embedded):
    results = embedded.table("latest_results")
    assert set(results.filter(pl.col("total") != 0)["metric"]) == set(METRICS)
    assert results.filter(metric="click")["units"].min() > 0
    assert embedded.table("latest_decisions")["crossover_units"].sum() > 0
    assert embedded.table("segment_results")["level"].n_unique() > 2


@pytest.mark.parametrize("seed", range(12))
def test_postgres_counts_random_logs_as_the_reference_does(warehouse, postgres, seed):
    randomize(warehouse, random.Random(seed))
    remote = on_server(warehouse, postgres)
    remote.config["engine"] = {"connections": 1 + seed % 3}
    assert_equals_reference(warehouse, remote.counts(day(DAYS)), day(DAYS))


def test_what_comes_back_does_not_grow_with_the_units(warehouse, server):
    warehouse.config["metrics"]["revenue"]["cap"] = "p90"
    heights = []
    for units in (200, 5_000):
        warehouse.traffic(1, a=(units // 4, units), b=(units // 2, units))
        project = config.load(on_server(warehouse, server).write())
        scope = choose_scope(project, Store(project.results_path), day(2), None)
        with open_inputs(scope) as inputs:
            fetch, fetched = inputs.engine.fetch, []
            inputs.engine.fetch = partial(noting, fetch, fetched)
            extract(scope, inputs)
        heights.append([frame.height for frame in fetched])
    assert heights[0] == heights[1]
    assert 0 < sum(heights[1]) < 100


def noting(fetch, fetched, *selects, **options):
    fetched += fetch(*selects, **options)
    return fetched[-len(selects) :]
