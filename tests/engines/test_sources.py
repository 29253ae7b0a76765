"""Columns of each type, and the owner's SQL in the server's own dialect."""

import subprocess
import sys
import time
from datetime import datetime

import pytest

from abtransforms import config
from abtransforms.errors import InputError
from abtransforms.steps.aggregate import aggregate
from abtransforms.steps.extract import extract
from abtransforms.steps.inputs import open_inputs
from abtransforms.steps.scope import choose_scope
from abtransforms.store import Store
from tests.engines.moving import assert_same_tables, on_server
from tests.engines.servers import spark_submit
from tests.logs import Warehouse, at, day

pytestmark = pytest.mark.slow

UUIDS = [f"'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1{n}'" for n in range(3)]


def project(warehouse, url, exposures, events):
    warehouse.config |= {"warehouse": url, "sources": {"exposures": exposures, "events": events}}
    return warehouse


def totals(counts, metric):
    return counts.totals.filter(metric=metric, day=counts.totals["day"].max()).select("units", "total").rows()


@pytest.mark.parametrize(
    ("exposed", "buyers"),
    [
        (["7", "9007199254740993", "9007199254740992"], ["' 7'", "'9007199254740993'", "'007'"]),
        (["7.00", "8.0", "9::numeric"], ["7::smallint", "8", "10"]),
        ([f"{id_}::uuid" for id_ in UUIDS], [*UUIDS[:2], "''"]),
        (["'x'::char(4)", "'y'::char(4)", "'z'::char(4)"], ["'x' collate \"und-x-icu\"", "'y'", "'Z'"]),
    ],
)
def test_postgres_matches_ids_as_text_and_reads_numeric_values(warehouse, postgres, exposed, buyers):
    exposures = f"""
        select *, 'TEST' as experiment, timestamptz '2026-03-01 19:00+09' as "timestamp"
        from (values ({exposed[0]}, 'A'), ({exposed[1]}, 'b '), ({exposed[2]}, 'b'))
            as t (unit_id, variant);"""
    events = f"""
        select *, 'purchase' as event, timestamp '2026-03-01 10:00' as "timestamp"
        from (values ({buyers[0]}, 19.99), ({buyers[1]}, 0.01), ({buyers[1]}, 'NaN'), ({buyers[2]}, 5))
            as t (unit_id, value) -- a comment"""
    project(warehouse, postgres.reader_url, {"query": exposures}, {"query": events})
    assert totals(warehouse.counts(day(1)), "revenue") == [(1, 19.99), (2, 0.01)]


def test_postgres_reads_its_own_sql_and_types(warehouse, postgres):
    postgres.execute(
        "create type arm as enum ('a', 'B')",
        'create table "Seen" ("userId" int, arm arm, at timestamp, "isBot" boolean, tags jsonb)',
        """insert into "Seen" values
            (1, 'a', '2026-03-01', false, '{"app": 1}'), (2, 'B', '2026-03-01', false, '{"app": 1}'),
            (3, 'a', '2026-03-01', true, '{"app": 1}'), (4, 'a', '2026-03-01', false, '{}'),
            (5, 'a', 'infinity', false, '{"app": 1}')""",
        'grant select on "Seen" to reader',
    )
    columns = {"unit_id": "userid", "timestamp": "at"}
    exposures = {
        "table": 'public."Seen"',
        "columns": columns | {"variant": "arm", "experiment": None},
        "where": """not "isBot" and tags ? 'app' -- people""",
    }
    project(warehouse, postgres.reader_url, exposures, {"table": '"Seen"', "columns": columns})
    warehouse.config["metrics"] = {"click": {"type": "count", "where": "arm::text ~ '^B'"}}
    warehouse.experiment["secondary"] = []
    assert totals(warehouse.counts(day(1)), "click") == [(1, 0), (1, 1)]


