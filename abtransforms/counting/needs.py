"""Which columns and conditions a project reads from each of its sources."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from abtransforms.config import Project, Term
from abtransforms.config.base import label
from abtransforms.config.experiment import Activation
from abtransforms.sources.feed import Feed, Needs

_LOOKS_ELSEWHERE = re.compile(
    r"\b(select|from|now|today|current_\w+|localtime\w*|age|random)\b", re.IGNORECASE
)


class Stream(NamedTuple):
    """The rows of a source that a metric or an activation counts."""

    source: str
    event: str | None
    where: str | None

    @classmethod
    def of(cls, reader: Term | Activation) -> "Stream":
        return cls(reader.source, reader.event, reader.where)


def terms_in_use(project: Project) -> list[Term]:
    metrics = dict.fromkeys(
        metric for experiment in project.experiments.values() for metric in experiment.roles
    )
    return [term for metric in metrics for term in project.terms[metric]]


def streams_in_use(project: Project) -> list[Stream]:
    activations = [e.activation for e in project.experiments.values() if e.activation]
    readers: list[Term | Activation] = [*terms_in_use(project), *activations]
    return list(dict.fromkeys(map(Stream.of, readers)))


def needs_of(project: Project) -> dict[str, Needs]:
    """The needs of each source of exposures or events that an experiment uses."""
    streams, terms = streams_in_use(project), terms_in_use(project)
    needs = {}
    for name, source in project.sources.items():
        experiments = [e for e in project.experiments.values() if e.source == name]
        own_streams = [stream for stream in streams if stream.source == name]
        roles = {
            "variant": experiments,
            "experiment": experiments and source.column("experiment"),
            "event": any(stream.event for stream in own_streams),
            "event_id": own_streams and source.column("event_id"),
            "value": any(term.sums_value for term in terms if term.source == name),
        }
        if experiments or own_streams:
            needs[name] = Needs(
                roles=frozenset(role for role, is_needed in roles.items() if is_needed),
                segments=tuple(sorted({label(column) for e in experiments for column in e.segments})),
                conditions=tuple(sorted({stream.where for stream in own_streams if stream.where})),
            )
    return needs


def served_needs(project: Project) -> dict[str, Needs]:
    """The needs of each source that holds the weights served to an adaptive experiment."""
    names = [e.adaptive.source for e in project.experiments.values() if e.adaptive and e.adaptive.source]
    roles = ("experiment", "variant", "value")
    return {name: Needs(frozenset(filter(project.sources[name].column, roles))) for name in names}


def telling_files(project: Project, name: str, needs: Needs, feed: Feed) -> Mapping[str, str] | None:
    """A source's file signatures, unless its rows can change without them, as by a subquery in `where`."""
    clauses = [project.sources[name].where or "", *needs.conditions]
    return None if any(map(_LOOKS_ELSEWHERE.search, clauses)) else feed.files
