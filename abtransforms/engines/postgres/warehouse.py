"""Counting in Postgres with no right but to select: every relation is a CTE of the final statement."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import polars as pl
import pyarrow as pa
from sqlglot import exp

from abtransforms.config.source import Source
from abtransforms.counting.statements import ref
from abtransforms.engines.dialect import parse
from abtransforms.engines.postgres.dialect import UNICODE_COLLATIONS, PostgresCasts, postgres
from abtransforms.engines.postgres.session import PostgresSession
from abtransforms.engines.warehouse import Warehouse
from abtransforms.errors import InputError
from abtransforms.sources.columns import Column, Kind, fold
from abtransforms.sources.feed import Feed

# The planner has no statistics on a CTE, so its costs are no guide to when compiling or looping pays.
SETTINGS = {"work_mem": "64MB", "jit": "off", "enable_nestloop": "off"}
KINDS: dict[str, Kind] = {
    "string": "text",
    "int16": "integer",
    "int32": "integer",
    "int64": "integer",
    "numeric": "decimal",
    "float": "float",
    "double": "double",
    "bool": "boolean",
    "date32[day]": "date",
    "timestamp[us]": "naive",
    "timestamp[us, tz=UTC]": "instant",
}


class Cte(NamedTuple):
    select: str
    reads: list[str]
    is_materialized: bool


class PostgresWarehouse(Warehouse[PostgresSession]):
    casts = PostgresCasts

    @contextmanager
    def working(self) -> Iterator[None]:
        self.session.execute("set transaction isolation level repeatable read, read only")
        usable = self.session.query(
            "select collname::text from pg_catalog.pg_collation "
            "where collencoding in (-1, pg_char_to_encoding(getdatabaseencoding()))"
        )["collname"]
        self.dialect = postgres(next(name for name in UNICODE_COLLATIONS if name in usable))
        self._ctes: dict[str, Cte] = {}
        yield

    def files(self, source: Source) -> str:
        raise InputError(
            "Postgres cannot read a `path`, and all sources are counted in the warehouse: "
            "load the files into a table, and name it with `table`"
        )

    def describe(self, select: str) -> list[tuple[str, Kind]]:
        schema = self.session.arrow(f"select * from ({select}\n) as described limit 0").schema
        return [(field.name, _kind(field)) for field in schema]

    def restore_names(self, shaped: exp.Expr, columns: list[Column]) -> None:
        own = {fold(column.name): column.name for column in columns if fold(column.name) != column.name}
        for alias in list(shaped.args["from_"].this.this.expressions):
            if alias.alias in own:
                alias.parent.append("expressions", alias.this.as_(own[alias.alias], quoted=True))

    def define_feed(self, name: str, feed: Feed, files: Collection[str] | None = None) -> None:
        self._ctes[ref(name)] = Cte(feed.sql(), [], is_materialized=False)

    def define(self, name: str, select: str, *, stored: bool = False) -> None:
        tree = parse(select)
        reads = self._reads(tree)
        # Parallel workers cannot read a materialized CTE, and constants cost nothing to repeat.
        self._ctes[ref(name)] = Cte(self.dialect.carry(tree), reads, stored and bool(reads))

    def forget(self, *names: str) -> None:
        """Nothing outlives a statement."""

    def fetch(self, *selects: str) -> list[pl.DataFrame]:
        """One statement, whose rows each belong to one select and are null in the columns of the others."""
        trees = [parse(select) for select in selects]
        outputs = [
            {f"{index}.{name}": name for name in tree.named_selects} for index, tree in enumerate(trees)
        ]
        parts = [
            f"(select true, * from ({self.dialect.carry(tree)}) as part) "
            f"as part_{index} ({', '.join(map(self.dialect.quote, [str(index), *names]))})"
            for index, (tree, names) in enumerate(zip(trees, outputs, strict=True))
        ]
        ctes = [
            f"{name} as {'' if cte.is_materialized else 'not '}materialized ({cte.select})"
            for name, cte in self._in_order(name for tree in trees for name in self._reads(tree)).items()
        ]
        joined = parts[0] + "".join(f" full join {part} on false" for part in parts[1:])
        rows = self.session.query(f"with {', '.join(ctes)} select * from {joined}")
        return [
            rows.filter(str(index)).select(list(names)).rename(names) for index, names in enumerate(outputs)
        ]

    def _reads(self, tree: exp.Expr) -> list[str]:
        return [table.name for table in tree.find_all(exp.Table) if table.name in self._ctes]

    def _in_order(self, names: Iterable[str]) -> dict[str, Cte]:
        """These relations, each after all that it reads."""
        ordered: dict[str, Cte] = {}
        for name in names:
            ordered |= self._in_order(self._ctes[name].reads) | {name: self._ctes[name]}
        return ordered


def _kind(field: pa.Field) -> Kind:
    """ADBC notes the name of a type that Arrow lacks."""
    noted = (field.metadata or {}).get(b"ADBC:postgresql:typname", b"").decode()
    return KINDS.get(noted or str(field.type), "other")
