"""A real Postgres and a real Spark Connect server, on loopback, for the tests and the benchmark."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

PASSWORD = "hunter2-of-the-owner"


class Absent(Exception):
    """A server, or the extra that speaks to it, is not installed."""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def postgres_server(*settings):
    """Yields the URL of a superuser."""
    if not (find_spec("adbc_driver_postgresql") and find_spec("sqlglot")):
        raise Absent("the extra `postgres` is not installed")
    debian = map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
    initdb = shutil.which("initdb", path=os.pathsep.join([*debian, os.environ["PATH"]]))
    if not initdb:
        raise Absent("Postgres is not installed")
    user = "postgres" if os.geteuid() == 0 else None  # Postgres refuses to run as root
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL, timeout=120)

        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        run(
            "initdb",
            "-U",
            "owner",
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        )
        port = free_port()
        options = [
            f"port={port}",
            "listen_addresses=127.0.0.1",
            "unix_socket_directories=",
            "fsync=off",
            *settings,
        ]
        run("pg_ctl", "start", "-l", "log", "-o", " ".join(f"-c {option}" for option in options))
        try:
            yield f"postgresql://owner:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def spark_submit():
    if not all(map(find_spec, ("pyspark", "grpc", "sqlglot"))):
        raise Absent("the extra `spark` is not installed")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        raise Absent("Java is not installed")
    return Path(find_spec("pyspark").origin).parent / "bin" / "spark-submit"


@contextmanager
def spark_server(*settings):
    """Yields its URL, which holds the token that it asks for."""
    submit, port = spark_submit(), free_port()
    options = [
        "spark.connect.grpc.binding.address=127.0.0.1",
        f"spark.connect.grpc.binding.port={port}",
        f"spark.connect.authenticate.token={PASSWORD}",
        "spark.driver.host=127.0.0.1",
        "spark.driver.bindAddress=127.0.0.1",
        "spark.ui.enabled=false",
        "spark.log.level=ERROR",
        *settings,
    ]
    command = [
        submit,
        "--class",
        "org.apache.spark.sql.connect.service.SparkConnectServer",
        "--master",
        "local[*]",
    ]
    command += [word for option in options for word in ("--conf", option)]
    environment = os.environ | {"SPARK_HOME": str(submit.parents[1]), "SPARK_LOCAL_IP": "127.0.0.1"}
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w+") as log:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 180
            while not _is_listening(port):
                assert server.poll() is None and time.monotonic() < deadline, Path(log.name).read_text()
                time.sleep(0.2)
            yield f"sc://localhost:{port}/;token={PASSWORD}"
        finally:
            server.send_signal(signal.SIGKILL)
            server.wait()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
