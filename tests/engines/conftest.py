import os
from contextlib import ExitStack, closing

import pytest

from tests.engines.clients import Postgres, Spark
from tests.engines.servers import Absent, postgres_server, spark_server


@pytest.fixture(scope="session")
def require():
    """Calls a function that may find an engine absent. That skips the test, unless engines are required."""

    def call(function):
        try:
            return function()
        except Absent as reason:
            is_required = os.environ.get("ABTRANSFORMS_REQUIRE_ENGINES") == "1"
            (pytest.fail if is_required else pytest.skip)(str(reason))

    return call


@pytest.fixture(scope="session")
def postgres(require):
    with ExitStack() as stack:
        url = require(lambda: stack.enter_context(postgres_server()))
        client = stack.enter_context(closing(Postgres(url)))
        client.execute(
            "revoke temporary on database postgres from public",
            "revoke create on schema public from public",
            "create role reader login password 'open-sesame'",
            "alter role reader set default_transaction_read_only = on",
            # No result may depend on a role's habits.
            "alter role reader set timezone = 'Asia/Tokyo'",
            "alter role reader set standard_conforming_strings = off",
        )
        yield client


@pytest.fixture(scope="session")
def spark_disk(tmp_path_factory):
    """Where Spark keeps what is cached."""
    return tmp_path_factory.mktemp("spark")


@pytest.fixture(scope="session")
def spark(require, spark_disk):
    settings = [
        f"spark.local.dir={spark_disk}",
        "spark.sql.defaultCacheStorageLevel=DISK_ONLY",
        "spark.sql.session.timeZone=Asia/Tokyo",
        # On a few rows, Spark spends its time on planning and compiling.
        "spark.sql.shuffle.partitions=2",
        "spark.sql.codegen.wholeStage=false",
        "spark.driver.extraJavaOptions=-XX:TieredStopAtLevel=1",
    ]
    with ExitStack() as stack:
        url = require(lambda: stack.enter_context(spark_server(*settings)))
        yield stack.enter_context(closing(Spark(url)))


@pytest.fixture(params=["postgres", "spark"])
def server(request):
    return request.getfixturevalue(request.param)
