import socket

import duckdb
import pytest

from abtransforms.errors import InputError
from tests.sources.feeds import HEADER, NOON, read

CLEAN = f"{HEADER}007,{NOON},19.99\n"
ROW = [("007", NOON, 19.99)]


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
