"""A morning's run does little work, and publishes what a rebuild would."""

import random
import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from abtransforms import config
from abtransforms.schemas.results import COMPUTED
from abtransforms.steps.pipeline import stages
from tests.logs import Warehouse, at, day
from tests.random_logs import DAYS, change_something, randomize


def days_counted(warehouse, through):
    first, *_ = stages(config.load(warehouse.write()), day(through))
    return first.figures["days counted"]


def assert_equals_a_fresh_run(warehouse, through, folder):
    fresh = Warehouse(folder)
    fresh.rows, fresh.config = warehouse.rows, warehouse.config
    fresh.run(day(through))
    for table in COMPUTED:
        expected = fresh.table(table.name)
        found = warehouse.table(table.name).filter(
            pl.col("experiment").is_in(list(fresh.config["experiments"]))
        )
        assert_frame_equal(found, expected, rel_tol=1e-7, abs_tol=1e-9)


@pytest.mark.parametrize("seed", range(200, 206))
def test_the_tables_equal_a_rebuild_after_any_history(warehouse, tmp_path_factory, seed):
    rng = random.Random(seed)
    dated = randomize(warehouse, rng)
    for through in range(5, DAYS):
        warehouse.run(day(through))
        change_something(warehouse, rng, dated)
    # An adaptive experiment is judged by the weights that earlier runs published, which a fresh one lacks.
    for experiment in warehouse.config["experiments"].values():
        experiment.pop("adaptive", None)
    warehouse.run(day(DAYS))
    assert_equals_a_fresh_run(warehouse, DAYS, tmp_path_factory.mktemp("fresh"))


@pytest.mark.parametrize("as_query", [False, True])
def test_only_the_days_from_the_first_change_are_counted(warehouse, as_query):
    if as_query:
        warehouse.config["sources"]["events"] = {"query": "from 'events/*.parquet'"}
    for number in range(1, 7):
        warehouse.traffic(number, a=(1, 5), b=(2, 5))
    assert [days_counted(warehouse, through) for through in (4, 5, 5)] == [4, 1, 0]
    warehouse.event("user-4", "click", at(4))
    assert days_counted(warehouse, 6) == 3
    warehouse.config["experiments"]["next"] = warehouse.experiment | {"start": day(6)}
    assert days_counted(warehouse, 6) == 1


def test_an_event_waits_for_its_exposure_to_arrive(warehouse):
    warehouse.traffic(1, a=(0, 1)).event("late", "click").run(day(3))
    warehouse.expose("late", "a").run(day(3))
    assert warehouse.totals("click", "a") == {"units": 2, "total": 1}


def test_a_row_from_the_future_does_not_hide_later_arrivals(warehouse):
    warehouse.expose("u", "a").event("u", "purchase", at(1, "12:00:00.999999"), value=10)
    totals = []
    for change in ([], [], [(at(1).replace(year=2099), 7), (at(1, "13:00"), 5)]):
        for when, value in change:
            warehouse.event("u", "purchase", when, value=value)
        warehouse.run(day(1))
        totals.append(warehouse.totals("revenue", "a")["total"])
    assert totals == [10, 10, 15]


def test_a_filter_that_reads_another_file_is_followed(warehouse):
    warehouse.config["sources"]["exposures"]["where"] = "unit_id not in (select id from 'bots.csv')"
    warehouse.traffic(1, a=(0, 3))
    for bots, units in (("user-0", 2), ("user-0\nuser-1", 1)):
        (warehouse.folder / "bots.csv").write_text(f"id\n{bots}\n")
        warehouse.run(day(1))
        assert warehouse.totals("click", "a")["units"] == units


def test_nothing_of_an_erased_unit_stays_on_disk(warehouse):
    def files_with_the_id():
        paths = [path for path in warehouse.folder.rglob("*") if path.is_file()]
        return {
            path.relative_to(warehouse.folder).parts[0] for path in paths if b"forget-me" in path.read_bytes()
        }

    warehouse.traffic(1, a=(1, 2)).expose("forget-me", "b", at(2)).event("forget-me", "click", at(3)).run(
        day(4)
    )
    assert files_with_the_id() - {"exposures", "events"} == {".abtransforms"}
    warehouse.drop(lambda row: row["unit_id"] == "forget-me").run(day(4))
    assert files_with_the_id() == set()
    assert warehouse.totals("click", "b") == {"units": 0, "total": 0}


@pytest.mark.parametrize("damage", ["deleted", "one file deleted", "truncated"])
def test_the_cache_is_disposable(warehouse, tmp_path_factory, damage):
    warehouse.traffic(1, a=(1, 5), b=(2, 5)).run(day(1))
    cache = warehouse.folder / ".abtransforms" / "cache"
    victim = max(cache.rglob("*.parquet"), key=lambda path: path.stat().st_size)
    {
        "deleted": lambda: shutil.rmtree(cache),
        "one file deleted": victim.unlink,
        "truncated": lambda: victim.write_bytes(b"PAR1"),
    }[damage]()
    warehouse.traffic(2, a=(3, 5), b=(2, 5)).run(day(2))
    assert_equals_a_fresh_run(warehouse, 2, tmp_path_factory.mktemp("fresh"))


def test_posteriors_are_not_reused_under_another_prior(warehouse):
    warehouse.traffic(1, a=(1, 5), b=(2, 5)).run(day(1))
    warehouse.config["metrics"]["click"]["prior"] = {"alpha": 3, "beta": 7}
    warehouse.run(day(2))
    alphas = warehouse.table("daily_results").filter(metric="click")["posterior_alpha"]
    assert alphas.to_list() == [4, 4, 5, 5]
