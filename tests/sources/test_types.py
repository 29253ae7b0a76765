"""Ids, times and values of every type, from Parquet files, tables and queries."""

import subprocess
import sys
from datetime import datetime

import duckdb
import pytest

from abtransforms.errors import InputError
from tests.sources.feeds import HEADER, NOON, read

UUID = "5f0c9a52-3b1e-4c7d-9a10-0123456789ab"
SHOP = {"warehouse": "shop.duckdb"}


def save(path, *selects):
    """A Parquet file for each select, so that each keeps its types."""
    path.mkdir(exist_ok=True)
    for index, select in enumerate(selects):
        duckdb.sql(f"select {select}").write_parquet(str(path / f"{index}.parquet"))


def test_ids_match_as_text_in_every_format(tmp_path):
    ids = ["7", "7.0::double", "7.00", "' 7 '", "'007'", "9007199254740993", f"'{UUID}'::uuid", "''"]
    save(tmp_path, *(f"{unit} as unit_id, 0 as timestamp" for unit in ids))
    texts = ["7", "7.0", '"7"', '"007"', "9007199254740993", str(10**25 + 1), f'"{UUID}"', "null"]
    (tmp_path / "e.csv").write_text(HEADER + "".join(f"{unit},0,\n" for unit in [*texts, "NA"]))
    (tmp_path / "e.jsonl").write_text("".join(f'{{"unit_id": {unit}, "timestamp": 0}}\n' for unit in texts))
    unit_id = "nullif(trim(unit_id), '')"  # padding is left to the counting SQL
    assert dict(read(tmp_path, f"{unit_id}, count(*) over (partition by {unit_id})", (), path="*")) == {
        "7": 10,
        "007": 3,
        "9007199254740993": 3,
        str(10**25 + 1): 2,
        UUID: 3,
        None: 4,
    }


def test_a_floating_point_id_that_has_lost_digits_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"'unit_id' holds .*lost digits"):
        read(tmp_path, query="select 9007199254740993::double as unit_id, 0 as timestamp, 1 as value")


@pytest.mark.parametrize(
    ("time", "hour", "is_dated"),
    [
        *((f"'2026-03-25 21:00'::timestamp{unit}", 12, False) for unit in ("", "_s", "_ms", "_ns")),
        ("'2026-03-25 21:00:00'", 12, False),
        ("'2026-03-25 14:00:00+02'::timestamptz", 12, False),
        ("'2026-03-25T14:00:00+02:00'", 12, False),
        ("'2026-03-25T12:00:00Z'", 12, False),
        ("1774440000", 12, False),
        ("1774440000::double", 12, False),
        ("1774440000000", 12, False),
        ("'1774440000000'", 12, False),
        ("1774440000000000000", 12, False),
        ("date '2026-03-25'", 4, True),
        ("'2026-03-25'", 4, True),
        ("'25.03.2026'", 4, True),
        ("20260325", 4, True),
    ],
)
def test_times_are_in_the_sources_zone_and_dates_in_the_projects(tmp_path, time, hour, is_dated):
    save(tmp_path, f"1 as unit_id, {time} as timestamp")
    settings = {"timezone": "Asia/Tokyo", "date_order": "dmy", "project": {"timezone": "America/New_York"}}
    found = read(tmp_path, "make_timestamp(stamp), is_dated", (), path="0.parquet", **settings)
    assert found == [(datetime(2026, 3, 25, hour), is_dated)]


def test_each_parquet_file_keeps_its_own_types_and_partition(tmp_path):
    save(tmp_path / "day=1", "7 as unit_id, 1 as value, 0 as timestamp")
    save(tmp_path / "day=2", "19.99 as value, 0 as timestamp, 'u' as unit_id")
    save(tmp_path / "day=10", "8 as unit_id, 1 as value, 0 as timestamp")
    assert read(tmp_path, "unit_id, value", path="*/*.parquet", where="day < 5") == [("7", 1), ("u", 19.99)]


@pytest.fixture
def shop(tmp_path):
    with duckdb.connect(str(tmp_path / "shop.duckdb")) as connection:
        connection.execute(f"""
            create schema analytics;
            create table analytics."order" as
                select 7 as unit_id, timestamp '{NOON}' as timestamp, 2.50 as value;
            create view paid as from analytics."order";""")
    (tmp_path / "prices.csv").write_text("price\n2.5\n")
    return tmp_path


@pytest.mark.parametrize(
    "source",
    [
        {"table": "analytics.order"},
        {"table": "paid", "where": "value > 2 -- in euros"},
        {"query": "select unit_id, timestamp, value from paid; -- all of them"},
        {"query": "select unit_id, timestamp, price as value from paid, read_csv('prices.csv')"},
    ],
)
def test_tables_and_queries(shop, source):
    assert read(shop, project=SHOP, **source) == [("7", NOON, 2.5)]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"table": "pain"}, "table pain: .*paid"),
        ({"table": "paid", "columns": {"value": "valeu"}}, "no column 'valeu': did you mean 'value'"),
        ({"query": "drop view paid"}, "expected one select"),
        ({"query": "selec 1"}, "query: .*syntax error"),
        ({"query": "select * replace ('x' as value) from paid"}, "query: .*'value' holds 'x'"),
    ],
)
def test_mistakes_in_tables_and_queries(shop, source, message):
    with pytest.raises(InputError, match=rf"sources\.e: .*{message}"):
        read(shop, project=SHOP, **source)


def test_a_missing_warehouse_is_not_created(tmp_path):
    with pytest.raises(InputError, match=r"no DuckDB file .*shop\.duckdb"):
        read(tmp_path, project=SHOP, table="paid")
    assert not (tmp_path / "shop.duckdb").exists()


def test_a_warehouse_that_is_open_for_writing(shop):
    script = "import duckdb; held = duckdb.connect('shop.duckdb'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=shop, **pipes) as writer:
        writer.stdout.readline()
        with pytest.raises(InputError, match="Close the program that has it open"):
            read(shop, project=SHOP, table="paid")
        writer.communicate(b"\n")
