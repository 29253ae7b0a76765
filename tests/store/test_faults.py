"""Killed runs, full disks and runs side by side, each in real processes."""

import random
import subprocess
import sys
import time
from pathlib import Path

from tests.published import run, select, tables

WRITER = """
import pathlib, resource, signal, sys
from tests.published import run, tables
folder, name, rounds, limit = pathlib.Path(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:])
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
print(flush=True)
for number in range(rounds):
    run(folder, tables(1 + number % 14, [name]))
"""

ROWS_A_DAY = """
select
    count(*),
    (select count(*) / 2 from daily_results),
    (select sum(newest_day - first_day + 1) from experiments)
from daily_decisions
"""


def writer(folder, name, rounds, size_limit=-1):
    command = [sys.executable, "-c", WRITER, folder, name, str(rounds), str(size_limit)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen(command, cwd=Path(__file__).parents[2], text=True, **pipes)
    process.stdout.readline()
    return process


def is_whole(folder):
    return len(set(select(folder, ROWS_A_DAY)[0])) == 1


def versions(folder):
    return len(list(folder.glob("results.duckdb.versions/*/")))


def test_a_killed_run_leaves_whole_tables_and_the_next_sweeps_up(tmp_path):
    run(tmp_path, tables(1))
    delays = random.Random(1)
    for _ in range(4):
        with writer(tmp_path, "checkout", 1000) as process:
            time.sleep(delays.uniform(0.02, 0.4))
            process.kill()
        assert is_whole(tmp_path)
    assert not run(tmp_path, tables(2)).notes
    assert versions(tmp_path) == 2


def test_runs_side_by_side_lose_nothing_while_readers_see_whole_tables(tmp_path):
    run(tmp_path, tables(1))
    with writer(tmp_path, "a", 5) as one, writer(tmp_path, "b", 5) as other:
        while one.poll() is None or other.poll() is None:
            assert is_whole(tmp_path)
    assert select(tmp_path, "select count(*) from runs") == [(11,)]
    assert select(tmp_path, "select sum(day_number) from latest_decisions") == [(1 + 5 + 5,)]


def test_running_out_of_room_changes_nothing(tmp_path):
    run(tmp_path, tables(1))
    size = (tmp_path / "results.duckdb").stat().st_size
    for limit in (size // 2, size + 1):  # while copying, and while DuckDB writes
        errors = writer(tmp_path, "a", 1, limit).communicate()[1]
        assert "AbtransformsError: could not write" in errors
        assert select(tmp_path, "select experiment from experiments") == [("checkout",)]
        assert versions(tmp_path) == 1
