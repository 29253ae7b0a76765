import shutil
from datetime import date, timedelta
from pathlib import Path

import duckdb
import pytest
from click.testing import CliRunner

from abtransforms.cli import main
from abtransforms.config import load
from tests.logs import table

TABLES = {
    "assignments": """select range as user_id, 'checkout' as experiment_name,
        ['new', 'control'][range % 2 + 1] as variant,
        timestamp '2026-03-01' + to_days(range // 10) as assigned_at from range(20)""",
    "activity": """select 1 as user_id, unnest(['error', 'view', 'view']) as event, '1.2' as app_version,
        'checkout' as experiment, 'control' as variant, timestamp '2026-03-02' as ts""",
    "orders": "select 99 as id, 2 as customer_id, timestamp '2026-03-02' as paid_at, 19.99 as amount",
}


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def succeed(*arguments):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
    return result.output


def primary_totals():
    succeed("run")
    results = table("results.duckdb", "latest_results").filter(role="primary").sort("variant")
    return results["metric", "variant", "total", "units"].rows()


@pytest.mark.parametrize("kind", ["database", "folders", "numbered files"])
def test_a_draft_runs_as_it_is(kind):
    with duckdb.connect("shop.duckdb" if kind == "database" else "") as connection:
        for name, select in TABLES.items():
            connection.execute(f"create table {name} as {select}")
            if kind == "folders":
                options = "format parquet, partition_by day, filename_pattern 'part-{uuid}'"
                connection.execute(f"copy (select *, rowid % 3 as day from {name}) to '{name}' ({options})")
            if kind == "numbered files":
                connection.execute(f"copy {name} to 'ga4_{name}_2026-03-02.csv'")
    succeed("init")
    project = load("experiments.yaml")
    [experiment] = project.experiments.values()
    assert (experiment.start, experiment.end) == (date(2026, 3, 1), date(2026, 3, 2))
    assert experiment.variant_names == ("control", "new")
    assert project.metrics["error"].goal == "minimize"
    assert primary_totals() == [("orders", "control", 0, 10), ("orders", "new", 1, 10)]


def test_labels_stay_text_a_live_experiment_stays_open_and_nothing_is_overwritten():
    day = date.today() - timedelta(2)
    Path("log.csv").write_text(f"user_id,ts,group,clicked\n1,{day},1.10,0\n2,{day},off,1\n")
    succeed("init")
    experiment = load("experiments.yaml").experiments["experiment"]
    assert (experiment.variant_names, experiment.end) == (("off", "1.10"), None)
    assert "exists already" in CliRunner().invoke(main, ["init"]).output


@pytest.mark.parametrize(("second", "order"), [("03/04/2026", "mdy"), ("04/03/2026", "dmy")])
def test_a_guessed_date_order_is_written_down_and_pointed_out(second, order):
    Path("log.csv").write_text(f"id,date,variant,clicked\n1,03/03/2026,a,0\n2,{second},b,1\n")
    assert "`date_order` is a guess" in succeed("init", "log.csv")
    assert load("experiments.yaml").sources["exposures"].date_order == order


def test_a_folder_without_data_gets_a_valid_template():
    Path(".gitignore").touch()
    assert "template" in succeed("init")
    assert list(load("experiments.yaml").experiments) == ["checkout"]


def test_a_file_that_cannot_be_read_is_named():
    Path("log.xlsx").touch()
    assert "Skipped log.xlsx: workbooks are not read" in succeed("init", "log.xlsx")


def test_a_spreadsheets_log_gives_its_known_counts(shared):
    shutil.copy(shared / "data" / "homepage_actions_dates_only.csv", ".")
    succeed("init")
    assert primary_totals() == [("click", "control", 932, 3332), ("click", "experiment", 928, 2996)]
