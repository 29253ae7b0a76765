"""The streams of rows among some files, folders and DuckDB databases, each with its profile."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from abtransforms.errors import InputError
from abtransforms.sources.browsing import browser, view_of_files, view_of_query
from abtransforms.sources.failures import at
from abtransforms.sources.listing import format_of, local_files
from abtransforms.sources.profiling import Profile, profile
from abtransforms.sources.quoting import identifier
from abtransforms.sources.tables import attach


def discover(paths: Sequence[Path], folder: Path, warn: Callable[[str], None]) -> Iterator[Profile]:
    """Names are relative to `folder`. What cannot be read is passed over, with a warning."""
    groups = defaultdict(list)
    for path in paths:
        if path.is_dir() and not any(path.iterdir()):
            continue
        for file in local_files(os.path.relpath(path, folder), folder):
            name = file.name.removeprefix("./")
            if format_of(name):
                groups[_pattern(name) if path.is_dir() else name].append(file)
            elif name.endswith(".duckdb") and "results" not in name:
                yield from _tables(name, folder, warn)
    for pattern, files in groups.items():
        try:
            with browser(folder) as reader, at(pattern):
                found = profile(reader, view_of_files(reader, files), {"path": pattern})
            yield from filter(None, [found])
        except InputError as error:
            warn(str(error))


def _pattern(name: str) -> str:
    """A glob for a file and those that differ from it only in a date, a number or a partition."""
    *folders, file = glob.escape(name).split("/")
    stem, dot, suffix = file.partition(".")
    folders = [re.sub(r"=.*", "=*", re.sub(r"^[\d-]+$", "*", part)) for part in folders]
    return "/".join([*folders, re.sub(r"\d.*", "*", stem) + dot + re.sub(r"^.*\d[^.]*", "*", suffix)])


def _tables(name: str, folder: Path, warn: Callable[[str], None]) -> Iterator[Profile]:
    with browser(folder) as reader:
        attach(reader.connection, folder / name)
        listing = "select table_schema, table_name from information_schema.tables order by all"
        for parts in reader.connection.execute(listing).fetchall():
            quoted = ".".join(map(identifier, parts))
            table = ".".join(parts).removeprefix("main.") if all(map(str.isidentifier, parts)) else quoted
            try:
                with at(f"{name}: {table}"):
                    view = view_of_query(reader, f"from {quoted}")
                    found = profile(reader, view, {"table": table, "warehouse": name})
                yield from filter(None, [found])
            except InputError as error:
                warn(str(error))
