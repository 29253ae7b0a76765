"""Frames between DuckDB and Polars through Arrow's C stream, which spares the import of pyarrow."""

from typing import TYPE_CHECKING

import duckdb

if TYPE_CHECKING:
    import polars as pl


def to_frame(relation: duckdb.DuckDBPyRelation) -> "pl.DataFrame":
    """Run a query. If it fails, whether at once or midway through its rows, it raises a duckdb.Error."""
    import polars as pl  # an idle run does without it

    try:
        return pl.DataFrame(relation)
    except pl.exceptions.ComputeError as error:
        raise duckdb.Error(str(error).removeprefix("got external error: ")) from None


def register(connection: duckdb.DuckDBPyConnection, name: str, frame: "pl.DataFrame") -> None:
    """Let the connection's queries read `frame` as `name`, any number of times and without a copy."""
    connection.register(name, _Stream(frame))


class _Stream:
    """Hides that this is a Polars frame, which DuckDB would hand to pyarrow."""

    def __init__(self, frame: "pl.DataFrame") -> None:
        self.__arrow_c_stream__ = frame.__arrow_c_stream__
