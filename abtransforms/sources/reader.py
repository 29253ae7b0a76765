"""What every embedded feed shares: one source, what is needed of it, and the connection that reads it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import duckdb

from abtransforms.config.source import Source
from abtransforms.errors import InputError
from abtransforms.sources.casts import DuckCasts
from abtransforms.sources.columns import clauses
from abtransforms.sources.failures import describe
from abtransforms.sources.feed import Needs
from abtransforms.sources.quoting import literal
from abtransforms.sources.shape import Relation, shape

TEXT = r"'(?:[^']|'')*'"
FILE_ARGUMENT = re.compile(
    rf"(?i)(?:\b(?:from|join)\s+|\b(?:read_\w+|\w+_scan)\s*\(\s*)(?:{TEXT}|\[(?:\s*{TEXT}\s*,?)+\s*\])"
)


@dataclass(frozen=True)
class Reader:
    connection: duckdb.DuckDBPyConnection
    source: Source
    needs: Needs
    folder: Path
    project_zone: str

    @cached_property
    def casts(self) -> DuckCasts:
        return DuckCasts(self.source.timezone, self.project_zone, self.source.date_order, self.source.decimal)

    @property
    def clauses(self) -> list[str]:
        return clauses(self.source, self.needs)

    def describe(self, query: str) -> list[tuple[str, str]]:
        """The names and types of a query's columns. Nothing is scanned."""
        relation = self.connection.sql(query)
        return list(zip(relation.columns, map(str, relation.types), strict=True))

    def select(self, relation: Relation) -> str:
        """A relation in the Feed's shape, once each `where` is known to make sense for it."""
        for clause in self.clauses:
            alone = self.source.model_copy(update={"where": self.anchor(clause)})
            try:
                duckdb.SQLExpression(clause)
                self.describe(shape(relation, alone, replace(self.needs, conditions=()), self.casts))
            except (duckdb.ProgrammingError, duckdb.DataError) as error:
                names = ", ".join(repr(column.name[:80]) for column in relation.columns[:30])
                raise InputError(f"where {clause!r}: {describe(error)} The columns are {names}.") from None
        source = self.source.model_copy(update={"where": self.anchor(self.source.where or "")})
        needs = replace(self.needs, conditions=tuple(map(self.anchor, self.needs.conditions)))
        return shape(relation, source, needs, self.casts)

    def scan(self, select: str) -> None:
        """Compute every column of every row, to see whether that fails."""
        self.connection.execute(f"select max(hash(columns(*))) from ({select})").fetchall()

    def anchor(self, sql: str) -> str:
        """The owner's SQL, with no file name that DuckDB would find in the current folder first."""

        def absolute(match: re.Match[str]) -> str:
            name = match[0][1:-1].replace("''", "'")
            return literal(str(self.folder / name)) if len(name) < 250 and Path(name).is_file() else match[0]

        return FILE_ARGUMENT.sub(lambda argument: re.sub(TEXT, absolute, argument[0]), sql)
