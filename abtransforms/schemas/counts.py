"""What counting hands to the statistics. None of it is published as it stands."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from abtransforms.schemas.table import DAY, EXPERIMENT, LEVEL, METRIC, SEGMENT, SOURCE, VARIANT, Column, Table

if TYPE_CHECKING:
    import polars as pl

PERIOD = Column("period", "bigint", "When the units entered: an index into Experiment.period_starts().")

MOMENTS = (
    Column("units", "bigint", "Units that have joined the metric, without crossovers."),
    Column("total", "double", "The sum of their values, each capped."),
    Column("variance", "double", "The values' sample variance; null under two units."),
    Column("cubed_deviations", "double", "The sum of (value - mean)^3."),
    Column("nonzero_units", "bigint", "Units whose value is not 0."),
    Column(
        "active_units",
        "bigint",
        "On this day alone: units with an event; for a window, units that joined with one.",
    ),
    Column("cap", "double", "The cap in force, if the metric declares one."),
    Column("paired_total", "double", "The sum of the paired term: a CUPED covariate or a denominator."),
    Column("paired_variance", "double", "The paired term's sample variance."),
    Column("covariance", "double", "The sample covariance of the value and the paired term."),
)

TOTALS = Table(
    "totals",
    "Cumulative totals. Every variant has a row for every period begun, on every day from the start.",
    (EXPERIMENT, METRIC, PERIOD, VARIANT, DAY),
    MOMENTS,
)

SEGMENT_TOTALS = Table(
    "segment_totals",
    "The totals split by segment. A level that is shown on a day has all its variants and periods.",
    (EXPERIMENT, METRIC, SEGMENT, LEVEL, PERIOD, VARIANT, DAY),
    MOMENTS,
)

SEGMENT_UNITS = Table(
    "segment_units",
    "Exposed units so far, without crossovers, for the levels and days of segment_totals.",
    (EXPERIMENT, SEGMENT, LEVEL, PERIOD, VARIANT, DAY),
    (Column("units", "bigint", "Units."),),
)

COHORTS = Table(
    "cohorts",
    "Changes in exposed units, by day of entry. Summed up to a day, they give that day's state. Sparse.",
    (EXPERIMENT, VARIANT, PERIOD, Column("entered_on", "date", "The day of first exposure."), DAY),
    (
        Column("units", "bigint", "Plus on entry; minus on the day that a unit becomes a crossover."),
        Column("crossovers", "bigint", "Units whose second variant was seen on this day."),
        Column("activated", "bigint", "As units, for those that have reached the activation event, if any."),
    ),
)

CENSUS = Table(
    "census",
    "The rows of each source that pass its `where`, by day and label. A day of null: no timestamp.",
    (
        SOURCE,
        DAY,
        Column("experiment", "text", "The label found, as config.base.label gives it; null if not read."),
        Column("variant", "text", "Likewise. A blank label is ''."),
        Column("event", "text", "Likewise."),
    ),
    (
        Column("rows", "bigint", "All rows."),
        Column("rows_without_id", "bigint", "Those without a unit id."),
        Column("unusable_values", "bigint", "Those whose value is infinite or beyond 1e50, counted as 0."),
    ),
)

LOSSES = Table(
    "losses",
    "Days that a source has lost most of since an experiment was published from them.",
    (EXPERIMENT, SOURCE, DAY),
    (
        Column("rows_before", "bigint", "The rows it had."),
        Column("rows", "bigint", "The rows it has."),
        Column("fails_from", "date", "The first day whose decision this run takes from what remains."),
    ),
)

SERVED = Table(
    "served",
    "The weights that adaptive experiments served, from a day until their next entry. Before any, the plan.",
    (EXPERIMENT, DAY, VARIANT),
    (Column("weight", "double", "On any scale."),),
)


@dataclass(frozen=True)
class Counts:
    """One frame for each table above."""

    totals: "pl.DataFrame"
    cohorts: "pl.DataFrame"
    census: "pl.DataFrame"
    segment_totals: "pl.DataFrame" = field(default_factory=SEGMENT_TOTALS.empty)
    segment_units: "pl.DataFrame" = field(default_factory=SEGMENT_UNITS.empty)
    losses: "pl.DataFrame" = field(default_factory=LOSSES.empty)
    served: "pl.DataFrame" = field(default_factory=SERVED.empty)
