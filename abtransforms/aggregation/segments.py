"""The totals split by segment, with each day's rare levels merged."""

from datetime import date

import polars as pl
import polars.selectors as cs

from abtransforms.aggregation.grid import CELL, cell_days, metrics_of
from abtransforms.aggregation.sums import ADDITIVE, ENGINE, accumulate, moments, running
from abtransforms.config import Project
from abtransforms.schemas.changes import EXPOSED, Changes
from abtransforms.schemas.counts import SEGMENT_TOTALS, SEGMENT_UNITS

MAX_LEVELS = 20
MISSING, OTHER = "(missing)", "(other)"
SEGMENT = ["experiment", "segment"]
LEVEL = [*SEGMENT, "level"]


def segment_totals(project: Project, changes: Changes, through: date) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The frames of SEGMENT_TOTALS and SEGMENT_UNITS."""
    segmented = project.only(name for name, experiment in project.experiments.items() if experiment.segments)
    if not segmented.experiments:
        return SEGMENT_TOTALS.empty(), SEGMENT_UNITS.empty()
    cells = cell_days(segmented, through)
    changes = Changes(*(_by_segment(segmented, frame) for frame in changes if frame is not None))
    tracks, labels = _choose_levels(changes.units, cells.select("experiment", "day").unique())
    changes = Changes(*(frame.join(tracks, on=LEVEL).drop("level") for frame in changes if frame is not None))

    by = ["segment", "track"]
    grid = cells.join(tracks.drop("level").unique(), on="experiment", maintain_order="left").lazy()
    sums = accumulate(
        grid.join(metrics_of(segmented).lazy(), on="experiment", maintain_order="left"), changes, by
    )
    units = running(grid, changes.units.lazy().filter(wait=EXPOSED), [*CELL, *by], ["units"])
    shown = [*CELL, "segment", "level", "day"]
    sums, units = (frame.join(labels.lazy(), on=["experiment", *by, "day"]) for frame in (sums, units))
    merged = sums.group_by(*shown, "metric").agg(
        pl.col(ADDITIVE).sum(), pl.col("x_centre", "y_centre", "cap", "is_paired").first()
    )
    return (
        SEGMENT_TOTALS.conform(moments(merged).collect(engine=ENGINE)),
        SEGMENT_UNITS.conform(units.group_by(shown).agg(pl.col("units").sum()).collect(engine=ENGINE)),
    )


def _by_segment(project: Project, frame: pl.DataFrame) -> pl.DataFrame:
    """`frame` once for each segment, whose `level` is compared as labels are, and keeps its `spelling`."""
    slots = pl.DataFrame(
        [
            (name, f"segment_{slot}", segment)
            for name, e in project.experiments.items()
            for slot, segment in enumerate(e.segments)
        ],
        schema=["experiment", "slot", "segment"],
        orient="row",
    )
    columns = slots["slot"].unique().to_list()
    return (
        frame.unpivot(columns, index=~cs.starts_with("segment_"), variable_name="slot", value_name="spelling")
        .join(slots, on=["experiment", "slot"])
        .with_columns(level=pl.col("spelling").str.to_lowercase())
    )


def _choose_levels(units: pl.DataFrame, days: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each level's `track`, and the name under which each track is shown on each day.

    A day shows the levels that had the most entries by then. Levels that are never shown share one track.
    """
    entries = units.filter(pl.col("wait") == EXPOSED, pl.col("units") > 0)
    levels = (
        entries.group_by(*LEVEL, "spelling", "day")
        .agg(pl.col("units").sum())
        .sort("day", "units", "spelling", descending=[False, True, False])
        .unique(LEVEL, keep="first")
        .select(*LEVEL, pl.col("spelling").replace("", MISSING))
    )
    grid = days.sort("day").join(levels, on="experiment", maintain_order="left")
    ranked = (
        running(grid.lazy(), entries.lazy(), LEVEL, ["units"])
        .filter(pl.col("units") > 0)
        .sort(pl.col("level") == "", "units", "level", descending=[True, True, False])
        .with_columns(is_shown=pl.int_range(pl.len()).over(*SEGMENT, "day") < MAX_LEVELS)
        .with_columns(
            track=pl.when(pl.col("is_shown").any().over(LEVEL)).then("level").otherwise(pl.lit(OTHER.upper()))
        )
        .collect(engine=ENGINE)
    )
    labels = ranked.select(
        *SEGMENT, "track", "day", level=pl.when("is_shown").then("spelling").otherwise(pl.lit(OTHER))
    )
    return ranked.select(*LEVEL, "track").unique(), labels.unique()
