"""The cached rows of earlier days, reduced and keyed, which stand in for the sources on those days."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from abtransforms.counting.cache import Cache
from abtransforms.counting.clock import start_of
from abtransforms.counting.counter import Counter
from abtransforms.counting.statements import ref, render, union
from abtransforms.counting.workspace import Workspace, saved

Earlier = Literal["old", "touched"] | None

HASHES_TELL_IDS_APART = f"""
select count(distinct id_hash) = count(id_hash) and bool_or(has_spellings) is not true from {ref("keys")}
"""


class Part(NamedTuple):
    """The files that one run added, and the days that they cover."""

    first_day: int
    last_day: int
    exposures: str
    events: str


class UnitLog:
    def __init__(self, engine: Workspace, cache: Cache, parts: list[Part], keys: list[str]) -> None:
        self.engine, self.cache, self.parts, self.keys = engine, cache, parts, keys

    def trim(self, counter: Counter, *, purge: bool) -> None:
        """Keep the days from the plan's `floor` to its `since`. `purge` drops what has left the plan, too."""
        plan, before = counter.plan, self.parts
        overlapping = [
            part for part in before if max(part.first_day, plan.floor) < min(part.last_day + 1, plan.since)
        ]
        self.parts = [
            self._rewrite(counter, part)
            if purge or part.first_day < plan.floor or part.last_day >= plan.since
            else part
            for part in overlapping
        ]
        if not self.parts:
            self.keys = []
            return
        self.engine.define("old_exposures", self._read(*(part.exposures for part in self.parts)))
        self.engine.define("old_events", self._read(*(part.events for part in self.parts)))
        self.engine.define("old_keys", self._read(*self.keys))
        if self.parts != before:
            self.keys = [self._write(render("kept_keys", counter.context))]
            self.engine.define("old_keys", self._read(*self.keys))

    def extend(self, counter: Counter) -> None:
        """Key the sources' new rows, and save them as `new_exposures` and `new_events`."""
        counter.define("keys", stored=True)
        if counter.plan.resumes:
            counter.define("touched", stored=True)
            self._narrow("exposures")
        [[hashes_ids]] = self.engine.fetch(HASHES_TELL_IDS_APART)[0].rows()
        self.engine.define("sightings", counter.sightings(hashes_ids=hashes_ids))
        context = counter.context | {"hashes_ids": hashes_ids}
        exposures, events = (self._keep(name, context) for name in ("new_exposures", "new_events"))
        self.keys = [*self.keys, self._write(f"select unit_id, unit_key from {ref('keys')} where is_new")]
        self.parts = [*self.parts, Part(counter.plan.since, counter.plan.through, exposures, events)]
        self.engine.forget("keys")

    def offer(self, earlier: Earlier) -> None:
        """Define `exposures` and `events`: the new rows, and the earlier ones of all units or of some."""
        if earlier == "touched":
            self._narrow("events")
        self._stack("exposures", earlier)
        self._stack("events", earlier)

    def _narrow(self, name: str) -> None:
        select = f"from {ref(f'old_{name}')} semi join {ref('touched')} using (unit_key)"
        self.engine.define(f"touched_{name}", select, stored=True)

    def _stack(self, name: str, earlier: Earlier) -> None:
        self.engine.define(name, union(f"from {ref(f'{age}_{name}')}" for age in (earlier, "new") if age))

    def _keep(self, name: str, context: Mapping[str, Any]) -> str:
        """Write a statement's rows straight to a file, which is then what its name stands for."""
        file = self._write(render(name, context))
        self.engine.define(name, self._read(file))
        return file

    def _rewrite(self, counter: Counter, part: Part) -> Part:
        plan = counter.plan
        first, after = max(part.first_day, plan.floor), min(part.last_day + 1, plan.since)
        days = f"stamp >= {start_of(plan.project, first)} and stamp < {start_of(plan.project, after)}"
        exposures, events = (
            self._write(
                f"{self._read(file)} where {days} and {column} in (select {column} from {ref(lookup)})"
            )
            for file, column, lookup in (
                (part.exposures, "experiment", "variants"),
                (part.events, "stream", "streams"),
            )
        )
        return Part(first, after - 1, exposures, events)

    def _read(self, *files: str) -> str:
        return saved(self.cache.folder / name for name in files)

    def _write(self, select: str) -> str:
        name = self.cache.new_file()
        self.engine.save(select, self.cache.folder / name)
        return name