def test_local_times_and_instants_agree_with_duckdb(warehouse, server):
    """Berlin's clocks skip 02:30 in March, and show it twice in October."""
    warehouse.config["sources"]["exposures"]["timezone"] = "CET"
    warehouse.config["metrics"]["click"]["window"] = "1s"
    local_and_utc = [
        ("03-29 02:30", "03-29 01:30"),
        ("07-01 12:00", "07-01 10:00"),
        ("10-25 02:30", "10-25 01:30"),
    ]
    for unit, times in enumerate([*local_and_utc, ("10-25 01:30", "10-24 23:30")]):
        local, utc = (datetime.fromisoformat(f"2026-{text}") for text in times)
        warehouse.expose(str(unit), "a", local).event(str(unit), "click", utc)
    for project in (warehouse, on_server(warehouse, server)):
        assert totals(project.counts(day(240)), "click") == [(4, 4), (0, 0)]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"table": "nowhere"}, "nowhere"),
        ({"table": "events", "where": "prize > 1"}, "prize"),
        ({"table": "events", "columns": {"value": "valeu"}}, "did you mean 'value'"),
        (
            {"table": "events", "columns": {"timestamp": "event"}},
            "'event' is not of a timestamp or date type",
        ),
        ({"table": "events", "columns": {"value": "event"}}, "click|purchase"),
        ({"path": "missing/*.parquet"}, "cannot read a `path`|does not exist"),
    ],
)
def test_a_faulty_source_is_named(warehouse, server, source, message, capfd):
    remote = on_server(warehouse.traffic(1, a=(1, 2)), server)
    remote.config["sources"]["events"] = source
    with pytest.raises(InputError, match=f"^sources.events: .*({message})") as caught:
        remote.run(day(1))
    assert len(str(caught.value)) < 400
    assert not capfd.readouterr().err


def test_postgres_counts_the_snapshot_that_the_census_saw(warehouse, postgres, monkeypatch):
    from abtransforms.counting.counter import Counter

    remote, read = on_server(warehouse.traffic(1, a=(5, 20), b=(7, 20)), postgres), Counter.read_events

    def read_after_a_load(*arguments):
        postgres.execute("delete from events")
        read(*arguments)

    monkeypatch.setattr(Counter, "read_events", read_after_a_load)
    assert totals(remote.counts(day(1)), "click") == [(20, 5), (20, 7)]
    assert totals(remote.counts(day(1)), "click") == [(20, 0), (20, 0)]


def test_spark_reads_its_own_sql_and_types_and_releases_its_cache(warehouse, spark, spark_disk):
    exposures = """
        select if(id = 1, 'x', chr(id + 88)) collate utf8_lcase as `unit id`,
            'test' as experiment, element_at(array('A', 'b'), int(id % 2) + 1) as variant,
            timestamp '2026-03-01 19:00:00+09:00' as `timestamp`, map('app', id < 4) as tags
        from range(6)"""
    events = """
        select 'x' as unit_id, 'purchase' as event, date '2026-03-01' as timestamp, 19.99 as value"""
    source = {"query": exposures, "columns": {"unit_id": "Unit ID"}, "where": 'tags["app"] <=> true'}
    project(warehouse, spark.url, source, {"query": events})
    scope = choose_scope(
        config.load(warehouse.write()), Store(warehouse.folder / "results.duckdb"), day(1), None
    )
    with open_inputs(scope) as inputs:
        assert totals(aggregate(scope, *extract(scope, inputs)), "revenue") == [(2, 0), (2, 19.99)]
        assert list(spark_disk.rglob("rdd_*"))
    time.sleep(1)  # executors drop their blocks in the background
    assert not list(spark_disk.rglob("rdd_*"))


def test_a_local_spark_session_reads_parquet_paths(tmp_path, require):
    require(spark_submit)
    embedded, local = (Warehouse(tmp_path / name) for name in ("embedded", "local [1] 100%"))
    for warehouse in (embedded, local):
        warehouse.traffic(1, a=(5, 20), b=(7, 20)).event("user-19", "click", at(2))
    embedded.run(day(2))
    local.config["warehouse"] = "spark://local"
    command = [sys.executable, "-m", "abtransforms", "run", "-c", local.write(), "--through", str(day(2))]
    subprocess.run(command, check=True, timeout=300, cwd=tmp_path)
    assert_same_tables(local, embedded)
    assert {path.name for path in tmp_path.iterdir()} == {"embedded", local.folder.name}
