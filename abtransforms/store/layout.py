"""The tables, views and comments that a results file holds, and the statements that make it so."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import duckdb

from abtransforms.quoting import identifier, literal
from abtransforms.schemas.history import PUBLISHED, VIEWS, newest_days
from abtransforms.schemas.table import Table

FORMAT_VERSION = 1

# DuckDB 1.4 opens this storage version. Small row groups spare finished experiments from being rewritten,
# and a draft needs no log, since a crash discards it.
WRITABLE = "storage_version 'v1.0.0', block_size 65536, row_group_size 16384, recovery_mode no_wal_writes"
READ_ONLY = "type duckdb, read_only"


def lacking(connection: duckdb.DuckDBPyConnection, *, comments: bool = True) -> str:
    """SQL that adds what a file lacks: all when it is new, else what a release added or someone dropped."""
    found: dict[str, set[str]] = defaultdict(set)
    for table, column in connection.sql(
        "select table_name, column_name from duckdb_columns() "
        "where database_name = current_database() and schema_name = 'main'"
    ).fetchall():
        found[table].add(column)
    return ";".join(
        statement
        for table in (*PUBLISHED, *VIEWS)
        if not found[table.name] >= {column.name for column in table.columns}
        for statement in chain(_define(table, found[table.name]), _describe(table) if comments else ())
    )


def _define(table: Table, found: set[str]) -> Iterator[str]:
    missing = [f'"{column.name}" {column.type}' for column in table.columns if column.name not in found]
    if table in VIEWS:
        select = newest_days((identifier(column.name) for column in table.columns), VIEWS[table].name)
        yield f"create or replace view {table.name} as {select}"
    elif found:
        yield from (f"alter table {table.name} add column {column}" for column in missing)
    else:
        yield f"create table {table.name} ({', '.join(missing)})"


def _describe(table: Table) -> Iterator[str]:
    yield f"comment on {'view' if table in VIEWS else 'table'} {table.name} is {literal(table.comment)}"
    for column in table.columns:
        yield f'comment on column {table.name}."{column.name}" is {literal(column.comment)}'
