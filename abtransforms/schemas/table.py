"""A table's name, grain and columns, stated once for DuckDB, Polars and Dagster."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    import polars as pl


class Column(NamedTuple):
    name: str
    type: Literal["text", "bigint", "double", "boolean", "date", "timestamp"]  # timestamps are in UTC
    comment: str


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    comment: str
    key: tuple[Column, ...]
    values: tuple[Column, ...]

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.key + self.values

    @cached_property
    def schema(self) -> "pl.Schema":
        import polars as pl  # commands that only read results start without it

        types: dict[str, pl.DataType] = {
            "text": pl.String(),
            "bigint": pl.Int64(),
            "double": pl.Float64(),
            "boolean": pl.Boolean(),
            "date": pl.Date(),
            "timestamp": pl.Datetime("us"),
        }
        return pl.Schema({column.name: types[column.type] for column in self.columns})

    def empty(self) -> "pl.DataFrame":
        return self.schema.to_frame()

    def conform(self, frame: "pl.DataFrame") -> "pl.DataFrame":
        """`frame` in this table's columns, types and key order, with null for NaN or infinity."""
        import polars as pl

        doubles = pl.col(pl.Float64)
        typed = frame.select(self.schema.names()).cast(self.schema)
        return typed.with_columns(pl.when(doubles.is_finite()).then(doubles)).sort(c.name for c in self.key)


EXPERIMENT = Column("experiment", "text", "The experiment's name in the configuration.")
METRIC = Column("metric", "text", "The metric's name in the configuration.")
VARIANT = Column("variant", "text", "The variant's name in the configuration.")
DAY = Column(
    "day", "date", "The day, in the project's time zone. The row uses nothing stamped after its end."
)
SEGMENT = Column("segment", "text", "The exposure column that units are split by.")
LEVEL = Column("level", "text", "Its value at first exposure; (missing) for none, (other) for the rare ones.")
SOURCE = Column("source", "text", "The source's name in the configuration.")
