"""The one shape in which the counting SQL sees a source, whatever its format or engine."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Needs:
    """What a project reads from one source, besides `unit_id` and `timestamp`."""

    roles: frozenset[str] = frozenset()  # of experiment, variant, event, value and event_id
    segments: tuple[str, ...] = ()  # column names
    conditions: tuple[str, ...] = ()  # the metrics' `where` clauses


class Feed(Protocol):
    """A source as a query, with its own `where` applied, that has these columns:

    unit_id      text without its padding, null if blank
    raw_id       the id as it is stored, text or an integer, which is cheaper to read
    lacks_id     boolean: unit_id is null
    stamp        bigint, microseconds since 1970 in UTC, null if blank
    is_dated     boolean: the row has a date and no time, and `stamp` is the project's midnight
    file         integer: the position of the row's file among those asked for, or 0
    event_id     as unit_id; null where the role is not needed
    experiment, variant, event   text as found; null where the role is not needed
    value        double; null if missing, NaN or not needed
    segment_N    text, for the Nth of Needs.segments
    condition_N  boolean, for the Nth of Needs.conditions
    """

    @property
    def files(self) -> Mapping[str, str] | None:
        """Each file's name and a signature that changes with its content. None for a table or a query."""

    def sql(self, files: Collection[str] | None = None) -> str:
        """The query over some of the files, in the order given, or over the whole source."""
