"""Files with all of their columns, for a look at data that no configuration describes."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from abtransforms.config.source import Source
from abtransforms.errors import InputError
from abtransforms.quoting import identifier, literals
from abtransforms.sources.casts import positions, trimmed, typed_columns
from abtransforms.sources.columns import Column, find
from abtransforms.sources.feed import Needs
from abtransforms.sources.listing import File, file_format
from abtransforms.sources.reader import Reader, connect
from abtransforms.sources.text.parsing import parse_csv, parse_json


@dataclass(frozen=True)
class View:
    sql: str
    columns: Sequence[Column]
    delimiter: str | None = None


@contextmanager
def browser(folder: Path) -> Iterator[Reader]:
    """A reader with the default settings, and a connection of its own."""
    with TemporaryDirectory() as temp, connect(Path(temp), folder) as connection:
        yield Reader(connection, Source(path="."), Needs(), folder, "UTC", Path(temp))


def view_of_query(reader: Reader, query: str) -> View:
    columns = typed_columns(reader.describe(query))
    return View(f"select * from ({query}) as t({positions(len(columns))})", columns)


def view_of_files(reader: Reader, files: Sequence[File], expected: Collection[str] = ()) -> View:
    """Files of one format. Text files give text columns, and `expected` helps to find their header."""
    kind = file_format(files[0], reader.source)
    if kind == "parquet":
        patterns = literals(file.pattern for file in files)
        options = "union_by_name = true, hive_types_autocast = false"
        return view_of_query(reader, f"from read_parquet({patterns}, {options})")
    if kind == "json":
        parts = list(parse_json(reader, files, reader.temp, keep=set))
    else:
        parts = list(
            parse_csv(reader.source, files, reader.temp, expected, tidy=sum(f.size for f in files) < 2e7)
        )
    selects = []
    for part in parts:
        cells = [Column(name.strip(), "text", trimmed(sql)) for name, sql in part.cells if name.strip()]
        for key in part.files[0].partitions:
            if not find(cells, key):
                values = literals(file.partitions.get(key) for file in part.files)
                cells.append(Column(key, "text", f"({values}::text[])[abt_file + 1]"))
        named = [f"{(find(cells, cell.name) or cell).sql} as {identifier(cell.name)}" for cell in cells]
        selects += [f"select {', '.join(named)} from ({part.sql})"] if named else []
    if not selects:
        raise InputError("the file is empty")
    return replace(view_of_query(reader, " union all by name ".join(selects)), delimiter=parts[0].delimiter)
