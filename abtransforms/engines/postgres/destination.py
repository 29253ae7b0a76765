"""The results in a Postgres schema. Readers see the old rows until all the new ones are there."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from abtransforms.engines.destination import Destination
from abtransforms.engines.postgres.dialect import PostgresDialect
from abtransforms.engines.postgres.session import PostgresSession
from abtransforms.quoting import identifier, literal
from abtransforms.schemas.table import Column, Table

TYPES = {"double": "double precision"}


class PostgresDestination(Destination):
    session: PostgresSession
    dialect = PostgresDialect()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        # Two copies at once would each delete the old rows, and both add theirs.
        self.session.execute("set transaction isolation level read committed")
        self.session.execute(
            f"select pg_advisory_xact_lock(hashtext({literal(f'abtransforms {self.schema}')}))"
        )
        yield
        self.session.execute("commit")

    def survey(self) -> dict[str, list[str]]:
        found = self.session.query(f"""
            select relname::text, attname::text
            from pg_namespace
            left join pg_class on relnamespace = pg_namespace.oid
            left join pg_attribute on attrelid = pg_class.oid and attnum > 0 and not attisdropped
            where nspname = {literal(self.schema)}
            order by attnum""")
        if found.is_empty():  # `if not exists` would need the right to create schemas even where it does
            self.session.execute(f"create schema {self.quoted_schema}")
        return dict(found.group_by("relname").agg("attname").rows())

    def extend(self, table: Table, columns: Sequence[Column], *, is_new: bool) -> None:
        if is_new:
            self.session.execute(f"create table {self.name(table)} ()")
        added = (f"add {identifier(column.name)} {TYPES.get(column.type, column.type)}" for column in columns)
        self.session.execute(f"alter table {self.name(table)} {', '.join(added)}")
        self._comment("table", table)

    def overwrite(self, table: Table, frame: pl.DataFrame) -> None:
        # Unlike truncate, delete neither blocks readers nor shows an empty table to their snapshots.
        self.session.execute(f"delete from {self.name(table)}")
        rows = frame.to_arrow(compat_level=pl.CompatLevel.oldest())
        self.session.cursor.adbc_ingest(table.name, rows, mode="append", db_schema_name=self.schema)

    def define_view(self, view: Table, select: str) -> None:
        self.session.execute(f"create or replace view {self.name(view)} as {select}")
        self._comment("view", view)

    def _comment(self, kind: str, table: Table) -> None:
        self.session.execute(f"comment on {kind} {self.name(table)} is {literal(table.comment)}")
        for column in table.columns:
            name = f"{self.name(table)}.{identifier(column.name)}"
            self.session.execute(f"comment on column {name} is {literal(column.comment)}")
