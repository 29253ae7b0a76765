"""Parsing text files once, strictly, into packs."""

import glob
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from abtransforms.errors import InputError
from abtransforms.quoting import literal
from abtransforms.sources.casts import trimmed
from abtransforms.sources.columns import Column, find, fold, role_columns
from abtransforms.sources.dates import UNSETTLED, date_orders, one_order
from abtransforms.sources.failures import blames_input
from abtransforms.sources.guessing import guesses, survey
from abtransforms.sources.listing import File
from abtransforms.sources.parquet import QUICK_PARQUET, scan
from abtransforms.sources.reader import Reader
from abtransforms.sources.spelling import spelled_id
from abtransforms.sources.text.packs import Member, Pack
from abtransforms.sources.text.parsing import Parsed, parse_csv, parse_json

# Small files share a pack, which a change to any of them discards.
PACK_BYTES = 32_000_000
PACK_FILES = 2_000


class MisreadError(InputError):
    """DuckDB dropped rows, as it does without a word after a quote that is never closed."""


@dataclass(frozen=True)
class Copier:
    reader: Reader
    folder: Path
    settings: str

    def copy(self, files: Sequence[File], file_format: str) -> Iterator[Pack]:
        self.folder.mkdir(parents=True, exist_ok=True)
        for some in _by_size(files):
            with TemporaryDirectory(dir=self.reader.temp) as name:
                if file_format == "json":
                    for parsed in parse_json(self.reader, some, Path(name), self.reader.wanted):
                        yield self._pack(parsed)
                else:
                    for parsed in self._parse_csv(some, Path(name), tidy=False):
                        yield from self._pack_csv(parsed, Path(name))

    def _parse_csv(self, files: Sequence[File], temp: Path, *, tidy: bool) -> Iterator[Parsed]:
        expected = set(map(fold, role_columns(self.reader.source, self.reader.needs).values()))
        return parse_csv(self.reader.source, files, temp, expected, tidy=tidy)

    def _pack_csv(self, parsed: Parsed, temp: Path) -> list[Pack]:
        try:
            return [self._pack(parsed)]
        except (duckdb.Error, MisreadError) as error:
            if not blames_input(error) or "Error: the column " in str(error):
                raise
        # Python's reader is slower, but takes blank rows and mixed line ends, and can name a broken line.
        return [self._pack(tidy) for tidy in self._parse_csv(parsed.files, temp, tidy=True)]

    def _pack(self, parsed: Parsed) -> Pack:
        reader, path = self.reader, self.folder / f"{uuid.uuid4().hex}.parquet"
        wanted = reader.wanted(name for name, _ in parsed.cells)
        cells = [(name, sql) for name, sql in parsed.cells if fold(name) in wanted]
        columns = [Column(name, "text", f"abt_{index}") for index, (name, _) in enumerate(cells)]
        raw = ", ".join(["abt_file", *(f"{sql} as abt_{index}" for index, (_, sql) in enumerate(cells))])
        texts = ", ".join(["abt_file", *(f"{trimmed(column.sql)} as {column.sql}" for column in columns)])
        rows = f"select {texts} from (select {raw} from ({parsed.sql}))"
        timestamp = find(columns, reader.source.column("timestamp") or "")
        try:
            count, orders = self._write(rows, columns, timestamp, parsed, path)
            if parsed.row_count is not None and count != parsed.row_count:
                raise MisreadError(f"{count:,} of {parsed.row_count:,} rows were read")
        except Exception:
            path.unlink(missing_ok=True)
            raise
        copied = f"select *, abt_member as abt_file from {scan([glob.escape(str(path))])}"
        typed = reader.typed(column.name for column in columns)
        forms = {
            fold(column.name): survey(reader.connection, copied, column.sql)
            for column in columns
            if fold(column.name) in typed
        }
        members = [
            Member(
                file.name,
                file.signature,
                list(parsed.names[index]),
                guesses(
                    {name: found[index] for name, found in forms.items()}, reader.source, parsed.delimiter
                ),
                orders.get(file.name),
            )
            for index, file in enumerate(parsed.files)
        ]
        pack = Pack(str(path), self.settings, [name for name, _ in cells], timestamp is not None, members)
        pack.record()
        return pack

    def _write(
        self, rows: str, columns: Sequence[Column], timestamp: Column | None, parsed: Parsed, path: Path
    ) -> tuple[int, dict[str, str | None]]:
        """The number of rows written, and the order of day and month in each file that needed one."""
        reader = self.reader
        outputs = [
            "abt_file as abt_member",
            *(f"{self._stored(column)} as {column.sql}" for column in columns),
        ]
        if timestamp is None:
            return self._save(f"select {', '.join(outputs)} from ({rows})", path), {}
        select = f"select {', '.join(outputs)}, abt_stamp, abt_is_dated from"
        try:
            return self._save(f"{select} ({reader.casts.stamped(rows, timestamp)})", path), {}
        except duckdb.Error as error:
            if UNSETTLED not in str(error):
                raise
            shown = reader.connection.execute(date_orders(rows, timestamp)).fetchall()
            orders = {parsed.files[index].name: order for index, order in shown}
            # Each file has to settle its own order, so that no file's meaning hangs on another's.
            if None in orders.values():
                raise
        casts = replace(reader.casts, date_order=one_order(orders))
        return self._save(f"{select} ({casts.stamped(rows, timestamp)})", path), orders

    def _save(self, select: str, path: Path) -> int:
        statement = f"copy ({select}) to {literal(str(path))} ({QUICK_PARQUET})"
        [(count,)] = self.reader.connection.execute(statement).fetchall()
        return int(count)

    def _stored(self, column: Column) -> str:
        source = self.reader.source
        if fold(column.name) in (fold(source.column(role) or "") for role in ("unit_id", "event_id")):
            return spelled_id(column)
        is_time = fold(column.name) == fold(source.column("timestamp") or "")
        is_seen = fold(column.name) in self.reader.typed([column.name]) | set(
            map(fold, self.reader.needs.segments)
        )
        return "cast(null as text)" if is_time and not is_seen else column.sql


def _by_size(files: Sequence[File]) -> Iterator[list[File]]:
    some: list[File] = []
    size = 0
    for file in files:
        if some and (size + file.size > PACK_BYTES or len(some) == PACK_FILES):
            yield some
            some, size = [], 0
        some.append(file)
        size += file.size
    yield some
