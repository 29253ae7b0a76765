"""The results' tables and views in a server's schema, kept in place so that views and grants on them last."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext

import polars as pl

from abtransforms.engines.dialect import Dialect
from abtransforms.engines.session import Session
from abtransforms.errors import InputError
from abtransforms.schemas.history import EXPERIMENTS, FILE_FORMAT, VIEWS, newest_days
from abtransforms.schemas.table import Column, Table


class Destination(ABC):
    dialect: Dialect

    def __init__(self, session: Session, schema: str) -> None:
        self.session, self.schema = session, schema

    @abstractmethod
    def survey(self) -> dict[str, list[str]]:
        """The columns of each relation in the schema, in order. The schema is created if it is missing."""

    @abstractmethod
    def extend(self, table: Table, columns: Sequence[Column], *, is_new: bool) -> None:
        """Create a table with these columns, or add them to it."""

    @abstractmethod
    def overwrite(self, table: Table, frame: pl.DataFrame) -> None: ...

    @abstractmethod
    def define_view(self, view: Table, select: str) -> None: ...

    def transaction(self) -> AbstractContextManager[object]:
        return nullcontext()

    def replace(self, frames: Mapping[Table, pl.DataFrame]) -> None:
        """Make the schema hold these rows, and whatever tables, columns and views it lacks."""
        with self.session.at("publish_to"), self.session.connected(), self.transaction():
            found = self.survey()
            taken = sorted(found.keys() & {table.name for table in (*frames, *VIEWS)})
            if taken and FILE_FORMAT.name not in found:
                raise InputError(
                    f"publish_to: {self.schema}.{taken[0]} is not a table of abtransforms: "
                    "to keep it safe, set `publish_schema` to a schema of its own"
                )
            # Without a transaction, the mark must come first, and the days that the views point at last.
            for table in sorted(frames, key=lambda table: (table is not FILE_FORMAT, table is EXPERIMENTS)):
                if missing := _missing(table, found):
                    self.extend(table, missing, is_new=table.name not in found)
                self.overwrite(table, frames[table])
            for view, daily in VIEWS.items():
                if missing := _missing(view, found):
                    # Views that build on this one need its columns to stay where they are.
                    names = [*found.get(view.name, []), *(column.name for column in missing)]
                    columns = map(self.dialect.quote, names)
                    self.define_view(view, newest_days(columns, self.name(daily), self.name(EXPERIMENTS)))

    @property
    def quoted_schema(self) -> str:
        return ".".join(map(self.dialect.quote, self.schema.split(".")))

    def name(self, table: Table) -> str:
        return f"{self.quoted_schema}.{table.name}"


def _missing(table: Table, found: Mapping[str, Sequence[str]]) -> list[Column]:
    return [column for column in table.columns if column.name not in found.get(table.name, ())]
