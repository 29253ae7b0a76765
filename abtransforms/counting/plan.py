"""The configuration as the small tables that the SQL joins with, so that one pass serves all experiments."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise

from abtransforms.config import Project, Term
from abtransforms.config.base import label
from abtransforms.counting.clock import EVER, NEVER, day_at, micros, number, start_of
from abtransforms.counting.needs import Stream, needs_of
from abtransforms.counting.statements import Value, values
from abtransforms.schemas.changes import ACTIVATED, EXPOSED
from abtransforms.sources.feed import Needs

Row = tuple[Value, ...]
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

    @cached_property
    def needs(self) -> dict[str, Needs]:
        return needs_of(self.project)

    @cached_property
    def source_ids(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.needs)}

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

    def lookups(self) -> dict[str, str]:
        """Each table's name and select."""
        experiments = [(self.experiment_ids[name], e) for name, e in self.project.experiments.items()]
        term_columns = {
            f"{term}_{name}": type_
            for term in "xy"
            for name, type_ in _typed(
                "runs:integer opens:bigint closes:bigint per_event:double per_value:double"
            )
        }
        return {
            "variants": _table(
                "source experiment_label:text variant_label:text experiment variant:smallint opens_at:bigint "
                "closes_at:bigint " + " ".join(f"segment_{slot}" for slot in self.slots),
                list(self._variants()),
            ),
            "stretches": _table(
                "experiment opens_at:bigint closes_at:bigint first_day period periods_a_day stops_on freezes_on "
                "activation_stream",
                [row for name in self.project.experiments for row in self._stretches(name)],
            ),
            "streams": _table("source event:text condition_number stream", list(self._streams())),
            "taps": values(dict(_typed("series stream reach:bigint")) | term_columns, list(self._taps())),
            "waits": _table(
                "experiment wait:bigint",
                [
                    (id_, wait)
                    for id_, e in experiments
                    for wait in {EXPOSED, ACTIVATED, *map(self.waits.__getitem__, e.roles)}
                ],
            ),
            "excluded_days": _table(
                "experiment day", [(id_, number(day)) for id_, e in experiments for day in e.exclude_days]
            ),
            "series_gaps": _table(
                "series day",
                [(id_, number(day)) for (_, days), id_ in self.series_ids.items() for day in days],
            ),
            "signs": _table("sign", [(1,), (-1,)]),
        }

    def focus(self, pairs: Collection[tuple[str, str]]) -> dict[str, str]:
        """The tables that pick these experiments' metrics out of all series, and say how to wait and cap."""
        rules = {}
        for pair in pairs:
            metric, _ = series = self.pairs[pair]
            x, y = self.project.terms[metric][0], self.project.terms[metric][-1]
            rules[self.series_ids[series]] = (
                self.waits[metric],
                x.cap,
                y.cap,
                x.cap_quantile,
                bool(y.cap_quantile),
            )
        return {
            "uses": _table("experiment series", [self.ids_of(*pair) for pair in pairs]),
            "rules": _table(
                "series wait:bigint x_cap:double y_cap:double cap_quantile:double y_shares_cap:boolean",
                [(series, *row) for series, row in rules.items()],
            ),
        }

    def ids_of(self, experiment: str, metric: str) -> tuple[int, int]:
        return self.experiment_ids[experiment], self.series_ids[self.pairs[experiment, metric]]

    def merged_days(self) -> str:
        """The select that merges the days before `since`, but not across a day on which counting stops."""
        stops = {row[6] for name in self.project.experiments for row in self._stretches(name)}
        rows, merged = [], self.floor
        for day in range(self.floor, self.through + 1):
            merged = day if day >= self.since or day in stops else merged
            rows.append((day, merged))
        return _table("day merged_day", rows)

    def _variants(self) -> Iterator[Row]:
        for name, experiment in self.project.experiments.items():
            opens_at = start_of(self.project, number(experiment.start))
            closes_at = start_of(self.project, number(experiment.end) + 1)
            columns = [self.needs[experiment.source].segments.index(label(s)) for s in experiment.segments]
            columns += [-1] * (len(self.slots) - len(columns))
            for index, variant in enumerate(experiment.variant_names):
                ids = (self.experiment_ids[name], index)
                yield self.source_ids[experiment.source], name, variant, *ids, opens_at, closes_at, *columns

    def _stretches(self, name: str) -> Iterator[Row]:
        """The runs of entry days that share a period. Excluded days belong to none."""
        experiment = self.project.experiments[name]
        starts = [number(period.start) for period in experiment.planned_periods]
        excluded = {number(day) for day in experiment.exclude_days}
        after_end = min(number(experiment.end) + 1, NEVER)
        activation = self.stream_ids[Stream.of(experiment.activation)] if experiment.activation else -1
        for period, (start, following) in enumerate(pairwise([*starts, NEVER])):
            freezes_on = NEVER if experiment.sticky else following
            cuts = {cut for day in excluded for cut in (day, day + 1) if start < cut < following}
            for first, after in pairwise(sorted({start, following} | cuts)):
                if first not in excluded:
                    bounds = (start_of(self.project, first), start_of(self.project, after))
                    periods = (start, period, int(experiment.adaptive is not None))
                    stops = (min(freezes_on, after_end), freezes_on)
                    yield self.experiment_ids[name], *bounds, *periods, *stops, activation

    def event_names(self, source: str) -> list[str]:
        return sorted({label(s.event) for s in self.stream_ids if s.source == source and s.event})

    def _streams(self) -> Iterator[Row]:
        for (source, event, where), stream in self.stream_ids.items():
            condition = self.needs[source].conditions.index(where) if where else -1
            for name in [event] if event else [*self.event_names(source), ""]:
                yield self.source_ids[source], name, condition, stream

    def _taps(self) -> Iterator[Row]:
        """What each stream feeds into the terms of each series."""
        for (metric, _), series in self.series_ids.items():
            terms = self.project.terms[metric]
            for stream in dict.fromkeys(map(Stream.of, terms)):
                fed = [term if Stream.of(term) == stream else None for term in terms]
                reach = max(micros(term.closes or timedelta(0)) for term in fed if term)
                x, y = map(_tap, [*fed, None][:2])
                yield series, self.stream_ids[stream], reach, *x, *y


def _tap(term: Term | None) -> Row:
    if term is None:
        return 0, 0, 0, 0, 0
    amount = (int(not term.sums_value), int(term.sums_value))
    if term.closes is None:
        return 1, -EVER, 0, *amount
    return 0, micros(term.opens), micros(term.closes), *amount


def _typed(columns: str) -> list[tuple[str, str]]:
    return [(name, type_ or "integer") for name, _, type_ in (c.partition(":") for c in columns.split())]


def _table(columns: str, rows: list[Row]) -> str:
    """`columns` lists name:type, or a bare name for an integer."""
    return values(dict(_typed(columns)), rows)
