"""Text files and tables through whole runs."""

from datetime import date

import duckdb
import pytest
from click.testing import CliRunner

import abtransforms
from abtransforms.cli import main
from tests.logs import table

CONFIG = """
sources:
  exposures: {path: exposures.csv, columns: {experiment: null}}
  events: {path: "events*"}
metrics: {revenue: {type: continuous}}
experiments: {test: {start: 2026-03-01, variants: [a, b], primary: revenue}}
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "experiments.yaml").write_text(CONFIG)
    exposures = "".join(f"{row},2026-03-01 09:00\n" for row in ("7,a", "007,b", "erased_unit,b"))
    (tmp_path / "exposures.csv").write_text("unit_id,variant,timestamp\n" + exposures)
    (tmp_path / "events.csv").write_text(
        "unit_id,timestamp,value\n7.0,2026-03-01,5\nerased_unit,2026-03-02,1\n"
    )
    return tmp_path


def totals(folder):
    abtransforms.run(folder / "experiments.yaml", through=date(2026, 3, 2))
    return table(folder / "results.duckdb", "latest_results").sort("variant")["units", "total"].rows()


def test_a_file_that_grows_between_runs(project):
    assert totals(project) == [(1, 5), (2, 1)]
    with (project / "events.csv").open("a") as file:
        file.write("7,2026-03-01 10:00,19.99\n")
    assert totals(project) == [(1, pytest.approx(24.99)), (2, 1)]


def test_sums_of_small_integers_do_not_overflow(project):
    rows = "select 7 as unit_id, date '2026-03-02' as timestamp, 2e9::int as value from range(3)"
    duckdb.sql(rows).write_parquet(str(project / "events.parquet"))
    assert totals(project)[0] == (1, 6e9 + 5)


def test_nothing_is_kept_of_an_erased_unit(project):
    def holders():
        return [path for path in project.rglob("*") if path.is_file() and b"erased_unit" in path.read_bytes()]

    totals(project)
    assert len(holders()) > 2
    (project / "events.csv").write_text("unit_id,timestamp,value\n7,2026-03-01,5\n7,2026-03-02,1\n")
    exposures = project / "exposures.csv"
    exposures.write_text(exposures.read_text().replace("erased_unit", "8"))
    assert totals(project) == [(1, 6), (2, 0)]
    assert holders() == []


def test_a_bad_value_exits_with_2_and_leaves_the_results(project):
    totals(project)
    published = (project / "results.duckdb").resolve()
    (project / "events-2.csv").write_text("unit_id,timestamp,value\n7,2026-03-02,five\n")
    result = CliRunner().invoke(main, ["run", "-c", str(project / "experiments.yaml")])
    assert result.exit_code == 2
    assert "events-2.csv: the column 'value' holds 'five'" in " ".join(result.output.split())
    assert (project / "results.duckdb").resolve() == published
