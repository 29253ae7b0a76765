"""The embedded DuckDB as an engine, which can also save its relations to files and read them back."""

import glob
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from abtransforms.counting.statements import ref
from abtransforms.quoting import literal
from abtransforms.schemas.arrow import register, to_frame
from abtransforms.sources.embedded import Embedded
from abtransforms.sources.feed import Feed
from abtransforms.sources.parquet import QUICK_PARQUET

if TYPE_CHECKING:
    import polars as pl


class Workspace(Embedded):
    def __enter__(self) -> Self:
        super().__enter__()
        self.connection.sql(f"set memory_limit = '{self._project.memory_limit:d} bytes'")
        # From three threads up, DuckDB groups in parts that fit the processor's cache: a fifth faster.
        self.connection.sql("set threads = greatest(3, current_setting('threads'))")
        return self

    def define_feed(self, name: str, feed: Feed, files: Collection[str] | None = None) -> None:
        self.define(name, feed.sql(files))

    def define(self, name: str, select: str, *, stored: bool = False) -> None:
        self.connection.sql(f"create or replace temp {'table' if stored else 'view'} {ref(name)} as {select}")

    def tabulate(self, name: str, rows: "pl.DataFrame") -> None:
        """They are stored as a table, whose statistics guide the planner."""
        register(self.connection, ref("rows"), rows)
        self.define(name, f"from {ref('rows')}", stored=True)

    def forget(self, *names: str) -> None:
        for name in names:
            self.connection.sql(f"drop table if exists {ref(name)}")

    def fetch(self, *selects: str, additive: bool = False) -> list["pl.DataFrame"]:
        return [to_frame(self.connection.sql(select)) for select in selects]

    @contextmanager
    def joining_as_written(self) -> Iterator[None]:
        """DuckDB misjudges the size of `states`, and would build a hash table of all of it."""
        self.connection.sql("set disabled_optimizers = 'join_order,build_side_probe_side'")
        yield
        self.connection.sql("reset disabled_optimizers")

    def save(self, select: str, path: Path) -> None:
        self.connection.sql(f"copy ({select}) to {literal(str(path))} ({QUICK_PARQUET})")


def saved(paths: Iterable[Path]) -> str:
    """The select of files that `Workspace.save` wrote."""
    listed = ", ".join(literal(glob.escape(str(path))) for path in paths)
    return f"select * from read_parquet([{listed}], hive_partitioning = false)"
