import shutil
from pathlib import Path

import pytest


@pytest.fixture
def config(tmp_path):
    """A copy of the example project."""
    return Path(shutil.copy(Path(__file__).parents[2] / "pipelines" / "experiments.yaml", tmp_path))
