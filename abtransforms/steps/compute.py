"""The steps from the sources to the tables, none of which changes the results."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module

import polars as pl

from abtransforms.schemas.history import ALLOCATION_LOG, EXPERIMENTS, SOURCE_DAYS
from abtransforms.schemas.results import DAILY_RESULTS, NEXT_ALLOCATION, SEGMENT_RESULTS
from abtransforms.schemas.table import Table
from abtransforms.steps import records, retention
from abtransforms.steps.aggregate import aggregate
from abtransforms.steps.extract import extract
from abtransforms.steps.inputs import Inputs
from abtransforms.steps.scope import Scope
from abtransforms.steps.stage import Stage
from abtransforms.store import Store


def compute(scope: Scope, inputs: Inputs, store: Store) -> Generator[Stage, None, dict[Table, pl.DataFrame]]:
    """Yield the first three stages, and return the tables to publish."""
    import_module("numpy")  # here, since Polars and DuckDB must not find it half imported
    with ThreadPoolExecutor(1) as pool:
        pool.submit(import_module, "scipy.special")  # a third of a second, in which the SQL can run
        counted, served = extract(scope, inputs)
    from abtransforms.decision import decide
    from abtransforms.steps.infer import infer

    rows = {f"rows in {name}": int(census["row_count"].sum()) for name, census in counted.census.items()}
    yield Stage("events_pulled", {"days counted": counted.days, **rows}, scope.notes)

    log = records.published_weights(scope, store)
    counts = aggregate(scope, counted, pl.concat([served, records.served_from_log(scope, log)]))
    losses, source_days = retention.compare_with_published(scope, counts.census, store)
    counts = replace(counts, losses=losses)
    figures = {"experiments": len(scope.project.experiments), "units": int(counts.cohorts["units"].sum())}
    yield Stage("variant_totals", {**figures, "rows": counts.totals.height})

    inference = infer(scope, counts)
    yield Stage(
        "posteriors", {"rows": inference.results.height, "segment rows": inference.segment_results.height}
    )

    frames = {DAILY_RESULTS: inference.results, SEGMENT_RESULTS: inference.segment_results}
    tables = {
        table: table.conform(frame)
        for table, frame in (frames | decide(scope.project, counts, inference)).items()
    }
    if not losses.is_empty():
        tables = retention.keep_published(scope, losses, tables, store)
    return tables | {
        EXPERIMENTS: records.experiment_rows(scope),
        SOURCE_DAYS: source_days,
        ALLOCATION_LOG: records.extended_log(scope, log, tables[NEXT_ALLOCATION]),
    }
