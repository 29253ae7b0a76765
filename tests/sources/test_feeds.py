import gzip
import socket

import duckdb
import pytest

from abtransforms.config import parse
from abtransforms.errors import InputError
from abtransforms.sources.embedded import Embedded
from abtransforms.sources.feed import Needs

CLEAN = "unit_id,timestamp,value\n007,2026-03-25 10:00:00,19.99\n"
ROW = [("007", 1774432800000000, 19.99)]


def read(folder, **source):
    project = parse({"sources": {"e": source}, "metrics": {}, "experiments": {}}, folder)
    with Embedded(project, folder / ".scratch") as engine, engine.reading():
        select = engine.feed("e", Needs(frozenset({"value"}))).sql()
        return engine.connection.sql(f"select unit_id, stamp, value from ({select}) order by all").fetchall()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("e.csv", CLEAN.encode()),
        ("e.txt", CLEAN.replace(",", "\t").encode("utf-16")),
        ("e.csv.gz", gzip.compress(CLEAN.encode())),
        ("e.csv", b"Report\r\n\r\nValue;Unit_ID;timestamp\r\n19,99;007;25.03.2026 10:00\r\n;;\r\n"),
        ("e.csv", CLEAN.replace("10:00:00", "12:00:00+02:00").encode()),
        ("e.jsonl", b'{"unit_id": "007", "timestamp": 1774432800000, "value": 19.99}'),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path, path=name, where="value > 5") == ROW


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,03/04/2026,1", "date_order"),
        ("1,2026-03-01,x", "'value' holds 'x'"),
        ('1,2026-03-01,"1', "line 3"),
    ],
)
def test_bad_rows_name_their_file(tmp_path, row, message):
    for index in range(9):
        (tmp_path / f"{index}.csv").write_text(CLEAN + (row if index == 4 else ""))
    with pytest.raises(InputError, match=rf"4\.csv.*{message}"):
        read(tmp_path, path="*.csv")


def test_no_copy_outlives_its_file(tmp_path):
    for unit in ("erased_unit", "007"):
        (tmp_path / "e.csv").write_text(CLEAN.replace("007", unit))
        assert read(tmp_path, path="e.csv")[0][0] == unit
    assert not any(b"erased_unit" in copy.read_bytes() for copy in tmp_path.glob(".scratch/**/*.*"))


def test_partitioned_parquet_with_differing_types(tmp_path):
    for day, cells in enumerate(["7 unit_id, 1 as value", "19.99 as value, 7.0::double unit_id"]):
        (tmp_path / f"day={day}").mkdir()
        duckdb.sql(f"select {cells}, 0 as timestamp").write_parquet(str(tmp_path / f"day={day}/a.parquet"))
    assert read(tmp_path, path="*/*.parquet", where="day < 5") == [("7", 0, 1), ("7", 0, 19.99)]


def test_s3(tmp_path, monkeypatch):
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    storage = {"endpoint": url, "access_key": "dummy", "secret_key": "hunter22", "region": "us-east-1"}
    try:
        s3 = pytest.importorskip("s3fs").S3FileSystem(endpoint_url=url, key="dummy", secret="hunter22")
        s3.mkdir("bucket")
        (tmp_path / "a.csv").write_text(CLEAN)
        duckdb.read_csv(str(tmp_path / "a.csv")).write_parquet(str(tmp_path / "a.parquet"))
        for name in ("a.csv", "a.parquet"):
            s3.pipe(f"bucket/{name}", (tmp_path / name).read_bytes())
        assert read(tmp_path, path="s3://bucket/a.*", storage=storage) == ROW * 2
        with pytest.raises(InputError, match=r"no file matches|no such bucket"):
            read(tmp_path, path="s3://absent/*.csv", storage=storage)
        monkeypatch.setattr("moto.settings.INITIAL_NO_AUTH_ACTION_COUNT", 0)
        with pytest.raises(InputError, match="refused access") as caught:
            read(tmp_path, path="s3://bucket/a.*", storage=storage)
        assert "hunter22" not in str(caught.value)
    finally:
        server.stop()


@pytest.mark.parametrize(("listens", "message"), [(True, "did not answer"), (False, "connection to S3")])
def test_s3_out_of_reach(tmp_path, listens, message):
    pytest.importorskip("s3fs")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        storage = {"access_key": "dummy", "secret_key": "hunter22", "region": "us-east-1", "timeout": 0.2}
        storage["endpoint"] = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match=message):
            read(tmp_path, path="s3://bucket/*.csv", storage=storage)


@pytest.mark.parametrize("where", ["version = '1.10'", "tags['size'] > 9", "tags.plan = 'pro'"])
def test_where_sees_text_numbers_and_nested_fields(tmp_path, where):
    (tmp_path / "e.jsonl").write_text(
        '{"unit_id": 1, "timestamp": 0, "version": "1.1", "tags": {"size": 2}}\n'
        '{"unit_id": 2, "timestamp": 0, "version": "1.10", "tags": {"size": 10, "plan": "pro"}, "value": 3}'
    )
    assert read(tmp_path, path="e.jsonl", where=where) == [("2", 0, 3)]
