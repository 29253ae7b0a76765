"""What the servers share as engines: from a source to its feed, and from a failure to its source."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import polars as pl
from sqlglot import exp

from abtransforms.config import Project
from abtransforms.config.source import Source
from abtransforms.counting.statements import ref
from abtransforms.engines.casts import ServerCasts
from abtransforms.engines.dialect import Dialect, native, parse
from abtransforms.engines.session import Session
from abtransforms.quoting import identifier, literal
from abtransforms.sources.columns import Column, Kind
from abtransforms.sources.failures import at
from abtransforms.sources.feed import Feed, Needs
from abtransforms.sources.shape import Relation, shape

LAST_SEMICOLON = re.compile(r";\s*(--[^\n']*\s*)?$")
TYPES: dict[pl.DataType, str] = {
    pl.String(): "text",
    pl.Boolean(): "boolean",
    pl.Int16(): "smallint",
    pl.Int32(): "integer",
    pl.Int64(): "bigint",
    pl.Float64(): "double",
}


@dataclass(frozen=True)
class ServerFeed:
    select: str  # in the server's dialect
    files = None

    def sql(self, files: Collection[str] | None = None) -> str:
        return self.select


class Warehouse(ABC):
    """An Engine for as long as it is entered."""

    casts: ClassVar[type[ServerCasts]]
    dialect: Dialect

    def __init__(self, session: Session, project: Project) -> None:
        self.session, self.project = session, project

    def __enter__(self) -> Self:
        with ExitStack() as stack, self.reading():
            stack.enter_context(self.session.connected())
            stack.enter_context(self.working())
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @abstractmethod
    def working(self) -> AbstractContextManager[object]:
        """Prepare the session for a run, and then release what the run has left in it."""

    @abstractmethod
    def files(self, source: Source) -> str:
        """The select of a source's `path`."""

    @abstractmethod
    def describe(self, select: str) -> list[tuple[str, Kind]]:
        """The names and kinds of a select's columns. Nothing is scanned."""

    @abstractmethod
    def define_feed(self, name: str, feed: Feed, files: Collection[str] | None = None) -> None: ...

    @abstractmethod
    def define(self, name: str, select: str, *, stored: bool = False) -> None: ...

    @abstractmethod
    def forget(self, *names: str) -> None: ...

    @abstractmethod
    def fetch(self, *selects: str, additive: bool = False) -> list[pl.DataFrame]: ...

    def tabulate(self, name: str, rows: pl.DataFrame) -> None:
        casts = ", ".join(
            f"cast({column} as {TYPES[type_]}) as {column}" for column, type_ in rows.schema.items()
        )
        listed = ", ".join(f"({', '.join(map(_constant, row))})" for row in rows.iter_rows())
        self.define(name, f"select {casts} from (values {listed}) as listed ({', '.join(rows.columns)})")

    def reading(self, *sources: str) -> AbstractContextManager[object]:
        return self.session.at(", ".join(f"sources.{name}" for name in sources) or "warehouse")

    def joining_as_written(self) -> AbstractContextManager[object]:
        return nullcontext()

    def feed(self, source: str, needs: Needs) -> Feed:
        with self.reading(source), at(f"sources.{source}"):
            select = self._shaped(self.project.sources[source], needs)
            self.describe(select)  # a fault in a `where` shows here, under its source's name
        return ServerFeed(select)

    def restore_names(self, shaped: exp.Expr, columns: list[Column]) -> None:
        """Let a `where` call columns by their own names, if the server minds their letter case."""
        return

    def _shaped(self, source: Source, needs: Needs) -> str:
        rows = self._rows(source)
        columns = [Column(name, kind, identifier(name)) for name, kind in self.describe(rows)]
        # The owner's SQL is the server's already. A line break ends any comment in it.
        where = source.where and native(f"{source.where}\n")
        conditions = tuple(native(f"{condition}\n") for condition in needs.conditions)
        shaped = parse(
            shape(
                Relation(f"select * from {ref('rows')}", columns),
                source.model_copy(update={"where": where}),
                replace(needs, conditions=conditions),
                self.casts(source.timezone, self.project.timezone),
            )
        )
        self.restore_names(shaped, columns)
        [table] = shaped.find_all(exp.Table)
        table.replace(exp.Var(this=f"({rows}\n) as {ref('rows')}"))
        return self.dialect.carry(shaped)

    def _rows(self, source: Source) -> str:
        if source.table:
            return f"select * from {source.table}"
        return LAST_SEMICOLON.sub("", source.query) if source.query else self.files(source)


def _constant(value: str | float | None) -> str:
    return literal(value) if isinstance(value, str) else "null" if value is None else repr(value)
