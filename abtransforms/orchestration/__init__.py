"""The Dagster plugin."""

from abtransforms.orchestration.component import ExperimentsComponent
from abtransforms.orchestration.definitions import build_definitions

__all__ = ["ExperimentsComponent", "build_definitions"]
