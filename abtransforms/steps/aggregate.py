"""From daily changes to everything that the statistics read."""

import polars as pl

from abtransforms.aggregation.segments import segment_totals
from abtransforms.aggregation.totals import cohorts, totals
from abtransforms.schemas.changes import Counted
from abtransforms.schemas.counts import CENSUS, Counts
from abtransforms.steps.scope import Scope


def aggregate(scope: Scope, counted: Counted, served: pl.DataFrame) -> Counts:
    project, through = scope.project, scope.through
    by_segment, segment_units = segment_totals(project, counted.changes, through)
    census = (
        pl.concat(frame.with_columns(source=pl.lit(name)) for name, frame in counted.census.items())
        .group_by(column.name for column in CENSUS.key)
        .agg(pl.col("rows_without_id", "unusable_values").sum(), rows=pl.col("row_count").sum())
    )
    return Counts(
        totals=totals(project, counted.changes, through),
        cohorts=cohorts(counted.changes),
        census=CENSUS.conform(census),
        segment_totals=by_segment,
        segment_units=segment_units,
        served=served.filter(pl.col("day") <= through),
    )
