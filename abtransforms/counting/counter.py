"""The statements of sql/ in the order in which they build on each other."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import polars as pl

from abtransforms.aggregation.outright import days_to_count_outright
from abtransforms.counting import lookups
from abtransforms.counting.census import files_since
from abtransforms.counting.clock import as_date, start_of
from abtransforms.counting.engine import Engine
from abtransforms.counting.needs import terms_in_use
from abtransforms.counting.plan import Plan
from abtransforms.counting.statements import ref, render, union
from abtransforms.schemas.changes import Changes
from abtransforms.sources.feed import Feed

LARGE_VALUE = 32_768
FEW_SPANS = 200_000  # so many groups still fit the processor's cache


class Counter:
    def __init__(self, engine: Engine, plan: Plan, census: Mapping[str, pl.DataFrame]) -> None:
        self.engine, self.plan, self.census = engine, plan, census
        for lookup in lookups.FIXED:
            self._tabulate(lookup.__name__, lookup(plan))

    @cached_property
    def context(self) -> dict[str, Any]:
        """What the templates may ask. A feature that no experiment uses leaves no trace in the SQL."""
        plan, project = self.plan, self.plan.project
        census, experiments = pl.concat(self.census.values()), project.experiments.values()
        has_large_values = (census["largest_value"] >= LARGE_VALUE).any()
        return {
            "since": plan.since,
            "through": plan.through,
            "since_at": start_of(project, plan.since),
            "cutoff_at": start_of(project, plan.through + 1),
            "utc_offsets": plan.utc_offsets,
            "resumes": plan.resumes,
            "exposure_feeds": [f"feed_{plan.source_ids[name]}" for name in plan.exposure_sources],
            "slots": plan.slots,
            "cell": ", ".join(
                ["experiment", "variant", "period", *(f"segment_{slot}" for slot in plan.slots)]
            ),
            "terms": plan.term_names,
            "waits": sorted({0, *plan.waits.values()}),
            "longest_wait": max(plan.waits.values()) + 1,
            "looks_back": any(term.opens.days < 0 for term in terms_in_use(project)),
            "activates": any(experiment.activation for experiment in experiments),
            "excludes": any(experiment.exclude_days for experiment in experiments),
            "has_dates": census["has_dates"].any(),
            "has_blank_ids": census["rows_without_id"].sum() > 0,
            "has_few_spans": not plan.slots and plan.spans < FEW_SPANS,
            "has_large_values": has_large_values,
            "parts": ["", "_large"] if has_large_values else [""],
        }

    def define(self, name: str, *, stored: bool = False, **context: object) -> None:
        self.engine.define(name, render(name, self.context | context), stored=stored)

    def read_events(self, feeds: Mapping[str, Feed]) -> None:
        """Define each source's feed, and `matches`: the events in use, from `since` on."""
        plan, matches = self.plan, []
        for name, needs in plan.needs.items():
            context = self._context_of(name)
            # The first copy of an event may lie in any file.
            files = (
                None
                if "event_id" in needs.roles
                else files_since(self.census[name], plan.since, plan.through)
            )
            self.engine.define_feed(context["feed"], feeds[name], files)
            if "event_id" in needs.roles:
                self.engine.define(f"distinct_{context['feed']}", render("distinct_events", context))
                context["feed"] = f"distinct_{context['feed']}"
            if any(stream.source == name for stream in plan.stream_ids):
                matches.append(render("matches", context | {"event_names": plan.event_names(name)}))
        self.engine.define("matches", union(matches), stored=plan.resumes or self.context["looks_back"])

    def read_exposures(self, *, hashes_ids: bool) -> None:
        """Define `sightings`: the first exposures to each variant, from `since` on."""
        selects = (
            render("sightings", self._context_of(name) | {"hashes_ids": hashes_ids})
            for name in self.plan.exposure_sources
        )
        self.engine.define("sightings", union(selects))

    def _context_of(self, source: str) -> dict[str, Any]:
        number = self.plan.source_ids[source]
        return self.context | {"source": number, "needs": self.plan.needs[source], "feed": f"feed_{number}"}

    def key_by_id(self) -> None:
        """Define `exposures` and `events` for an engine that keeps nothing, and so needs no other keys."""
        self.read_exposures(hashes_ids=False)
        exposures = f"select *, handle as unit_key from {ref('sightings')}"
        self.engine.define("exposures", exposures, stored=True)
        events = f"select *, unit_id as unit_key from {ref('matches')} where unit_id is not null"
        self.engine.define("events", events, stored=not self.context["looks_back"])

    def count(self, earlier: Changes | None = None, widen: Callable[[], None] | None = None) -> Changes:
        """From `exposures` and `events` to the changes of all days, given those of the days before `since`.

        If the two hold only some units, `widen` redefines them to hold all, as counting outright needs.
        """
        plan = self.plan
        self.follow_units()
        with self.engine.joining_as_written():
            changes = self.changes().after(earlier)
        wanted = days_to_count_outright(plan.project, changes, as_date(plan.through)).filter(
            pl.col("day").cast(pl.Int32) >= plan.since
        )
        if wanted.is_empty():
            return changes
        if widen:
            widen()
            self.follow_units()
        with self.engine.joining_as_written():
            return changes.with_snapshots(self.snapshots(wanted))

    def follow_units(self) -> None:
        """From `exposures` and `events` to `enrolments`, `tallies` and `offsets`."""
        self.define("entries", stored=True)
        self.define("crossings", stored=True)
        self.define("exposed")
        if self.context["activates"]:
            self.define("activations", stored=True)
        self.define("enrolments", stored=True)
        self.engine.forget("entries")
        self.define("amounts")
        self.define("offsets", stored=True)
        self.define("tallies", stored=True)

    def changes(self) -> Changes:
        """The daily changes. Those of a metric with a percentile cap are of no use, and best left out."""
        plan = self.plan
        pairs = [
            (name, metric) for name, metric in plan.pairs if not plan.project.terms[metric][0].cap_quantile
        ]
        self._define_states(pairs or plan.pairs, changing_only=plan.resumes)
        return Changes(*self._fetch("unit_changes", "value_changes", additive=True))

    def snapshots(self, wanted: pl.DataFrame) -> pl.DataFrame:
        """Count outright each `experiment`, `metric` and `day` of `wanted`."""
        pairs = wanted.select("experiment", "metric").rows()
        uses = zip(lookups.uses(self.plan, pairs), wanted["day"].cast(pl.Int32), strict=True)
        self._tabulate("wanted", ({**use, "day": day} for use, day in uses))
        self._define_states(set(pairs), changing_only=False)
        self.define("day_values", stored=True)
        self.define("percentiles", stored=True)
        return self._fetch("snapshots")[0]

    def _tabulate(self, name: str, rows: Iterable[lookups.Row]) -> None:
        if rows := list(rows):  # the templates do not mention a table that would be empty
            self.engine.tabulate(name, lookups.as_frame(rows))

    def _define_states(self, pairs: lookups.Pairs, *, changing_only: bool) -> None:
        self._tabulate("uses", lookups.uses(self.plan, pairs))
        self._tabulate("rules", lookups.rules(self.plan, pairs))
        series = {self.plan.pairs[pair] for pair in pairs}
        uses_every_series = len(pairs) == len(series) * len(self.plan.project.experiments)
        self.define("members", uses_every_series=uses_every_series, changing_only=changing_only)
        self.define("states")

    def _fetch(self, *statements: str, additive: bool = False) -> list[pl.DataFrame]:
        selects = (render(statement, self.context) for statement in statements)
        return [self._named(frame) for frame in self.engine.fetch(*selects, additive=additive)]

    def _named(self, found: pl.DataFrame) -> pl.DataFrame:
        """A statement's rows, with names and dates in place of the plan's numbers."""
        plan = self.plan
        variants = [
            (plan.experiment_ids[name], index, name, variant)
            for name, experiment in plan.project.experiments.items()
            for index, variant in enumerate(experiment.variant_names)
        ]
        names = pl.DataFrame(
            variants, schema=["experiment_id", "variant_id", "experiment", "variant"], orient="row"
        )
        rows = (
            found.with_columns(
                pl.col("experiment", "variant", "period").cast(pl.Int64),
                pl.col("^(day|entered_on)$").cast(pl.Int32).cast(pl.Date),
            )
            .rename({"experiment": "experiment_id", "variant": "variant_id"})
            .join(names, on=["experiment_id", "variant_id"])
            .drop("experiment_id", "variant_id")
        )
        if "series" not in rows.columns:
            return rows
        metrics = pl.Series([metric for metric, _ in plan.series_ids])
        return rows.with_columns(metric=metrics.gather(rows["series"])).drop("series")
