"""The streams of rows among some files, folders and DuckDB databases, each with its profile."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from abtransforms.errors import InputError
from abtransforms.quoting import identifier
from abtransforms.sources.browsing import browser, view_of_files, view_of_query
from abtransforms.sources.drafts.profiling import Profile, profile
from abtransforms.sources.failures import at
from abtransforms.sources.listing import format_of, local_files
from abtransforms.sources.tables import attach

Warn = Callable[[str], None]
# Dates, counters and random names, as in 2026-03-01 and part-00000-e4f1c2.
SERIAL = re.compile(r"(?:(?<![a-z])[a-f]*)?\d[a-z\d]*(?:[-_.]+(?:[a-f]*\d[a-z\d]*|[a-f]+(?=[-.])))*", re.I)


def discover(paths: Sequence[Path], folder: Path, warn: Warn) -> Iterator[Profile]:
    """Names are relative to `folder`. What cannot be read is passed over, with a warning."""
    groups = defaultdict(list)
    for path in paths:
        for file in local_files(os.path.relpath(path, folder), folder, may_be_none=True):
            name = file.name.removeprefix("./")
            may_be_warehouse = name.endswith(".duckdb") and Path(name).stem != "results"
            if name.endswith((".duckdb", ".ddb", ".db")) if path.is_file() else may_be_warehouse:
                yield from _tables(name, folder, warn)
            elif path.is_file():
                groups[name].append(file)
            elif format_of(name):
                groups[_pattern(name)].append(file)
    for pattern, files in groups.items():
        with _skipping(pattern, warn), browser(folder) as reader:
            yield from profile(reader, view_of_files(reader, files), {"path": pattern})


def _pattern(name: str) -> str:
    """A glob for a file and those that differ from it only in a date, a number or a partition."""
    *folders, file = glob.escape(name).split("/")
    folders = [re.sub(r"=.*", "=*", re.sub(r"^[\d-]+$", "*", part)) for part in folders]
    return "/".join([*folders, SERIAL.sub("*", file)])


def _tables(name: str, folder: Path, warn: Warn) -> Iterator[Profile]:
    with browser(folder) as reader:
        attach(reader.connection, folder / name)
        listing = "select table_schema, table_name from information_schema.tables order by all"
        for parts in reader.connection.execute(listing).fetchall():
            quoted = ".".join(map(identifier, parts))
            table = ".".join(parts).removeprefix("main.") if all(map(str.isidentifier, parts)) else quoted
            with _skipping(f"{name}: {table}", warn):
                view = view_of_query(reader, f"from {quoted}")
                yield from profile(reader, view, {"table": table, "warehouse": name})


@contextmanager
def _skipping(place: str, warn: Warn) -> Iterator[None]:
    try:
        with at(place):
            yield
    except InputError as error:
        warn(f"Skipped {error}")
