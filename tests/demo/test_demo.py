from datetime import date, datetime, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import abtransforms
from abtransforms.config.loading import load
from abtransforms.demo import write_demo
from abtransforms.demo.shop import simulate
from abtransforms.errors import InputError
from abtransforms.store import Store

DAY = date(2026, 3, 28)


def test_the_configuration_describes_the_data(tmp_path):
    project = load(write_demo(tmp_path / "new" / "demo", DAY))
    exposures = pl.read_parquet(project.folder / project.sources["exposures"].path)
    for name, experiment in project.experiments.items():
        rows = exposures.filter(experiment=name)
        assert set(rows["variant"]) == set(experiment.variant_names)
        assert (rows["timestamp"].min().date(), rows["timestamp"].max().date()) == (experiment.start, DAY)


def test_the_demo_tells_the_same_four_stories_when_run_again_on_a_later_day(tmp_path):
    for day in DAY, DAY + timedelta(10):
        abtransforms.run(write_demo(tmp_path, day), through=day)
        store = Store(tmp_path / "results.duckdb")
        assert dict(store.query("select experiment, decision from latest_decisions")[1]) == {
            "checkout": "ship",
            "banner": "inconclusive",
            "pricing": "invalid",
            "search": "keep_running",
        }
        assert store.query("select distinct day from alerts")[1] == [(day,)]


def test_another_date_shifts_the_timestamps_and_nothing_else():
    later = simulate(DAY + timedelta(400))
    for table, frame in simulate(DAY).items():
        assert frame["timestamp"].max() < datetime(2026, 3, 29)
        assert_frame_equal(frame.with_columns(pl.col("timestamp") + timedelta(400)), later[table])


@pytest.mark.parametrize("name", ["experiments.yaml", "results.duckdb", "warehouse/orders.parquet"])
def test_someone_elses_file_is_refused_and_nothing_is_written(tmp_path, name):
    (tmp_path / "warehouse").mkdir()
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        write_demo(tmp_path, DAY)
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_a_demo_that_was_edited_is_kept(tmp_path):
    config = write_demo(tmp_path, DAY)
    config.write_text(edited := config.read_text().replace("48h", "72h"))
    with pytest.raises(InputError, match="another folder"):
        write_demo(tmp_path, DAY)
    assert config.read_text() == edited


def test_results_of_the_users_own_experiment_are_kept(tmp_path):
    own = tmp_path / "own.yaml"
    own.write_text(write_demo(tmp_path, DAY).read_text().replace("  banner:", "  mine:"))
    abtransforms.run(own, through=DAY - timedelta(26))
    with pytest.raises(InputError, match=r"results\.duckdb is not as a demo left it"):
        write_demo(tmp_path, DAY)
    assert Store(tmp_path / "results.duckdb").query("select experiment from experiments")[1] == [("mine",)]


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "demo").write_text("mine")
    with pytest.raises(InputError, match="another folder"):
        write_demo(tmp_path / "demo", DAY)
