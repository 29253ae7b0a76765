"""What has been published outlives the raw rows, the configuration and bad mornings."""

import shutil
from datetime import date, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from abtransforms import InputError, run
from tests.logs import at, day


@pytest.fixture
def published(warehouse):
    for number in (1, 2, 3):
        warehouse.traffic(number, a=(5, 50), b=(6, 50))
    warehouse.run(day(3))
    return warehouse


def expire(warehouse, number):
    return warehouse.drop(lambda row: row["timestamp"].date() <= day(number))


def decisions(warehouse):
    return warehouse.table("daily_decisions")["decision"].to_list()


def test_an_earlier_day_does_not_take_back_later_ones(published):
    assert published.event("user-49", "click").run(day(1))["day"].item() == day(3)
    assert published.totals("click", "a") == {"units": 150, "total": 16}


def test_a_finished_experiment_takes_late_rows_for_seven_days_and_is_then_frozen(published, caplog):
    published.experiment["end"] = day(3)
    published.event("user-49", "click").run(day(10))
    frozen = published.table("daily_results")
    assert published.totals("click", "a")["total"] == 16

    expire(published, 1).experiment["threshold"] = 0.9
    published.run(day(11), rebuild=True)
    assert_frame_equal(published.table("daily_results"), frozen)
    assert "Skipped test: it is frozen" in caplog.text

    published.run(day(11), rebuild=["test"])
    assert published.totals("click", "a") == {"units": 100, "total": 10}


def test_an_experiment_removed_from_the_configuration_stays(published):
    before = published.table("daily_results")
    published.config["experiments"] = {"other": published.experiment}
    expire(published, 3).run(day(4))
    assert_frame_equal(published.table("daily_results").filter(experiment="test"), before)


def test_a_lost_day_holds_what_was_published_until_a_rebuild_accepts_it(published):
    before = published.table("daily_results")
    for number in (4, 5):
        published.traffic(number, a=(5, 50), b=(6, 50))
    latest = expire(published, 1).run(day(5), rebuild=True)
    assert_frame_equal(published.table("daily_results").filter(pl.col("day") <= day(3)), before)
    assert decisions(published) == ["too_early"] * 3 + ["invalid"] * 2
    assert "--rebuild test" in latest["reason"].item()

    published.run(day(5), rebuild=["test"])
    assert decisions(published) == ["too_early"] * 5
    assert published.totals("click", "a") == {"units": 200, "total": 20}


def test_a_loss_fails_the_newest_day_until_the_rows_return(published):
    rows, before = published.rows, published.table("daily_decisions")
    latest = expire(published, 1).run(day(3))
    assert latest.select("decision", "units").row(0) == ("invalid", 300)
    assert published.table("daily_checks").filter(status="fail")["check_name"].to_list() == ["source_loss"]

    published.rows = rows
    published.run(day(3))
    assert_frame_equal(published.table("daily_decisions"), before)


def test_a_missing_source_publishes_nothing(published):
    before = published.table("runs")
    shutil.rmtree(published.folder / "events")
    with pytest.raises(InputError, match=r"sources\.events"):
        run(published.folder / "experiments.yaml", through=day(4))
    assert_frame_equal(published.table("runs"), before)


def test_one_experiments_bad_data_does_not_stop_the_others(published):
    for name in ("mislabelled", "infinite"):
        published.config["experiments"][name] = published.experiment | {"secondary": []}
    published.config["experiments"]["test"] = published.experiment | {"secondary": []}
    published.config["experiments"]["infinite"]["primary"] = "revenue"
    published.traffic(3, "mislabelled", x=(0, 50), y=(0, 50)).traffic(3, "infinite", a=(5, 50), b=(5, 50))
    published.expose("u", "a", at(3), "infinite").event("u", "purchase", at(3), value=float("inf"))
    latest = dict(published.run(day(3)).select("experiment", "decision").rows())
    assert (latest["test"], latest["mislabelled"]) == ("too_early", "invalid")
    assert published.table("daily_checks").filter(
        pl.col("status") != "pass", check_name="unusable_values"
    ).select("experiment", "day").rows() == [("infinite", day(3))]


@pytest.mark.parametrize(
    ("start", "options", "said"),
    [
        (day(1), {"through": date.today() + timedelta(3)}, "cannot run through"),
        (day(1), {"through": day(3), "rebuild": ["tset"]}, "did you mean 'test'"),
        (date(2006, 3, 1), {"through": day(3)}, "over the limit of 5,000 days"),
    ],
)
def test_an_impossible_run_is_refused(warehouse, start, options, said):
    warehouse.experiment["start"] = start
    with pytest.raises(InputError, match=said):
        warehouse.run(**options)
    assert not (warehouse.folder / "results.duckdb").exists()
