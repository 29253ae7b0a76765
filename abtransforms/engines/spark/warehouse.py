"""Counting in Spark: every relation is a temporary view, and a stored one is cached on the cluster."""

import re
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

import polars as pl
from sqlglot import exp

from abtransforms.config.source import Source
from abtransforms.counting.statements import ref
from abtransforms.engines.dialect import parse
from abtransforms.engines.spark.dialect import SPARK, SparkCasts
from abtransforms.engines.spark.session import SparkSession
from abtransforms.engines.warehouse import Warehouse
from abtransforms.errors import InputError
from abtransforms.hashing import digest
from abtransforms.sources.columns import Kind
from abtransforms.sources.feed import Feed

SETTINGS = {
    # Rows that are spread by unit need no further shuffle for a join on the unit and more.
    "spark.sql.requireAllClusterKeysForCoPartition": "false",
    # Caches build on caches here, and by default Spark would spend minutes on planning them.
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.constraintPropagation.enabled": "false",
    # Compressing a cache costs more time than reading it saves, and what does not fit goes to disk.
    "spark.sql.inMemoryColumnarStorage.compressed": "false",
    "spark.sql.maxPlanStringLength": "10000",
    "spark.sql.ui.explainMode": "simple",
}
KINDS: dict[str, Kind] = {
    "string": "text",
    "char": "text",
    "varchar": "text",
    "tinyint": "integer",
    "smallint": "integer",
    "int": "integer",
    "bigint": "integer",
    "decimal": "decimal",
    "float": "float",
    "double": "double",
    "boolean": "boolean",
    "date": "date",
    "timestamp_ntz": "naive",
    "timestamp": "instant",
    "void": "null",
}


class SparkWarehouse(Warehouse):
    session: SparkSession
    casts = SparkCasts
    dialect = SPARK

    @contextmanager
    def working(self) -> Iterator[None]:
        self._cached: list[str] = []
        try:
            yield
        finally:
            with suppress(*self.session.failures):  # a server that has gone holds nothing
                self.forget(*reversed(self._cached))

    def files(self, source: Source) -> str:
        path = source.path or ""
        if source.storage or "**" in path or source.format not in (None, "parquet"):
            raise InputError(
                "on Spark, a `path` is a Parquet file, a folder or a pattern without **, read with the "
                "cluster's own credentials and no `storage`. Use `table` or `query` for anything else."
            )
        if "://" not in path:
            folder = re.sub(r"([][*?{}\\])", r"\\\1", str(self.project.folder))
            path = f"file://{folder / Path(path).expanduser()}"
        # The view keeps its list of files, so the census and the counts read the same ones.
        name = ref(f"files_{digest(path)}")
        self.session.spark.read.option("mergeSchema", True).parquet(path).createOrReplaceTempView(name)
        return f"select * from {name}"

    def describe(self, select: str) -> list[tuple[str, Kind]]:
        types = self.session.spark.sql(f"select * from ({select}\n)").dtypes
        return [(name, KINDS.get(re.split(r"\W", type_)[0], "other")) for name, type_ in types]

    def define_feed(self, name: str, feed: Feed, files: Collection[str] | None = None) -> None:
        # Sessions share cached plans. Without its own mark, a run would find a killed run's stale rows.
        self._view(name, f"select * from ({feed.sql()}) where '{uuid.uuid4()}' is not null")

    def define(self, name: str, select: str, *, stored: bool = False) -> None:
        self._view(name, self.dialect.carry(_without_ctes(parse(select))))
        if stored:
            rows = self.session.spark.table(ref(name))
            # Every join and group then finds its unit's rows together. Spark skips a needless shuffle.
            if keys := [key for key in ("unit_key", "unit_id") if key in rows.columns]:
                rows.repartition(keys[0]).createOrReplaceTempView(ref(name))
            self._cached.append(name)
            self.session.execute(f"cache table {ref(name)}")

    def forget(self, *names: str) -> None:
        for name in names:
            self._cached.remove(name)
            self.session.execute(f"uncache table {ref(name)}")

    def fetch(self, *selects: str, additive: bool = False) -> list[pl.DataFrame]:
        return [self.session.query(self.dialect.carry(select)) for select in selects]

    def _view(self, name: str, select: str) -> None:
        self.session.spark.sql(select).createOrReplaceTempView(ref(name))


def _without_ctes(tree: exp.Expr) -> exp.Expr:
    """Spark renumbers a CTE each time that a plan repeats it, and then misses that plan in its cache."""
    for clause in list(tree.find_all(exp.With)):
        select = cast(exp.Expr, clause.parent)
        for cte in clause.expressions:
            for table in [table for table in select.find_all(exp.Table) if table.name == cte.alias]:
                table.replace(cte.this.subquery(table.alias_or_name))
        clause.pop()
    return tree
