import csv
import io
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from abtransforms.cli import main
from tests.logs import day


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def project(warehouse, monkeypatch):
    warehouse.experiment["end"] = day(1)
    warehouse.traffic(1, a=(50, 500), b=(100, 500)).write()
    monkeypatch.chdir(warehouse.folder)
    return warehouse


def test_the_demo_shows_each_kind_of_outcome_and_can_be_run_again(tmp_path):
    for _ in range(2):
        result = invoke("demo", tmp_path / "demo")
        assert result.exit_code == 0
    rows = json.loads(invoke("status", "-c", tmp_path / "demo/experiments.yaml", "--format", "json").stdout)
    assert {"ship", "invalid"} < {row["decision"] for row in rows}
    assert all(row["experiment"] in result.stdout for row in rows)
    assert (tmp_path / "demo/report/index.html").as_uri() in result.stdout


def test_run_then_status_query_and_report(project):
    ran = invoke("run", "--through", day(1))
    assert (ran.exit_code, ran.stdout) == (0, invoke("status").stdout)
    assert "ship" in ran.stdout
    assert "Pulling events" in ran.stderr
    sql = "select variant, total from latest_results where metric = 'click' order by variant"
    assert json.loads(invoke("query", sql, "--format", "json").stdout) == [
        {"variant": "a", "total": 50},
        {"variant": "b", "total": 100},
    ]
    assert invoke("report").exit_code == 0
    assert (project.folder / "report" / "index.html").exists()


def test_reading_the_results_needs_neither_secrets_nor_a_configuration(project):
    invoke("run", "--through", day(1))
    project.config["alerts"] = {"urls": ["${UNSET_URL}"]}
    path = project.write()
    assert "ship" in invoke("status").stdout
    path.unlink()
    assert "ship" in invoke("status").stdout


def test_text_stays_text_in_a_spreadsheet_and_a_terminal(project):
    invoke("run", "--through", day(1))
    sql = "select '=1+1' as a, -1 as b, chr(27) || '[2J' as c"
    assert list(csv.reader(io.StringIO(invoke("query", sql, "--format", "csv").stdout)))[1][:2] == [
        "'=1+1",
        "-1",
    ]
    assert "\x1b" not in CliRunner().invoke(main, ["query", sql], color=True).stdout


def test_check_reports_on_the_data_and_leaves_nothing_behind(project):
    project.config["metrics"]["click"]["event"] = "clik"
    project.write()
    before = set(project.folder.rglob("*"))
    result = invoke("check")
    assert result.exit_code == 0
    assert "event_found" in result.stdout
    assert set(project.folder.rglob("*")) == before


def test_check_reads_the_sources_of_an_experiment_that_has_not_started(project):
    project.experiment.update(start="2199-01-01", end=None, segments=["contry"])
    project.write()
    result = invoke("check")
    assert result.exit_code == 2
    assert "country" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["run", "-c", "absent.yaml"], "absent.yaml: No such file"),
        (["run", "--through", "28.03.2026"], "--through"),
        (["run", "test"], "--rebuild"),
        (["status"], "`abtransforms run` writes it"),
        (["compare", "A=23/200", "B=32"], "expected NAME=TOTAL/UNITS"),
        (["compare", "A=230/200", "B=32/200"], "230"),
        (["compare", "absent.csv"], "absent.csv"),
    ],
)
def test_bad_input_is_a_message_and_exit_status_2(project, arguments, said):
    result = invoke(*arguments)
    assert result.exit_code == 2
    assert said in result.stderr


def test_a_place_that_cannot_be_written_is_exit_status_1(project):
    project.config["results"] = "experiments.yaml/results.duckdb"
    project.write()
    result = invoke("run")
    assert result.exit_code == 1
    assert "could not write" in result.stderr


def test_compare_takes_arguments_or_a_file(tmp_path):
    (tmp_path / "totals.csv").write_text("Variant;Units;Total\n1.1;200;23\n1.10;200;32\n")
    for arguments in (["1.1=23/200", "1.10=32/200"], [tmp_path / "totals.csv"]):
        _, challenger = json.loads(invoke("compare", *arguments, "--format", "json").stdout)
        assert challenger["variant"] == "1.10"
        assert challenger["p_best"] == pytest.approx(0.9027355878, abs=1e-9)


def test_compare_passes_on_the_prior_the_goal_and_the_control():
    options = ["--prior", "alpha=2,beta=50", "--goal", "minimize", "--control", "B", "--format", "json"]
    a, b = json.loads(invoke("compare", "A=23/200", "B=32/200", *options).stdout)
    assert (a["posterior_alpha"], a["posterior_beta"], b["is_control"]) == (25, 227, True)
    assert a["p_best"] > 0.85


@pytest.mark.parametrize(
    ("arguments", "spared"),
    [
        (["--help"], ["duckdb", "pydantic", "numpy"]),
        (["status"], ["polars", "numpy"]),
        (["run"], ["polars", "scipy"]),
    ],
)
def test_light_commands_do_not_import_heavy_libraries(project, arguments, spared):
    invoke("run")
    command = [sys.executable, "-X", "importtime", "-m", "abtransforms", *arguments]
    imported = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    }
    assert "click" in imported
    assert imported.isdisjoint([*spared, "dagster", "pandas", "pyarrow"])
