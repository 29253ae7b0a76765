"""Which days to count, and the numbers by which the SQL knows experiments, streams and series."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from abtransforms.config import Project
from abtransforms.config.base import label
from abtransforms.counting.clock import as_date, day_at, micros, number, start_of
from abtransforms.counting.needs import Stream, needs_of
from abtransforms.sources.feed import Needs

Series = tuple[str, tuple[date, ...]]  # a metric, and the days whose events it leaves out


def first_day(project: Project, name: str) -> int:
    """The first day whose rows an experiment reads: its start, or that of a pre-period."""
    experiment = project.experiments[name]
    opens = min(term.opens for metric in experiment.roles for term in project.terms[metric])
    return day_at(project, start_of(project, number(experiment.start)) + min(micros(opens), 0))


@dataclass(frozen=True)
class Plan:
    """Counts the days `since` to `through`. Rows before `floor` matter to no experiment."""

    project: Project
    floor: int
    since: int
    through: int
    experiment_ids: Mapping[str, int]
    stream_ids: Mapping[Stream, int]
    utc_offsets: list[tuple[int, int]]

    @property
    def resumes(self) -> bool:
        """Whether earlier days have been counted already."""
        return self.since > self.floor

    @cached_property
    def needs(self) -> dict[str, Needs]:
        return needs_of(self.project)

    @cached_property
    def source_ids(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.needs)}

    @property
    def exposure_sources(self) -> list[str]:
        return [name for name, needs in self.needs.items() if "variant" in needs.roles]

    @cached_property
    def pairs(self) -> dict[tuple[str, str], Series]:
        """The series behind each experiment and metric."""
        return {
            (name, metric): (metric, tuple(sorted(set(experiment.exclude_days))))
            for name, experiment in self.project.experiments.items()
            for metric in experiment.roles
        }

    @cached_property
    def series_ids(self) -> dict[Series, int]:
        return {series: index for index, series in enumerate(dict.fromkeys(self.pairs.values()))}

    @cached_property
    def slots(self) -> range:
        """Slot N holds each experiment's Nth segment."""
        return range(max(len(experiment.segments) for experiment in self.project.experiments.values()))

    @cached_property
    def term_names(self) -> str:
        """A metric's own term is x. The SQL carries y only if some metric has a paired one."""
        return "xy"[: max(len(self.project.terms[metric]) for metric, _ in self.series_ids)]

    @cached_property
    def waits(self) -> dict[str, int]:
        return {metric: self.project.wait_micros(metric) for metric, _ in self.series_ids}

    @property
    def spans(self) -> int:
        """About how many different runs of days the values of all variants, periods and metrics can have."""
        through, days = as_date(self.through), self.through - self.since + 2
        experiments = self.project.experiments.values()
        return (
            days**2
            // 2
            * sum(len(e.variant_names) * len(e.roles) * len(e.period_starts(through)) for e in experiments)
        )

    def event_names(self, source: str) -> list[str]:
        return sorted({label(s.event) for s in self.stream_ids if s.source == source and s.event})
