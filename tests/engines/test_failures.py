"""What users are told when a server is wrong, slow or gone."""

import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest
from click.testing import CliRunner

from abtransforms.cli import main
from tests.engines.moving import on_server
from tests.engines.servers import PASSWORD, free_port
from tests.logs import day

pytestmark = pytest.mark.slow


@pytest.fixture
def fails(warehouse, capfd, caplog):
    """Runs with other settings after a good run. Checks the status, the secrets and the results."""
    warehouse.traffic(1, a=(5, 20), b=(7, 20)).run(day(1))
    before = warehouse.table("daily_results")

    def run(status, **settings):
        warehouse.config |= settings
        result = CliRunner().invoke(main, ["run", "-c", str(warehouse.write()), "--through", str(day(2))])
        assert result.exit_code == status, result.output
        assert isinstance(result.exception, SystemExit)
        told = result.output + "".join(capfd.readouterr()) + caplog.text
        assert not any(secret in told for secret in ("hunter2", "open-sesame", "Traceback"))
        assert warehouse.table("daily_results").equals(before)
        return result.output

    return run


def test_a_wrong_password_is_bad_configuration(fails, server):
    message = fails(2, warehouse=server.url.replace(PASSWORD, "hunter2%21"))
    assert "warehouse: " in message
    assert "authentication" in message


def test_a_server_that_is_down_is_a_failure(fails, server):
    address = server.url.split("/")[2].rpartition("@")[2]
    assert "refused" in fails(1, warehouse=server.url.replace(address, f"127.0.0.1:{free_port()}"))


def test_postgres_that_never_answers_times_out(fails, postgres):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://me@127.0.0.1:{silent.getsockname()[1]}/db?password=hunter2&connect_timeout=2"
        assert "timeout expired" in fails(1, warehouse=url)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@hunter2@127.0.0.1:1/db",
        "postgresql://me:hunter2/hunter2@127.0.0.1:1/db",
        "postgresql://me:hunter2%zz@127.0.0.1:1/db",
        "postgresql://me@127.0.0.1:1/db?password=hunter2&hunter2",
        "postgresql://me:hunter2@[::1/db",
        "postgresql+psycopg2://me:hunter2@127.0.0.1:1/db",
        "host=127.0.0.1 port=1 password=hunter2",
        "sc://me:hunter2@127.0.0.1:1",
        "sc://127.0.0.1:1/;token=hunter2;hunter2",
    ],
)
def test_a_malformed_url_is_not_quoted(fails, url):
    assert "warehouse: " in fails(2, warehouse=url)


def test_a_statement_that_runs_too_long_is_cancelled(fails, warehouse, server):
    settings = on_server(warehouse, server).config | {"engine": {"timeout": "1s"}}
    settings["sources"]["exposures"]["where"] = server.SLOW
    assert "`engine.timeout`" in fails(1, **settings)


def test_an_interrupt_stops_the_work_on_postgres(warehouse, postgres):
    remote = on_server(warehouse.traffic(1, a=(1, 2)), postgres)
    remote.config["sources"]["exposures"]["where"] = "(select pg_sleep(600)) is not null"
    remote.config["warehouse"] += "?application_name=mine"
    sleepers = "select pid from pg_stat_activity where wait_event = 'PgSleep' and application_name = 'mine'"
    command = [sys.executable, "-m", "abtransforms", "run", "-c", remote.write(), "--through", str(day(1))]
    run = subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    try:
        while postgres.read(sleepers).is_empty():
            assert run.poll() is None
            time.sleep(0.1)
        run.send_signal(signal.SIGINT)
        assert run.wait(timeout=30) == 1
    finally:
        run.kill()
    assert postgres.read(sleepers).is_empty()


def test_a_lost_connection_is_a_failure(fails, warehouse, server):
    settings = on_server(warehouse, server).config
    settings["sources"]["exposures"]["where"] = server.SLOW
    port = server.url.split("/")[2].rpartition(":")[2]
    with socket.create_server(("127.0.0.1", 0)) as relay:
        settings["warehouse"] = server.reader_url.replace(port, str(relay.getsockname()[1]))
        threading.Thread(target=relay_briefly, args=(relay, int(port)), daemon=True).start()
        assert "connection" in fails(1, **settings)


def relay_briefly(relay, port):
    def copy(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)

    with relay.accept()[0] as client, socket.create_connection(("127.0.0.1", port)) as server:
        relay.close()
        for ends in ((client, server), (server, client)):
            threading.Thread(target=copy, args=ends, daemon=True).start()
        time.sleep(2)
        for end in (client, server):
            end.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("key", ["warehouse", "publish_to"])
@pytest.mark.parametrize(
    ("extra", "module", "url"),
    [
        ("postgres", "adbc_driver_postgresql", "postgresql://127.0.0.1:1"),
        ("spark", "pyspark", "sc://127.0.0.1:1"),
    ],
)
def test_a_missing_extra_says_what_to_install(fails, monkeypatch, key, extra, module, url):
    for name in [name for name in sys.modules if name.startswith((f"abtransforms.engines.{extra}", module))]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, module, None)
    assert f"pip install 'abtransforms[{extra}]'" in fails(2, **{key: url})
