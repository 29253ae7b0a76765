"""Counting in an engine that keeps nothing between runs, and so counts every day each time."""

from collections.abc import Mapping

from abtransforms.config import Project
from abtransforms.counting.census import take_census
from abtransforms.counting.clock import utc_offsets
from abtransforms.counting.counter import Counter
from abtransforms.counting.engine import Engine
from abtransforms.counting.needs import needs_of, streams_in_use
from abtransforms.counting.plan import Plan, first_day
from abtransforms.schemas.changes import Counted
from abtransforms.sources.feed import Feed


def count_afresh(engine: Engine, project: Project, feeds: Mapping[str, Feed], through: int) -> Counted:
    floor = min(first_day(project, name) for name in project.experiments)
    offsets = utc_offsets(project, floor)
    census = {}
    for name, needs in needs_of(project).items():
        with engine.reading(name):
            census[name] = take_census(engine, feeds[name], needs, offsets)
    experiment_ids = {name: index for index, name in enumerate(project.experiments)}
    stream_ids = {stream: index for index, stream in enumerate(streams_in_use(project))}
    plan = Plan(project, floor, floor, through, experiment_ids, stream_ids, offsets)
    counter = Counter(engine, plan, census)
    counter.read_events(feeds)
    counter.key_by_id()
    return Counted(counter.count(), census, days=through + 1 - floor)
