"""Counting in Postgres with no right but to select: every relation is a CTE of the final statement."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import pairwise

import polars as pl
import pyarrow as pa
from sqlglot import exp

from abtransforms.config.source import Source
from abtransforms.counting.statements import ref
from abtransforms.engines.dialect import parse
from abtransforms.engines.postgres.ctes import Cte, Ctes, Share
from abtransforms.engines.postgres.dialect import UNICODE_COLLATIONS, PostgresCasts, PostgresDialect
from abtransforms.engines.postgres.session import PostgresSession
from abtransforms.engines.warehouse import Warehouse
from abtransforms.errors import InputError
from abtransforms.sources.columns import Column, Kind, fold
from abtransforms.sources.feed import Feed

# The planner has no statistics on a CTE, so its costs are no guide. Hashing does well at any size.
SETTINGS = {"work_mem": "64MB"} | dict.fromkeys(
    ("jit", "enable_nestloop", "enable_mergejoin", "enable_sort"), "off"
)
# Postgres would compute these relations' columns again at each mention, unless an `offset` keeps them apart.
COSTLY = ("seen", "members", "states")
MARK = ref("mark")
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


class PostgresWarehouse(Warehouse):
    session: PostgresSession
    casts = PostgresCasts

    @contextmanager
    def working(self) -> Iterator[None]:
        self.session.freeze()
        usable = self.session.query(
            "select collname::text from pg_catalog.pg_collation "
            "where collencoding in (-1, pg_char_to_encoding(getdatabaseencoding()))"
        )["collname"]
        self.dialect = PostgresDialect(next(name for name in UNICODE_COLLATIONS if name in usable))
        self._ctes = Ctes()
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
        self._ctes[ref(name)] = Cte(feed.sql(), is_feed=True)

    def define(self, name: str, select: str, *, stored: bool = False) -> None:
        tree = parse(select)
        for alias, part in [(name, tree), *((cte.alias, cte.this) for cte in tree.find_all(exp.CTE))]:
            if alias in COSTLY:
                part.set("offset", exp.Offset(expression=exp.Literal.number(0)))
        select, reads = self.dialect.carry(tree), self._ctes.read_by(tree)
        if stored:
            # The planner would take it for one row, and so hash whatever it is joined with, however large.
            nulls = ", ".join("null" for _ in self.describe(self._ctes.statement(select, reads)))
            select = (
                f"({select}) union all select {nulls} from generate_series(1, 1000000) where (select false)"
            )
        self._ctes[ref(name)] = Cte(select, reads, is_materialized=stored)

    def forget(self, *names: str) -> None:
        """Nothing outlives a statement."""

    def fetch(self, *selects: str, additive: bool = False) -> list[pl.DataFrame]:
        """One statement, whose rows each belong to one select and are null in the columns of the others."""
        trees = [parse(select) for select in selects]
        first, *others = (
            f"(select true as {MARK}, * from ({self.dialect.carry(tree)}) as part) as part_{index}"
            for index, tree in enumerate(trees)
        )
        joined = "".join([f"select * from {first}", *(f" full join {part} on false" for part in others)])
        # Postgres works on materialized CTEs with one core, so each connection takes a share of the units.
        shares = self.project.engine.connections if additive else 1
        reads = self._ctes.read_by(*trees)
        rows = self.session.at_once(
            [self._ctes.statement(joined, reads, Share(n, shares)) for n in range(shares)]
        )
        marks = [*rows.schema.get_all_field_indices(MARK), rows.num_columns]
        return [pl.DataFrame(rows.select(range(*span))).filter(MARK).drop(MARK) for span in pairwise(marks)]


def _kind(field: pa.Field) -> Kind:
    """ADBC notes the name of a type that Arrow lacks."""
    noted = (field.metadata or {}).get(b"ADBC:postgresql:typname", b"").decode()
    return KINDS.get(noted or str(field.type), "other")
