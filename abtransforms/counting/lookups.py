"""The plan as the small tables that the SQL joins with, so that one pass serves all experiments."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import timedelta
from itertools import pairwise

import polars as pl

from abtransforms.config import Term
from abtransforms.config.base import label
from abtransforms.counting.clock import EVER, NEVER, micros, number, start_of
from abtransforms.counting.needs import Stream
from abtransforms.counting.plan import Plan
from abtransforms.schemas.changes import ACTIVATED, EXPOSED

Row = Mapping[str, str | float | None]
Pairs = Collection[tuple[str, str]]  # of an experiment and a metric

# The type of each column that is not an Int32.
TYPES = {
    **dict.fromkeys(["experiment_label", "variant_label", "event"], pl.String),
    **dict.fromkeys(["opens_at", "closes_at", "wait", "reach"], pl.Int64),
    **dict.fromkeys(["x_opens", "x_closes", "y_opens", "y_closes"], pl.Int64),
    **dict.fromkeys(["x_per_event", "x_per_value", "y_per_event", "y_per_value"], pl.Float64),
    **dict.fromkeys(["x_cap", "y_cap", "cap_quantile"], pl.Float64),
    "y_shares_cap": pl.Boolean,
    "variant": pl.Int16,
}


def as_frame(rows: Sequence[Row]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema={name: TYPES.get(name, pl.Int32) for name in rows[0]})


def variants(plan: Plan) -> Iterator[Row]:
    """The labels to look for, and which of its source's segment columns fills each slot."""
    for name, experiment in plan.project.experiments.items():
        columns = [plan.needs[experiment.source].segments.index(label(s)) for s in experiment.segments]
        shared: Row = {
            "source": plan.source_ids[experiment.source],
            "experiment": plan.experiment_ids[name],
            "experiment_label": name,
            "opens_at": start_of(plan.project, number(experiment.start)),
            "closes_at": start_of(plan.project, min(number(experiment.end), plan.through) + 1),
            **{f"segment_{slot}": columns[slot] if slot < len(columns) else -1 for slot in plan.slots},
        }
        for index, variant in enumerate(experiment.variant_names):
            yield {**shared, "variant": index, "variant_label": variant}


def stretches(plan: Plan) -> Iterator[Row]:
    """The runs of entry days that share a period. Excluded days belong to none."""
    for name, experiment in plan.project.experiments.items():
        starts = [number(period.start) for period in experiment.planned_periods]
        excluded = set(map(number, experiment.exclude_days))
        activation = plan.stream_ids[Stream.of(experiment.activation)] if experiment.activation else -1
        for period, (start, following) in enumerate(pairwise([*starts, NEVER])):
            freezes_on = NEVER if experiment.sticky else following
            cuts = {cut for day in excluded for cut in (day, day + 1) if start < cut < following}
            for first, after in pairwise(sorted({start, following} | cuts)):
                if first not in excluded:
                    yield {
                        "experiment": plan.experiment_ids[name],
                        "opens_at": start_of(plan.project, first),
                        "closes_at": start_of(plan.project, after),
                        "first_day": start,
                        "period": period,
                        "periods_a_day": int(experiment.adaptive is not None),
                        "stops_on": min(freezes_on, number(experiment.end) + 1),
                        "freezes_on": freezes_on,
                        "activation_stream": activation,
                    }


def streams(plan: Plan) -> Iterator[Row]:
    for (source, event, where), stream in plan.stream_ids.items():
        for name in [event] if event else [*plan.event_names(source), ""]:
            yield {
                "source": plan.source_ids[source],
                "event": name,
                "condition_number": plan.needs[source].conditions.index(where) if where else -1,
                "stream": stream,
            }


def taps(plan: Plan) -> Iterator[Row]:
    """What each stream feeds into the terms of each series."""
    for (metric, _), series in plan.series_ids.items():
        terms = dict(zip("xy", plan.project.terms[metric], strict=False))
        for stream in dict.fromkeys(map(Stream.of, terms.values())):
            fed = {name: term for name, term in terms.items() if Stream.of(term) == stream}
            yield {
                "series": series,
                "stream": plan.stream_ids[stream],
                "reach": max(micros(term.closes or timedelta(0)) for term in fed.values()),
                **{f"{name}_{key}": value for name in "xy" for key, value in _tap(fed.get(name)).items()},
            }


def _tap(term: Term | None) -> Row:
    """A term that runs on to each day's end is offset by all that came before the origin."""
    if term is None:
        return dict.fromkeys(["runs", "opens", "closes", "per_event", "per_value"], 0)
    return {
        "runs": int(term.closes is None),
        "opens": -EVER if term.closes is None else micros(term.opens),
        "closes": micros(term.closes or timedelta(0)),
        "per_event": int(not term.sums_value),
        "per_value": int(term.sums_value),
    }


def waits(plan: Plan) -> Iterator[Row]:
    for name, experiment in plan.project.experiments.items():
        for wait in {EXPOSED, ACTIVATED, *(plan.waits[metric] for metric in experiment.roles)}:
            yield {"experiment": plan.experiment_ids[name], "wait": wait}


def excluded_days(plan: Plan) -> Iterator[Row]:
    for name, experiment in plan.project.experiments.items():
        yield from (
            {"experiment": plan.experiment_ids[name], "day": number(d)} for d in experiment.exclude_days
        )


def series_gaps(plan: Plan) -> Iterator[Row]:
    for (_, days), series in plan.series_ids.items():
        yield from ({"series": series, "day": number(day)} for day in days)


def signs(plan: Plan) -> Iterator[Row]:
    yield from ({"sign": 1}, {"sign": -1})


def days(plan: Plan) -> Iterator[Row]:
    """The days before `since` are merged, but never across one on which some unit's counting stops."""
    if plan.resumes:
        stops, merged = {row["stops_on"] for row in stretches(plan)}, plan.floor
        for day in range(plan.floor, plan.through + 1):
            merged = day if day >= plan.since or day in stops else merged
            yield {"day": day, "merged_day": merged}


FIXED = (variants, stretches, streams, taps, waits, excluded_days, series_gaps, signs, days)


def uses(plan: Plan, pairs: Pairs) -> Iterator[Row]:
    for name, metric in pairs:
        yield {"experiment": plan.experiment_ids[name], "series": plan.series_ids[plan.pairs[name, metric]]}


def rules(plan: Plan, pairs: Pairs) -> Iterator[Row]:
    """How long a unit waits to join each series, and how its terms are capped."""
    for series in dict.fromkeys(plan.pairs[pair] for pair in pairs):
        metric, _ = series
        x, y = plan.project.terms[metric][0], plan.project.terms[metric][-1]
        yield {
            "series": plan.series_ids[series],
            "wait": plan.waits[metric],
            "x_cap": x.cap,
            "y_cap": y.cap,
            "cap_quantile": x.cap_quantile,
            "y_shares_cap": y.cap_quantile is not None,
        }
