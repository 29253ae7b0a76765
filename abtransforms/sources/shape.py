"""From any engine's typed columns to the select that has a Feed's shape. Nothing here knows of files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from abtransforms.config.source import Source
from abtransforms.quoting import identifier
from abtransforms.sources.columns import Column, clauses, find, fold, missing, role_columns, visible
from abtransforms.sources.feed import Needs


class Casts(Protocol):
    """How an engine turns a column of any kind into what a role needs."""

    def identifier(self, column: Column) -> str: ...

    def is_blank(self, column: Column) -> str:
        """Whether `identifier` is null."""

    def label(self, column: Column) -> str: ...

    def number(self, column: Column) -> str: ...

    def stamped(self, rows: str, column: Column) -> str:
        """The query `rows` with two more columns, abt_stamp and abt_is_dated."""

    def wall_time(self) -> str:
        """abt_stamp as the source's clocks showed it."""


@dataclass(frozen=True)
class Relation:
    """A query, and its columns as expressions over that query's output."""

    sql: str
    columns: Sequence[Column]
    file: str = "0"
    is_stamped: bool = False  # it already has abt_stamp and abt_is_dated


def shape(relation: Relation, source: Source, needs: Needs, casts: Casts) -> str:
    """The select that `Feed.sql` describes. Raises InputError if a column is missing or of no use."""
    roles = {
        role: _require(relation, name, f"columns.{role}")
        for role, name in role_columns(source, needs).items()
    }
    rows = relation.sql if relation.is_stamped else casts.stamped(relation.sql, roles["timestamp"])

    unit = roles["unit_id"]
    unit_id = casts.identifier(unit)
    untrimmed = casts.label(unit) if unit.kind == "text" else unit_id
    outputs = {
        "unit_id": unit_id,
        "raw_id": unit.sql if unit.kind == "integer" else untrimmed,
        "lacks_id": casts.is_blank(unit),
        "stamp": "abt_stamp",
        "is_dated": "abt_is_dated",
        "file": f"cast({relation.file} as integer)",
    }
    for role in ("experiment", "variant", "event", "event_id"):
        cast = casts.identifier if role == "event_id" else casts.label
        outputs[role] = cast(roles[role]) if role in roles else "cast(null as text)"
    value = roles.get("value")
    outputs["value"] = casts.number(value.typed or value) if value else "cast(null as double)"
    for index, name in enumerate(needs.segments):
        outputs[f"segment_{index}"] = casts.label(_require(relation, name, "segments"))

    # The outputs go by other names until the owner's SQL has been applied, so that they hide no column.
    inner = [f"{sql} as abt_out_{name}" for name, sql in outputs.items()]
    names = [column.name for column in relation.columns]
    for word, name in visible(source, names, clauses(source, needs)).items():
        inner.append(f"{_as_seen(_require(relation, name, 'where'), source, casts)} as {identifier(word)}")
    outer = [f"abt_out_{name} as {identifier(name)}" for name in outputs]
    for index, condition in enumerate(needs.conditions):
        outer.append(f"coalesce(cast(({condition}\n) as boolean), false) as condition_{index}")
    where = f" where ({source.where}\n)" if source.where else ""
    return f"select {', '.join(outer)} from (select {', '.join(inner)} from ({rows}) as r) as source{where}"


def _require(relation: Relation, name: str, key: str) -> Column:
    if column := find(relation.columns, name):
        return column
    raise missing(name, key, [column.name for column in relation.columns])


def _as_seen(column: Column, source: Source, casts: Casts) -> str:
    """A column as `where` sees it: numbers as numbers and times as times, however they were stored."""
    if column.typed:
        return column.typed.sql
    if column.kind == "text" and fold(column.name) == fold(source.column("timestamp") or ""):
        return casts.wall_time()
    if column.kind == "text" and fold(column.name) == fold(source.column("value") or ""):
        return casts.number(column)
    return column.sql
