import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout that holds the public data sets and reference values."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return folder


@pytest.fixture
def warehouse(tmp_path):
    from tests.logs import Warehouse

    return Warehouse(tmp_path)
