"""The next version of the results, which nobody sees until it is complete."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import duckdb

from abtransforms.schemas.arrow import register
from abtransforms.schemas.table import Table

if TYPE_CHECKING:
    import polars as pl


class Draft:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def execute(self, sql: str, params: Mapping[str, object] | None = None) -> None:
        self._connection.execute(sql, params)

    def records(self, sql: str, params: Sequence[object] = ()) -> list[dict[str, Any]]:
        relation = self._connection.sql(sql, params=params)
        return [dict(zip(relation.columns, row, strict=True)) for row in relation.fetchall()]

    def delete(self, table: Table, experiments: Sequence[str]) -> None:
        self.execute(
            f"delete from {table.name} where experiment in (select unnest($names::text[]))",
            {"names": experiments},
        )

    def append(self, table: Table, frame: "pl.DataFrame") -> None:
        if not frame.is_empty():
            register(self._connection, "frame", frame)
            self.execute(f"insert into {table.name} by name from frame")
            self._connection.unregister("frame")

    def insert(self, table: Table, rows: Iterable[Mapping[str, object]]) -> None:
        """Add a few rows, with null in the columns that they leave out."""
        if rows := list(rows):
            columns = ", ".join(f'unnest(${c.name}::{c.type}[]) as "{c.name}"' for c in table.columns)
            values = {column.name: [row.get(column.name) for row in rows] for column in table.columns}
            self.execute(f"insert into {table.name} by name select {columns}", values)
