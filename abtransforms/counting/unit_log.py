"""The cached rows of earlier days, reduced and keyed, which stand in for the sources on those days."""

from typing import NamedTuple

from abtransforms.counting.cache import Cache
from abtransforms.counting.clock import start_of
from abtransforms.counting.counter import Counter
from abtransforms.counting.statements import ref, render, union
from abtransforms.counting.workspace import Workspace, saved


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
        """Key the sources' new rows, as `new_exposures` and `new_events`, and save them."""
        counter.define("new_keys", stored=True)
        self.engine.define("keys", self._all("keys", counter))
        self.engine.define("spare_keys", f"from {ref('keys')} where unit_key < 0", stored=True)
        [spare] = self.engine.fetch(f"from {ref('spare_keys')} limit 1")
        counter.read_exposures("hashes" if spare.is_empty() else "hashes and spares")
        counter.define("new_exposures", stored=counter.context["resumes"])
        counter.define("new_events", stored=True)
        keys, exposures, events = (
            self._write(f"from {ref(f'new_{name}')}") for name in ("keys", "exposures", "events")
        )
        self.engine.forget("new_keys")
        self.keys = [*self.keys, keys]
        self.parts = [*self.parts, Part(counter.plan.since, counter.plan.through, exposures, events)]

    def offer(self, counter: Counter, *, touched_only: bool) -> None:
        """Define `exposures` and `events`: old rows and new, of all units or of those that can change."""
        if touched_only:
            counter.define("touched", stored=True)
        for name in ("exposures", "events"):
            select = self._all(name, counter)
            if touched_only:
                self.engine.define(
                    f"touched_{name}",
                    f"from ({select}) semi join {ref('touched')} using (unit_key)",
                    stored=True,
                )
                select = f"from {ref(f'touched_{name}')}"
            self.engine.define(name, select)

    def _all(self, name: str, counter: Counter) -> str:
        ages = ("old", "new") if counter.context["resumes"] else ("new",)
        return union(f"from {ref(f'{age}_{name}')}" for age in ages)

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
