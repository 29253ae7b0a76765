"""A feed over a table in the DuckDB warehouse, or over a query."""

from collections.abc import Collection
from pathlib import Path

import duckdb

from abtransforms.errors import InputError
from abtransforms.quoting import identifier, literal
from abtransforms.sources.casts import positions, typed_columns
from abtransforms.sources.failures import at, describe
from abtransforms.sources.reader import Reader
from abtransforms.sources.shape import Relation


class TableFeed:
    files = None

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        table, query = reader.source.table, reader.source.query
        with at(f"table {table}" if table else "query"):
            rows = f"select * from {_qualified(table)}" if table else _one_select(reader.anchor(query or ""))
            columns = typed_columns(reader.describe(rows))
            renamed = f"select * from ({rows}\n) as t({positions(len(columns))})"
            self._select = reader.select(Relation(renamed, columns))

    def sql(self, files: Collection[str] | None = None) -> str:
        return self._select

    def diagnose(self) -> None:
        """Raise an InputError if the source cannot be scanned."""
        with at(f"table {self._reader.source.table}" if self._reader.source.table else "query"):
            self._reader.scan(self._select)


def attach(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    """Look names up in a DuckDB file. It is attached under its own name, which its views may use."""
    if not path.is_file():
        raise InputError(f"warehouse: there is no DuckDB file {path}")
    try:
        connection.execute(f"attach {literal(str(path))} (type duckdb, read_only)")
    except duckdb.Error as error:
        is_locked = "lock" in str(error).replace(str(path), "")
        remedy = ". Close the program that has it open for writing, and run again." if is_locked else ""
        raise InputError(f"warehouse: {describe(error).split(' See also')[0].rstrip('.')}{remedy}") from None
    [(name,)] = connection.execute("select database_name from duckdb_databases() where readonly").fetchall()
    connection.execute(f"use {identifier(name)}")


def _qualified(table: str) -> str:
    return table if '"' in table else ".".join(identifier(part.strip()) for part in table.split("."))


def _one_select(query: str) -> str:
    statements = duckdb.extract_statements(query)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise InputError("expected one select statement")
    text = query.encode()
    ends = [start for start, _ in duckdb.tokenize(query) if text[start : start + 1] == b";"]
    return text[: ends[0]].decode() if ends else query
