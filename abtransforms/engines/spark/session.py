"""A Spark session of our own, whose settings and temporary views no one else sees."""

import re
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import grpc  # type: ignore[import-untyped]  # noqa: F401 - PySpark alone is not the whole extra
import polars as pl
import pyspark.sql
from py4j.protocol import Py4JError  # type: ignore[import-untyped]
from pyspark.errors import PySparkException
from pyspark.logger import PySparkLogger

from abtransforms.engines.session import Session
from abtransforms.errors import AbtransformsError, InputError

LOCAL = "spark://local"
URL = re.compile(r"sc://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/(;[\w-]+=[^;=?#\s]+)*)?")
LOCAL_SETTINGS = {
    "spark.master": "local[*]",
    "spark.driver.memory": "4g",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
    "spark.sql.shuffle.partitions": "16",
}
# The meaning of the generated SQL depends on these. A label such as ${x} must stay text.
FIXED = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.ansi.enabled": "true",
    "spark.sql.caseSensitive": "false",
    "spark.sql.variable.substitute": "false",
}
RETRIES = 4  # some 5 seconds, where Spark's own would wait for over ten minutes
STATES = {"UNAUTHENTICATED": "28000", "PERMISSION_DENIED": "28000"}  # by gRPC's status


class SparkSession(Session):
    failures = (PySparkException, Py4JError, OSError)

    def check_url(self) -> None:
        if self.address.url != LOCAL and not URL.fullmatch(self.address.url):
            raise InputError(
                f"{self.address.key}: expected {LOCAL}, sc://host:port or sc://host:port/;token=..., "
                "with each = or ; in a token written as %3D or %3B"
            )

    @contextmanager
    def connected(self) -> Iterator[None]:
        with _muted(), _local() if self.address.url == LOCAL else _remote(self.address.url) as self.spark:
            for name, value in (self.settings | FIXED).items():
                self.spark.conf.set(name, value)
            yield

    def execute(self, statement: str) -> None:
        with self._in_time():
            self.spark.sql(statement)

    def query(self, select: str) -> pl.DataFrame:
        with self._in_time():
            return pl.DataFrame(self.spark.sql(select).toArrow())

    def diagnose(self, error: Exception) -> tuple[str, str]:
        text = str(error)
        if status := re.search(r'status = StatusCode\.(\w+)\s+details = "(.*)"', text):
            return STATES.get(status[1], "08006"), f"no connection to Spark ({status[1]}): {status[2]}"
        if "JAVA_GATEWAY_EXITED" in text:
            return "", "Spark did not start. It needs Java 17 or later, on the PATH or in JAVA_HOME."
        # A failed task comes wrapped in the failure of its job, and the innermost cause tells most.
        causes = re.findall(
            r"\[[A-Z_.]+\] (.*?)\s*SQLSTATE: (\w{5})", text.split("JVM stacktrace")[0], re.DOTALL
        )
        words, state = causes[0] if causes else ("\n".join(text.strip().splitlines()[:2]), "")
        return state, words.split("\nIf you did not qualify")[0]

    @contextmanager
    def _in_time(self) -> Iterator[None]:
        """Cancel the block's work on the cluster if it runs out of time, or if the user interrupts it."""
        seconds = self.timeout.total_seconds() if self.timeout else threading.TIMEOUT_MAX
        deadline, alarm = time.monotonic() + seconds, threading.Timer(seconds, self._cancel)
        alarm.start()
        try:
            yield
        except KeyboardInterrupt:
            self._cancel()
            raise
        except self.failures:
            if time.monotonic() < deadline:
                raise
            raise AbtransformsError(
                f"{self.address.key}: a statement was cancelled after {seconds:g} s. Raise `engine.timeout`."
            ) from None
        finally:
            alarm.cancel()

    def _cancel(self) -> None:
        with suppress(*self.failures):
            self.spark.interruptAll()


@contextmanager
def _muted() -> Iterator[None]:
    """PySpark logs a failed statement with its whole plan, and warns of what users cannot act on."""
    logger = PySparkLogger.getLogger("SQLQueryContextLogger")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*pandas", FutureWarning)
            warnings.filterwarnings("ignore", ".*RETRIES_EXCEEDED")
            yield
    finally:
        logger.disabled = was_disabled


@contextmanager
def _local() -> Iterator[Any]:
    """Spark ends with the process, since starting it is slow and a program may be using it too."""
    builder = pyspark.sql.SparkSession.builder.config(map=dict(LOCAL_SETTINGS))
    yield (pyspark.sql.SparkSession.getActiveSession() or builder.getOrCreate()).newSession()


@contextmanager
def _remote(url: str) -> Iterator[Any]:
    # These warn as they are imported.
    from pyspark.sql.connect import session
    from pyspark.sql.connect.client.retries import DefaultPolicy

    spark = session.SparkSession(url)
    spark.client.set_retry_policies([DefaultPolicy(max_retries=RETRIES)])
    try:
        yield spark
    finally:
        spark.client.set_retry_policies([])  # a server that has gone is not worth another wait
        spark.stop()
