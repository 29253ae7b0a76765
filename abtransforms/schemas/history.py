"""The published tables that remember: what was defined, read, reported and sent."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

from abtransforms.schemas.results import COMPUTED, DAILY_DECISIONS, DAILY_RESULTS
from abtransforms.schemas.table import DAY, EXPERIMENT, SOURCE, VARIANT, Column, Table

RUN_ID = Column("run_id", "text", "The run that wrote this row.")
ALERT_ID = Column("alert_id", "bigint", "The alert's number. Later alerts have higher ones.")

# For so long after its last day, an experiment takes in late rows, raises alerts and counts as news.
GRACE = timedelta(days=7)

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
        Column("last_day", "date", "The day that it ran up to."),
        Column("version", "text", "The version of abtransforms."),
        Column("duckdb_version", "text", "The version of DuckDB."),
        Column("definitions_hash", "text", "A hash of the definitions of all experiments."),
        Column("inputs_hash", "text", "A hash of the state of the sources, which tells an idle run."),
        Column("destinations", "text", "The alert URLs in force, by their names in deliveries."),
    ),
)

DECISION_LOG = Table(
    "decision_log",
    "Each decision as it was reported: a row is added when one is new or changed, and is never rewritten.",
    (EXPERIMENT, DAY, RUN_ID),
    (Column("logged_at", "timestamp", "When it was published, in UTC."), *DAILY_DECISIONS.values),
)

ALERTS = Table(
    "alerts",
    "What people were told: one row per alert, whether or not it has a URL to go to.",
    (ALERT_ID,),
    (
        EXPERIMENT,
        Column("variant", "text", "The variant that crossed the threshold, is to be shipped or is kept."),
        Column("kind", "text", "threshold_crossed, decision, check_failed or retracted."),
        Column("subject", "text", "The decision made or retracted, or the check that failed."),
        Column("day", "date", "The experiment's newest day when the alert was raised."),
        Column("message", "text", "The text of the alert."),
        RUN_ID,
        Column("raised_at", "timestamp", "When it was raised, in UTC."),
        Column("delivered_at", "timestamp", "When the last of its URLs received it, in UTC."),
        Column("resolved_on", "date", "The day on which the check recovered or the decision was retracted."),
    ),
)

DELIVERIES = Table(
    "deliveries",
    "The sending of alerts: one row per alert and URL.",
    (ALERT_ID, Column("destination", "text", "The URL's scheme and a hash of it. The URL is never stored.")),
    (
        Column("attempts", "bigint", "How often sending has been tried."),
        Column("delivered_at", "timestamp", "When it succeeded, in UTC; null while it is pending."),
    ),
)

FILE_FORMAT = Table(
    "abtransforms_format",
    "One row, which marks this file as written by abtransforms.",
    (Column("version", "bigint", "The version of the file's format."),),
    (),
)

LATEST_DECISIONS = replace(
    DAILY_DECISIONS, name="latest_decisions", comment="The decision of each experiment's newest day."
)
LATEST_RESULTS = replace(
    DAILY_RESULTS, name="latest_results", comment="The results of each experiment's newest day."
)
VIEWS = {LATEST_DECISIONS: DAILY_DECISIONS, LATEST_RESULTS: DAILY_RESULTS}


def newest_days(columns: Iterable[str], daily: str, experiments: str = EXPERIMENTS.name) -> str:
    """The select of one of the VIEWS, in any engine, given its quoted columns and its tables' names."""
    return (
        f"select {', '.join(f'daily.{column}' for column in columns)} from {daily} as daily "
        f"join {experiments} as experiments "
        "on daily.experiment = experiments.experiment and daily.day = experiments.newest_day"
    )


PUBLISHED = (
    *COMPUTED,
    EXPERIMENTS,
    SOURCE_DAYS,
    ALLOCATION_LOG,
    DECISION_LOG,
    ALERTS,
    DELIVERIES,
    RUNS,
    FILE_FORMAT,
)
