"""The published tables that remember: what was defined, read, reported and sent."""

from abtransforms.schemas.table import DAY, EXPERIMENT, SOURCE, VARIANT, Column, Table

RUN_ID = Column("run_id", "text", "The run that wrote this row.")

EXPERIMENTS = Table(
    "experiments",
    "Each experiment as it was defined when it was last computed: one row per experiment.",
    (EXPERIMENT,),
    (
        Column("first_day", "date", "Its start."),
        Column("last_day", "date", "Its end, or the day on which its longest window closes."),
        Column("newest_day", "date", "The newest day published."),
        Column("control", "text", "The control variant."),
        Column("primary_metric", "text", "The metric that decides."),
        Column("threshold", "double", "The probability to be best that raises an alert."),
        Column("settings", "text", "Its block of the configuration, resolved, as JSON."),
        Column("definition_hash", "text", "A hash of its settings, metrics, sources and time zone."),
    ),
)

SOURCE_DAYS = Table(
    "source_days",
    "The rows that results rest on, to notice their loss: one row per experiment, source and day.",
    (EXPERIMENT, SOURCE, DAY),
    (
        Column("selection_hash", "text", "A hash of the source's `where` and `query`."),
        Column("rows", "bigint", "The most rows that the source has had for this day."),
    ),
)

ALLOCATION_LOG = Table(
    "allocation_log",
    "The weights published for adaptive experiments: one row per experiment, day and variant.",
    (EXPERIMENT, Column("day", "date", "The day from whose start the weights were to be served."), VARIANT),
    (Column("weight", "double", "The variant's share of new units."),),
)

RUNS = Table(
    "runs",
    "One row per completed run.",
    (RUN_ID,),
    (
        Column("started_at", "timestamp", "When the run began, in UTC."),
        Column("finished_at", "timestamp", "When it published, in UTC."),
        Column("last_day", "date", "The newest day that it published."),
        Column("version", "text", "The version of abtransforms."),
        Column("duckdb_version", "text", "The version of DuckDB."),
        Column("definitions_hash", "text", "A hash of the definitions of all experiments."),
        Column("inputs_hash", "text", "A hash of the state of the sources, which tells an idle run."),
    ),
)
