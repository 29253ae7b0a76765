"""Keeps published days from being recomputed once a source has lost the rows behind them."""

from collections.abc import Mapping
from datetime import timedelta

import polars as pl

from abtransforms.counting.clock import as_date
from abtransforms.counting.plan import first_day
from abtransforms.hashing import digest
from abtransforms.schemas.counts import LOSSES
from abtransforms.schemas.history import SOURCE_DAYS
from abtransforms.schemas.results import COMPUTED, DAILY_CHECKS, DAILY_DECISIONS
from abtransforms.schemas.table import DAY, Table
from abtransforms.steps.scope import Scope
from abtransforms.store import Store

# Erasing one user can empty a very quiet day, and that is no fault.
FEWEST_ROWS_LOST = 10
LOSS_CHECK = "source_loss"


def compare_with_published(
    scope: Scope, census: pl.DataFrame, store: Store
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The frames of LOSSES, and of SOURCE_DAYS as this run leaves it."""
    project = scope.project
    selections = {name: digest(source.where, source.query) for name, source in project.sources.items()}
    spans = pl.DataFrame(
        [
            (
                name,
                source,
                selections[source],
                as_date(first_day(project, name)),
                project.newest_day(name, scope.through),
            )
            for name in project.experiments
            for source in project.sources_of(name)
        ],
        schema=["experiment", "source", "selection_hash", "first", "newest"],
        orient="row",
    )
    before = _read(store, SOURCE_DAYS, list(scope.published)).rename({"rows": "rows_before"})
    days = (
        spans.with_columns(day=pl.date_ranges("first", "newest"))
        .explode("day")
        .join(census.group_by("source", "day").agg(pl.col("rows").sum()), on=["source", "day"], how="left")
        .join(before, on=["experiment", "source", "selection_hash", "day"], how="left")
        .with_columns(pl.col("rows", "rows_before").fill_null(0))
    )
    lost = pl.col("rows_before") - pl.col("rows")
    losses = days.filter(lost > pl.col("rows"), lost >= FEWEST_ROWS_LOST)
    if not losses.is_empty():
        fails_from = {
            name: min(row.newest_day + timedelta(1), project.newest_day(name, scope.through))
            for name, row in scope.published.items()
        }
        losses = LOSSES.conform(
            losses.with_columns(fails_from=pl.col("experiment").replace_strict(fails_from))
        )
    return (
        LOSSES.empty() if losses.is_empty() else losses,
        SOURCE_DAYS.conform(
            days.with_columns(rows=pl.max_horizontal("rows", "rows_before")).filter(pl.col("rows") > 0)
        ),
    )


def keep_published(
    scope: Scope, losses: pl.DataFrame, tables: Mapping[Table, pl.DataFrame], store: Store
) -> dict[Table, pl.DataFrame]:
    """`tables`, with the published days of the experiments in `losses` kept, but for the failed check."""
    held = losses["experiment"].unique().to_list()
    newest = pl.DataFrame(
        [(name, scope.project.newest_day(name, scope.through)) for name in held],
        ["experiment", "day"],
        orient="row",
    )
    kept = dict(tables)
    for table in COMPUTED:
        if DAY not in table.key:
            continue
        key, fresh = [column.name for column in table.key], tables[table]
        old = (
            _read(store, table, held)
            .join(newest, on="experiment", suffix="_newest")
            .filter(pl.col("day") <= pl.col("day_newest"))
        )
        old = old.drop("day_newest")
        verdict = fresh.join(newest, on=["experiment", "day"])
        if table is DAILY_DECISIONS:
            columns = ["decision", "reason", "threshold_crossed", "crossed_variant", "days_needed"]
            old = old.update(verdict.select(*key, *columns), on=key, include_nulls=True)
        elif table is DAILY_CHECKS:
            old = pl.concat(
                [old, verdict.filter(check_name=LOSS_CHECK).join(old, on=["experiment", "day"], how="semi")]
            )
            old = old.unique(key, keep="last")
        kept[table] = table.conform(pl.concat([old, fresh.join(old, on=["experiment", "day"], how="anti")]))
    return kept


def _read(store: Store, table: Table, experiments: list[str]) -> pl.DataFrame:
    if not experiments:
        return table.empty()
    return store.read(table, "experiment in (select unnest(?::text[]))", [experiments])
