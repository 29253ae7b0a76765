"""The code location for the file in ABTRANSFORMS_CONFIG, or for the example beside this one."""

import os
from pathlib import Path

import dagster as dg

from abtransforms.orchestration import build_definitions

defs = dg.Definitions.merge(
    build_definitions(os.environ.get("ABTRANSFORMS_CONFIG") or Path(__file__).with_name("experiments.yaml")),
    dg.Definitions(executor=dg.in_process_executor),  # also for runs started from the asset graph
)
