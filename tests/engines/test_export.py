"""`publish_to`: the results in a server's schema."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from abtransforms.errors import AbtransformsError, InputError
from abtransforms.schemas.history import PUBLISHED, VIEWS
from tests.engines.servers import PASSWORD
from tests.logs import day

pytestmark = pytest.mark.slow


def publishing(warehouse, server, schema):
    warehouse.config |= {"publish_to": server.url, "publish_schema": schema}
    return warehouse.traffic(1, a=(10, 200), b=(60, 200)).traffic(2, a=(10, 200), b=(60, 200))


def assert_copied(warehouse, server):
    for table in (*PUBLISHED, *VIEWS):
        copy = server.read(f"select * from {warehouse.config['publish_schema']}.{table.name}")
        copy = copy.with_columns(pl.col(pl.Datetime("us", "*")).dt.replace_time_zone(None))
        assert_frame_equal(table.conform(copy), table.conform(warehouse.table(table.name)), check_exact=True)


def test_an_earlier_releases_tables_gain_columns_under_the_users_views(warehouse, server):
    publishing(warehouse, server, "earlier")
    text = "text" if "postgres" in server.url else "string"
    server.execute(
        "create schema earlier",
        "create table earlier.abtransforms_format (version bigint)",
        f"create table earlier.daily_decisions (decision {text}, day date, experiment {text}, remark {text})",
        "create view earlier.latest_decisions as select decision, day from earlier.daily_decisions",
        "create view earlier.mine as select day from earlier.latest_decisions",
    )
    for number in (1, 2):
        warehouse.run(day(number))
        assert server.read("select * from earlier.mine").rows() == [(day(number),)]
    assert warehouse.table("alerts").height > 0
    assert_copied(warehouse, server)


def test_a_schema_with_someone_elses_table_is_left_alone(warehouse, server):
    server.execute("create schema theirs", "create table theirs.experiments as select 1 as id")
    with pytest.raises(AbtransformsError, match=r"theirs\.experiments is not a table of abtransforms"):
        publishing(warehouse, server, "theirs").run(day(1))
    assert server.read("select * from theirs.experiments").rows() == [(1,)]


def test_postgres_keeps_grants_and_comments_and_needs_only_its_schema(warehouse, postgres):
    postgres.execute("create role writer login password 'w'", "create schema granted authorization writer")
    publishing(warehouse, postgres, "granted")
    warehouse.config["publish_to"] = postgres.url.replace(f"owner:{PASSWORD}", "writer:w")
    warehouse.run(day(1))
    postgres.execute("grant select on all tables in schema granted to reader")
    warehouse.run(day(2))
    for table in (*PUBLISHED, *VIEWS):
        name = f"'granted.{table.name}'::regclass"
        found = postgres.read(
            f"select has_table_privilege('reader', {name}, 'select'), col_description({name}, 1)"
        )
        assert found.rows() == [(True, table.columns[0].comment)]


def test_a_failed_copy_changes_nothing_and_an_idle_run_makes_it_good(warehouse, postgres):
    publishing(warehouse, postgres, "retried").run(day(1))
    postgres.execute("alter table retried.experiments add constraint early check (newest_day < '2026-03-02')")
    with pytest.raises(
        AbtransformsError, match=r"(?s)publish_to: .*early.*The next run tries again"
    ) as caught:
        warehouse.run(day(2))
    assert not isinstance(caught.value, InputError)
    assert warehouse.table("daily_results")["day"].max() == day(2)
    assert postgres.read("select max(day) from retried.daily_results").item() == day(1)

    postgres.execute("alter table retried.experiments drop constraint early")
    warehouse.run(day(2))
    assert warehouse.table("runs").sort("finished_at")["inputs_hash"].tail(2).n_unique() == 1
    assert_copied(warehouse, postgres)


def test_a_wrong_password_leaves_the_local_results_published(warehouse, server):
    publishing(warehouse, server, "locked").config["publish_to"] = server.url.replace(PASSWORD, "hunter3")
    with pytest.raises(AbtransformsError, match=r"publish_to: .*authentication") as caught:
        warehouse.run(day(1))
    assert not isinstance(caught.value, InputError)
    assert "hunter3" not in str(caught.value)
    assert warehouse.totals("click", "b") == {"units": 200, "total": 60}
