"""Reading and publishing the results."""

import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from abtransforms.errors import AbtransformsError, InputError
from abtransforms.quoting import literal
from abtransforms.schemas.arrow import to_frame
from abtransforms.schemas.history import FILE_FORMAT
from abtransforms.schemas.table import Table
from abtransforms.store import layout, versions
from abtransforms.store.draft import Draft

if TYPE_CHECKING:
    import polars as pl
    from filelock import BaseFileLock

Params = Mapping[str, object] | Sequence[object] | None

READS = ("SELECT", "EXPLAIN", "MULTI")  # a pivot is a MULTI
UNREADABLE = (duckdb.IOException, duckdb.ResourceInUseException)


class Store:
    """The results file. Readers need no lock, and never see a publish half done."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).absolute()
        self._versions = versions.Versions(self.path)
        self._turn = threading.RLock()
        self._reader: duckdb.DuckDBPyConnection | None = None

    @property
    def exists(self) -> bool:
        return self.path.exists()

    def query(self, sql: str, params: Params = None) -> tuple[list[str], list[tuple[Any, ...]]]:
        """The column names and rows of one query. Before the first publish, every table is empty."""
        with self.reading() as connection:
            try:
                kinds = [statement.type.name for statement in connection.extract_statements(sql)]
                if len(kinds) != 1 or kinds[0] not in READS:
                    raise InputError("expected one query that only reads, such as `from latest_decisions`")
                relation = connection.sql(sql, params=params)
                return relation.columns, relation.fetchall()
            except duckdb.Error as error:
                raise InputError(str(error)) from None

    def records(self, sql: str, params: Params = None) -> list[dict[str, Any]]:
        """The rows of `query`, by column name."""
        names, rows = self.query(sql, params)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def read(self, table: Table, where: str = "true", params: Params = None) -> "pl.DataFrame":
        """The rows of a table or view that pass `where`, in key order."""
        import polars as pl

        if not self.exists:
            return table.empty()
        with self.reading() as connection:
            frame = to_frame(connection.sql(f"from {table.name} where {where}", params=params))
        # An earlier release's file lacks the newest columns until the next publish.
        return table.conform(pl.concat([table.empty(), frame], how="diagonal_relaxed"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Wait until no other run is at work on these results, and keep the others waiting."""
        if self._lock.is_locked:
            yield
            return
        incomplete = self._inspect()  # first, so that nothing is created beside a stranger's file
        with ExitStack() as stack:
            with self._explained():
                self._versions.folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(self._lock)
                self._versions.prune(self._in_use)
            if incomplete:
                with self.publishing():
                    pass
            yield

    @contextmanager
    def publishing(self) -> Iterator[Draft]:
        """A copy of the results, with all that analysts have added, which takes their place on success."""
        with self.locked(), self._turn, self._explained():
            try:
                database = self._versions.begin()
                copied = versions.copy(self._versions.current, database) if self.exists else ""
                with self._attached(database, layout.WRITABLE) as connection:
                    connection.execute(f"begin; {layout.lacking(connection)}")
                    draft = Draft(connection)
                    if not copied:
                        draft.insert(FILE_FORMAT, [{"version": layout.FORMAT_VERSION}])
                    yield draft
                    connection.execute("commit; checkpoint")
                self._versions.commit(database, copied)
            finally:
                self._versions.prune(self._in_use)

    def stranded(self) -> list[Path]:
        """Old versions that hold edits made through a connection that stayed open during a run."""
        return self._versions.edited()

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self._versions.folder / "lock")

    @cached_property
    def _engine(self) -> duckdb.DuckDBPyConnection:
        # Starting DuckDB takes ten times as long as attaching a file to it.
        return duckdb.connect()

    @contextmanager
    def _attached(self, database: Path | str, options: str) -> Iterator[duckdb.DuckDBPyConnection]:
        self._engine.execute(f"attach {literal(str(database))} as results ({options})")
        try:
            with self._engine.cursor() as connection:
                connection.execute("use results")
                yield connection
        finally:
            self._engine.execute("detach database if exists results")

    @contextmanager
    def reading(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A block whose reads all see one version of the results, and share the cost of opening it."""
        with self._turn, ExitStack() as stack:
            if self._reader is None:
                self._reader = self._open(stack) if self.exists else self._open_blank(stack)
                stack.callback(setattr, self, "_reader", None)
            yield self._reader

    def _open_blank(self, stack: ExitStack) -> duckdb.DuckDBPyConnection:
        connection = stack.enter_context(self._attached(":memory:", "type duckdb"))
        connection.execute(layout.lacking(connection, comments=False))
        return connection

    def _open(self, stack: ExitStack) -> duckdb.DuckDBPyConnection:
        try:
            try:
                connection = stack.enter_context(self._attached(self._versions.current, layout.READ_ONLY))
            except UNREADABLE:  # someone has it open for writing
                snapshot = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "results.duckdb"
                versions.copy(self._versions.current, snapshot)
                connection = stack.enter_context(self._attached(snapshot, layout.READ_ONLY))
            [(version,)] = connection.sql(f"select max(version) from {FILE_FORMAT.name}").fetchall()
        except OSError as error:
            raise AbtransformsError(f"could not read {self.path}: {error}") from None
        except duckdb.Error:
            raise InputError(
                f"{self.path} is not a results file of abtransforms, or is damaged, and was left as it is: "
                "move it away or set `results` to another path"
            ) from None
        if (version or 0) > layout.FORMAT_VERSION:
            raise InputError(
                f"{self.path} has format {version} and this release reads format {layout.FORMAT_VERSION}: "
                "upgrade abtransforms"
            )
        return connection

    def _inspect(self) -> bool:
        """Refuse what is not ours, and say whether it lacks a table or column."""
        link = self._versions.link
        if link.is_symlink() and not link.exists():
            raise InputError(
                f"{link} links to {link.readlink()}, which is missing: "
                "restore that file, or delete the link to start without history"
            )
        if link.is_dir():
            raise InputError(f"{link} is a folder: set `results` to the path of a file")
        if not self.exists:
            return False
        with self.reading() as connection:
            return bool(layout.lacking(connection))

    def _in_use(self, database: Path) -> bool:
        try:
            with self._turn, self._attached(database, layout.READ_ONLY):
                return False
        except UNREADABLE:
            return database.exists()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, duckdb.Error) as error:
            if isinstance(error, duckdb.Error):
                del self._engine  # a failed checkpoint leaves it unusable
            raise AbtransformsError(
                f"could not write {self.path}, whose tables are as before: {error}"
            ) from None
