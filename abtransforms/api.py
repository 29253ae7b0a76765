"""The daily run, for Python programs."""

import logging
import os
from collections.abc import Collection
from datetime import date, datetime
from typing import TYPE_CHECKING

from abtransforms.config import load
from abtransforms.schemas.history import LATEST_DECISIONS
from abtransforms.steps.pipeline import stages
from abtransforms.store import Store

if TYPE_CHECKING:
    import polars as pl


def run(
    config: str | os.PathLike[str] = "experiments.yaml",
    through: date | None = None,
    rebuild: bool | Collection[str] = False,
) -> "pl.DataFrame":
    """Publish every day up to `through`, yesterday by default, and return each experiment's latest decision.

    `rebuild=True` counts the running experiments afresh. A list of names also thaws those that are frozen,
    and accepts the loss of rows that they were published from.
    """
    project = load(config)
    day = through.date() if isinstance(through, datetime) else through
    names = [rebuild] if isinstance(rebuild, str) else () if rebuild is True else rebuild or None
    store = Store(project.results_path)
    for stage in stages(project, day, names, store):
        for note in stage.notes:
            logging.getLogger("abtransforms").warning(note)
    return store.read(LATEST_DECISIONS)
