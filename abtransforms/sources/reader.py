"""What every embedded feed shares: one source, what is needed of it, and the connection that reads it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import duckdb

from abtransforms.config.source import Source
from abtransforms.errors import InputError
from abtransforms.quoting import literal
from abtransforms.sources.casts import DuckCasts
from abtransforms.sources.columns import Column, clauses, fold, listed, role_columns, visible
from abtransforms.sources.failures import describe
from abtransforms.sources.feed import Needs
from abtransforms.sources.nesting import flattened
from abtransforms.sources.shape import Relation, shape

TEXT = r"'(?:[^']|'')*'"
FILE_ARGUMENT = re.compile(
    rf"(?i)(?:\b(?:from|join)\s+|\b(?:read_\w+|\w+_scan)\s*\(\s*)(?:{TEXT}|\[(?:\s*{TEXT}\s*,?)+\s*\])"
)


def connect(temp: Path, folder: Path) -> duckdb.DuckDBPyConnection:
    """An in-memory database that spills to `temp`, finds files from `folder` and downloads nothing."""
    connection = duckdb.connect(
        config={"autoinstall_known_extensions": False, "preserve_insertion_order": False}
    )
    connection.execute(f"""
        set TimeZone = 'UTC';
        set enable_progress_bar = false;
        set temp_directory = {literal(str(temp))};
        set file_search_path = {literal(str(folder))}""")
    return connection


@dataclass(frozen=True)
class Reader:
    connection: duckdb.DuckDBPyConnection
    source: Source
    needs: Needs
    folder: Path
    project_zone: str
    temp: Path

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

    @property
    def named(self) -> list[str]:
        """The columns that the configuration asks for by name."""
        return [*role_columns(self.source, self.needs).values(), *self.needs.segments]

    def words(self, names: Iterable[str]) -> dict[str, str]:
        """Those of `names` that a `where` may refer to, by the word it would use."""
        names = list(names)
        return visible(self.source, names, [flattened(clause, names) for clause in self.clauses])

    def typed(self, names: Iterable[str]) -> set[str]:
        """Those of `names`, folded, whose type matters: the value, and what a `where` may refer to."""
        value = role_columns(self.source, self.needs).get("value")
        return {*self.words(names).values(), *([fold(value)] if value else [])}

    def wanted(self, names: Iterable[str]) -> set[str]:
        """Those of `names`, folded, that are read at all."""
        names = list(names)
        return (self.typed(names) | set(map(fold, self.named))) & set(map(fold, names))

    def select(self, relation: Relation) -> str:
        """A relation in the Feed's shape, once each `where` is known to make sense for it."""
        names = [column.name for column in relation.columns]

        def shaped(where: str | None, conditions: Iterable[str]) -> str:
            where, *conditions = (
                flattened(self.anchor(clause), names) for clause in (where or "", *conditions)
            )
            source = self.source.model_copy(update={"where": where})
            return shape(relation, source, replace(self.needs, conditions=tuple(conditions)), self.casts)

        for clause in self.clauses:
            try:
                duckdb.SQLExpression(clause)
                self.describe(shaped(clause, ()))
            except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
                problem = describe(error).rstrip(".!")
                raise InputError(f"where {clause!r}: {problem}. The columns are {listed(names)}.") from None
        return shaped(self.source.where, self.needs.conditions)

    def nothing(self) -> str:
        """A select in the Feed's shape that has no rows."""
        columns = [Column(name, "null", "null") for name in set(map(fold, self.named))]
        source = self.source.model_copy(update={"where": None})
        needs = replace(self.needs, conditions=("false",) * len(self.needs.conditions))
        return shape(Relation("select 1 where false", columns), source, needs, self.casts)

    def scan(self, select: str) -> None:
        """Compute every column of every row, to see whether that fails."""
        self.connection.execute(f"select max(hash(columns(*))) from ({select})").fetchall()

    def anchor(self, sql: str) -> str:
        """The owner's SQL, with no file name that DuckDB would find in the current folder first."""

        def absolute(match: re.Match[str]) -> str:
            name = match[0][1:-1].replace("''", "'")
            return literal(str(self.folder / name)) if len(name) < 250 and Path(name).is_file() else match[0]

        return FILE_ARGUMENT.sub(lambda argument: re.sub(TEXT, absolute, argument[0]), sql)
