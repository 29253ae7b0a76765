"""The statements of sql/ in the order in which they build on each other."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import polars as pl

from abtransforms.aggregation.outright import days_to_count_outright
from abtransforms.counting import lookups
from abtransforms.counting.census import files_since
from abtransforms.counting.clock import as_date
from abtransforms.counting.context import template_context
from abtransforms.counting.engine import Engine
from abtransforms.counting.naming import named
from abtransforms.counting.plan import Plan
from abtransforms.counting.statements import ref, render, union
from abtransforms.schemas.changes import Changes
from abtransforms.sources.feed import Feed


class Counter:
    def __init__(self, engine: Engine, plan: Plan, census: Mapping[str, pl.DataFrame]) -> None:
        self.engine, self.plan, self.census = engine, plan, census
        self.context = template_context(plan, census.values())
        for lookup in lookups.FIXED:
            self._tabulate(lookup.__name__, lookup(plan))

    def define(self, name: str, *, stored: bool = False, **context: object) -> None:
        self.engine.define(name, render(name, self.context | context), stored=stored)

    def read_events(self, feeds: Mapping[str, Feed]) -> None:
        """Define each source's feed, and `matches`: the events in use, from `since` on."""
        plan, matches = self.plan, []
        for name, needs in plan.needs.items():
            context = self._context_of(name)
            feed = context["feed"]
            if "event_id" in needs.roles:
                self.engine.define_feed(feed, feeds[name])  # the first copy of an event may lie in any file
                context["feed"] = f"distinct_{feed}"
                self.engine.define(context["feed"], render("distinct_events", context | {"feed": feed}))
            else:
                recent = files_since(self.census[name], plan.since, plan.through)
                self.engine.define_feed(feed, feeds[name], recent)
            if any(stream.source == name for stream in plan.stream_ids):
                matches.append(render("matches", context | {"event_names": plan.event_names(name)}))
        self.engine.define("matches", union(matches), stored=plan.resumes or self.context["looks_back"])

    def sightings(self, *, hashes_ids: bool) -> str:
        """The select of each unit's first exposure to each variant, from `since` on."""
        contexts = map(self._context_of, self.plan.exposure_sources)
        return union(render("sightings", context | {"hashes_ids": hashes_ids}) for context in contexts)

    def _context_of(self, source: str) -> dict[str, Any]:
        number = self.plan.source_ids[source]
        return self.context | {"source": number, "needs": self.plan.needs[source], "feed": f"feed_{number}"}

    def key_by_id(self) -> None:
        """Define `exposures` and `events` for an engine that keeps nothing, and so needs no other keys."""
        self.engine.define("exposures", self.sightings(hashes_ids=False), stored=True)
        columns = "unit_id as unit_key, stream, stamp, is_dated, value"
        events = f"select {columns} from {ref('matches')} where unit_id is not null"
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
            series = {plan.series_ids[plan.pairs[pair]] for pair in wanted["experiment", "metric"].rows()}
            self._tabulate("taps", (tap for tap in lookups.taps(plan) if tap["series"] in series))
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
        return [named(self.plan, frame) for frame in self.engine.fetch(*selects, additive=additive)]
