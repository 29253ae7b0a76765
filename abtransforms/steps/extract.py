"""Pull the events: from the sources to daily changes."""

import polars as pl

from abtransforms.counting.afresh import count_afresh
from abtransforms.counting.cache import Cache
from abtransforms.counting.clock import number
from abtransforms.counting.incremental import count_incrementally
from abtransforms.counting.served import served_weights
from abtransforms.counting.workspace import Workspace
from abtransforms.schemas.changes import Counted
from abtransforms.schemas.counts import SERVED
from abtransforms.steps.inputs import Inputs, cache_folder
from abtransforms.steps.scope import Scope


def extract(scope: Scope, inputs: Inputs) -> tuple[Counted, pl.DataFrame]:
    """The changes, and the weights that sources say were served to adaptive experiments."""
    project, engine, through = scope.project, inputs.engine, number(scope.through)
    with engine.reading():
        if isinstance(engine, Workspace):
            cache = Cache(cache_folder(project) / "counts")
            counted = count_incrementally(engine, cache, project, inputs.feeds, through)
        else:
            counted = count_afresh(engine, project, inputs.feeds, through)
        return counted, pl.concat([SERVED.empty(), *served_weights(engine, project, inputs.feeds)])
