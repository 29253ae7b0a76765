"""Counting in the embedded engine, from the first day that anything has changed.

A day's totals use only rows stamped before its end, so the days before the earliest changed row stand.
"""

from collections.abc import Mapping
from functools import partial

import duckdb
import polars as pl

from abtransforms.config import Project
from abtransforms.counting.cache import Cache
from abtransforms.counting.census import SCHEMA, changed_days, update_census
from abtransforms.counting.clock import utc_offsets
from abtransforms.counting.counter import Counter
from abtransforms.counting.memory import Memory
from abtransforms.counting.needs import needs_of, streams_in_use, telling_files
from abtransforms.counting.plan import Plan, first_day
from abtransforms.counting.unit_log import UnitLog
from abtransforms.counting.workspace import Workspace
from abtransforms.hashing import digest
from abtransforms.schemas.changes import Changes, Counted
from abtransforms.sources.feed import Feed
from abtransforms.version import __version__


def count_incrementally(
    engine: Workspace, cache: Cache, project: Project, feeds: Mapping[str, Feed], through: int
) -> Counted:
    slots = max(len(experiment.segments) for experiment in project.experiments.values())
    layout = digest(__version__, duckdb.__version__, project.timezone, slots)
    old = Memory.load(cache, layout)
    new = Memory(through=through)
    first_days = {name: first_day(project, name) for name in project.experiments}
    floor = min(first_days.values())
    offsets = utc_offsets(project, floor)

    stale_days = [old.through + 1, through + 1]
    for name, needs in needs_of(project).items():
        new.census_hashes[name] = digest(
            project.source_hash(name), sorted(needs.roles), needs.segments, needs.conditions, offsets
        )
        earlier = old.census.get(name, SCHEMA.to_frame())
        reusable = earlier if old.census_hashes.get(name) == new.census_hashes[name] else earlier.clear()
        files = telling_files(project, name, needs, feeds[name])
        with engine.reading(name):
            new.census[name] = update_census(
                engine, feeds[name], needs, offsets, files=files, earlier=reusable
            )
        # However old an event is, it decides whether its later copies count.
        stale_days += [
            day
            for day in changed_days(earlier, new.census[name])
            if day >= floor or "event_id" in needs.roles
        ]

    hashes = project.definition_hashes()
    unchanged = [name for name in project.experiments if hashes[name] in old.definition_ids]
    stale_days += [day for name, day in first_days.items() if hashes[name] not in old.definition_ids]
    new.definition_ids = old.renumber(hashes.values(), old.definition_ids)
    new.stream_ids = old.renumber(streams_in_use(project), old.stream_ids)
    new.next_id = old.next_id
    ids = {name: new.definition_ids[hashes[name]] for name in project.experiments}
    plan = Plan(project, floor, max(floor, min(stale_days)), through, ids, new.stream_ids, offsets)

    counter = Counter(engine, plan, new.census)
    log = UnitLog(engine, cache, old.parts, old.keys)
    log.trim(counter, purge=not old.definition_ids.keys() <= new.definition_ids.keys())
    changes = old.changes and old.changes.filter(
        pl.col("experiment").is_in(unchanged), pl.col("day").cast(pl.Int32) < plan.since
    )
    if changes is None or plan.since <= through:
        changes = _count(counter, log, feeds, changes)
    new.changes, new.parts, new.keys = changes, log.parts, log.keys
    new.save(cache, layout)
    return Counted(changes, new.census, days=through + 1 - plan.since)


def _count(counter: Counter, log: UnitLog, feeds: Mapping[str, Feed], earlier: Changes | None) -> Changes:
    counter.read_events(feeds)
    log.extend(counter)
    if counter.plan.resumes:
        log.offer("touched")
        return counter.count(earlier, widen=partial(log.offer, "old"))
    log.offer(None)
    return counter.count(earlier)
