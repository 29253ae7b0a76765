"""What is known of an experiment on its newest day."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

from abtransforms.schemas.history import EXPERIMENTS, GRACE
from abtransforms.schemas.results import DAILY_CHECKS, DAILY_DECISIONS, DAILY_RESULTS
from abtransforms.schemas.table import Table

if TYPE_CHECKING:
    import polars as pl

Row = Mapping[str, Any]


@dataclass(frozen=True)
class News:
    experiment: Row
    decision: Row
    results: dict[str, Row]  # of the primary metric, by variant
    failures: dict[str, str]  # each failed check's detail

    @property
    def chosen(self) -> str | None:
        """The variant that the decision says to serve."""
        choices = {"ship": self.decision["leader"], "keep_control": self.experiment["control"]}
        return choices.get(self.decision["decision"])


def gather(tables: Mapping[Table, "pl.DataFrame"], through: date) -> Iterator[News]:
    """The news of each experiment, but for those that ended over a week before `through`."""
    experiments = tables[EXPERIMENTS]
    newest = experiments.select("experiment", day="newest_day")

    def rows(table: Table, **equal: str) -> dict[Any, list[dict[str, Any]]]:
        frame = tables[table].filter(**equal) if equal else tables[table]
        return frame.join(newest, on=["experiment", "day"], how="semi").rows_by_key(
            "experiment", named=True, include_key=True
        )

    decisions = rows(DAILY_DECISIONS)
    results = rows(DAILY_RESULTS, role="primary")
    failures = rows(DAILY_CHECKS, status="fail")
    for experiment in experiments.iter_rows(named=True):
        name = experiment["experiment"]
        if name in decisions and through - (experiment["last_day"] or through) <= GRACE:
            yield News(
                experiment,
                decisions[name][0],
                {row["variant"]: row for row in results.get(name, ())},
                dict(sorted((row["check_name"], row["detail"]) for row in failures.get(name, ()))),
            )
