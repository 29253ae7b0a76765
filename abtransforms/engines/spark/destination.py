"""The results in a Spark catalog, in its default format. Spark has no transaction that spans tables."""

from collections.abc import Sequence

import polars as pl
from pyspark.sql.pandas.types import from_arrow_schema

from abtransforms.counting.statements import ref
from abtransforms.engines.destination import Destination
from abtransforms.engines.spark.dialect import SPARK
from abtransforms.engines.spark.session import SparkSession
from abtransforms.schemas.table import Column, Table

TYPES = {"text": "string"}


class SparkDestination(Destination):
    session: SparkSession
    dialect = SPARK

    def survey(self) -> dict[str, list[str]]:
        spark = self.session.spark
        if not spark.catalog.databaseExists(self.quoted_schema):
            self.session.execute(f"create schema {self.quoted_schema}")
        names = self.session.query(f"show tables in {self.quoted_schema}")["tableName"]
        return {name: spark.table(f"{self.quoted_schema}.{SPARK.quote(name)}").columns for name in names}

    def extend(self, table: Table, columns: Sequence[Column], *, is_new: bool) -> None:
        listed = ", ".join(
            f"{SPARK.quote(column.name)} {TYPES.get(column.type, column.type)} "
            f"comment {SPARK.literal(column.comment)}"
            for column in columns
        )
        self.session.execute(
            f"create table {self.name(table)} ({listed}) comment {SPARK.literal(table.comment)}"
            if is_new
            else f"alter table {self.name(table)} add columns ({listed})"
        )

    def overwrite(self, table: Table, frame: pl.DataFrame) -> None:
        rows = frame.to_arrow(compat_level=pl.CompatLevel.oldest())
        uploaded = self.session.spark.createDataFrame(rows, from_arrow_schema(rows.schema))
        uploaded.coalesce(1).createOrReplaceTempView(ref("rows"))
        self.session.execute(f"insert overwrite {self.name(table)} by name select * from {ref('rows')}")

    def define_view(self, view: Table, select: str) -> None:
        comment = SPARK.literal(view.comment)
        self.session.execute(f"create view if not exists {self.name(view)} comment {comment} as {select}")
        self.session.execute(f"alter view {self.name(view)} as {select}")  # unlike replacing, it keeps grants
