import shutil
import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pytest
from polars.testing import assert_frame_equal

from abtransforms.errors import InputError
from abtransforms.schemas.history import PUBLISHED, RUNS
from abtransforms.schemas.results import DAILY_RESULTS
from abtransforms.store import Store
from tests.published import day, edit, run, select, tables

ANALYST = """
import duckdb, sys
connection = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "True")
for sql in sys.stdin:
    print(connection.execute(sql).fetchall(), flush=True)
connection.close()
"""


@contextmanager
def analyst(folder, read_only=False):
    """Another process that holds the results open, as a function that runs SQL there."""
    command = [sys.executable, "-c", ANALYST, folder / "results.duckdb", str(read_only)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(sql):
            print(sql, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        assert ask("select 1") == "[(1,)]"
        yield ask


def databases(folder):
    return list(folder.glob("results.duckdb.versions/*/results.duckdb"))


def newest(folder):
    return select(folder, "select experiment, day from latest_decisions order by experiment")


def test_before_the_first_publish_everything_is_empty(tmp_path):
    store = Store(tmp_path / "results.duckdb")
    assert not store.exists
    assert_frame_equal(store.read(RUNS), RUNS.empty())
    assert store.query("select experiment from latest_decisions") == (["experiment"], [])
    assert not list(tmp_path.iterdir())


def test_a_run_replaces_its_experiments_and_leaves_the_others(tmp_path):
    run(tmp_path, tables(5, ["old", "checkout"]))
    later = tables(3, p_best=0.6)
    run(tmp_path, later)
    store = Store(tmp_path / "results.duckdb")
    for table, frame in later.items():
        assert_frame_equal(store.read(table, "experiment = $name", {"name": "checkout"}), frame)
    assert newest(tmp_path) == [("checkout", day(3)), ("old", day(5))]
    assert select(tmp_path, "select count(*) from latest_results") == [(4,)]


def test_every_table_view_and_column_has_a_comment(tmp_path):
    run(tmp_path, tables())
    with duckdb.connect(tmp_path / "results.duckdb", read_only=True) as connection:
        comments = {
            kind: connection.sql(f"select comment from duckdb_{kind}() where not internal").fetchall()
            for kind in ("tables", "views", "columns")
        }
        tags = connection.sql("select tags from duckdb_databases() where not internal").fetchall()
    assert (len(comments["tables"]), len(comments["views"])) == (len(PUBLISHED), 2)
    assert all(comment for rows in comments.values() for (comment,) in rows)
    assert tags[0][0]["storage_version"].startswith("v1.0.0")


def test_the_log_gains_new_and_changed_decisions_only(tmp_path):
    for days, p_best in [(2, 0.8), (2, 0.8 + 1e-12), (3, 0.8), (1, 0.7), (1, 0.8)]:
        run(tmp_path, tables(days, p_best=p_best))
    logged = select(tmp_path, "select day_number, p_best from decision_log order by logged_at, day")
    assert logged == [(1, 0.8), (2, 0.8), (3, 0.8), (1, 0.7), (1, 0.8)]


def test_old_versions_are_pruned(tmp_path):
    for _ in range(4):
        run(tmp_path)
    assert len(databases(tmp_path)) == 2
    assert select(tmp_path, "select count(finished_at) from runs") == [(4,)]


@pytest.mark.parametrize("read_only", [True, False])
def test_an_open_connection_blocks_neither_reads_nor_runs(tmp_path, read_only):
    run(tmp_path, tables(1))
    with analyst(tmp_path, read_only) as ask:
        assert newest(tmp_path) == [("checkout", day(1))]
        for days in (2, 3, 4):
            assert not run(tmp_path, tables(days)).notes
        assert newest(tmp_path) == [("checkout", day(4))]
        assert ask("select count(*) from daily_decisions") == "[(1,)]"
    assert not run(tmp_path).notes
    assert len(databases(tmp_path)) == 2


@pytest.mark.parametrize("read_only", [True, False])
def test_nor_does_one_in_the_same_process(tmp_path, read_only):
    run(tmp_path, tables(1))
    with duckdb.connect(tmp_path / "results.duckdb", read_only=read_only):
        run(tmp_path, tables(2))
    assert newest(tmp_path) == [("checkout", day(2))]


def test_what_an_analyst_creates_is_carried_along(tmp_path):
    run(tmp_path, tables(1))
    edit(tmp_path, "create view mine as select max(day_number) from daily_decisions")
    with analyst(tmp_path) as ask:
        ask("create table notes as select 'only in the log so far'")
        run(tmp_path, tables(2))
    assert select(tmp_path, "from mine, notes") == [(2, "only in the log so far")]


@pytest.mark.parametrize("as_plain_file", [False, True])
def test_edits_through_an_outdated_connection_are_kept_and_pointed_out(tmp_path, as_plain_file):
    run(tmp_path / "a", tables(1))
    folder = shutil.copytree(tmp_path / "a", tmp_path / "b", symlinks=not as_plain_file)
    with analyst(folder) as ask:
        run(folder)
        run(folder)
        ask("create table late as select 42")
    [note] = run(folder).notes
    with duckdb.connect(note.split()[0], read_only=True) as connection:
        assert connection.sql("from late").fetchall() == [(42,)]


def test_dropped_tables_and_columns_come_back(tmp_path):
    run(tmp_path, tables(1))
    edit(tmp_path, "drop table alerts; drop view latest_results; alter table daily_results drop cap")
    store = Store(tmp_path / "results.duckdb")
    assert store.read(DAILY_RESULTS).schema == DAILY_RESULTS.schema
    with store.locked():
        assert store.query("select count(*), count(cap), (select count(*) from alerts) from latest_results")[
            1
        ] == [(2, 0, 0)]


@pytest.mark.parametrize("keep_links", [True, False])
def test_a_copied_folder_goes_on_by_itself(tmp_path, keep_links):
    run(tmp_path / "a", tables(1))
    copy = shutil.copytree(tmp_path / "a", tmp_path / "it's b", symlinks=keep_links)
    for _ in range(3):
        assert not run(copy, tables(2, ["other"])).notes
    assert newest(copy) == [("checkout", day(1)), ("other", day(2))]
    assert newest(tmp_path / "a") == [("checkout", day(1))]
    assert len(databases(copy)) == 2


def test_a_link_of_the_users_own_says_where_results_live(tmp_path):
    (tmp_path / "results.duckdb").symlink_to("shared/results.duckdb")
    run(tmp_path, tables(1))
    run(tmp_path, tables(2))
    assert newest(tmp_path) == newest(tmp_path / "shared") == [("checkout", day(2))]


def test_narrowed_permissions_are_kept(tmp_path):
    run(tmp_path)
    (tmp_path / "results.duckdb").chmod(0o600)
    run(tmp_path)
    assert (tmp_path / "results.duckdb").stat().st_mode & 0o777 == 0o600


def newer_format(folder):
    run(folder)
    edit(folder, "update abtransforms_format set version = 2")


@pytest.mark.parametrize(
    ("prepare", "message"),
    [
        (lambda folder: edit(folder, "create table runs as select 1"), "not a results file"),
        (lambda folder: (folder / "results.duckdb").write_text("a,b\n1,2\n"), "not a results file"),
        (lambda folder: (folder / "results.duckdb").mkdir(), "is a folder"),
        (lambda folder: (folder / "results.duckdb").symlink_to("x.versions/3/x"), "which is missing"),
        (newer_format, "has format 2"),
    ],
)
def test_what_is_not_ours_is_refused_untouched(tmp_path, prepare, message):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    prepare(tmp_path)
    before = contents()
    with pytest.raises(InputError, match=message):
        run(tmp_path, tables())
    assert contents() == before


@pytest.mark.parametrize(
    "sql",
    ["delete from runs", "copy runs to '{folder}/results.duckdb'", "select 1; select 2", "", "from nowhere"],
)
def test_a_query_only_reads(tmp_path, sql):
    run(tmp_path)
    with pytest.raises(InputError):
        select(tmp_path, sql.format(folder=tmp_path))
    assert select(tmp_path, "pivot runs on last_day using count(*) group by version") == [(None, 1)]


def test_a_query_and_an_idle_publish_import_nothing_heavy(tmp_path):
    script = """
import sys, pathlib
from abtransforms.config import parse
from abtransforms.steps.notify import notify
from abtransforms.steps.publish import publish
from abtransforms.store import Store
project = parse({"sources": {}, "metrics": {}, "experiments": {}}, pathlib.Path(sys.argv[1]))
store = Store(project.results_path)
publish(store, project, {}, {"run_id": "idle"})
notify(store, project)
print(store.query("select run_id from runs where run_id = ?", ["idle"])[1])
print({"polars", "pyarrow", "pandas", "apprise"} & set(sys.modules))
"""
    assert (
        subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "[('idle',)]\nset()\n"
    )
