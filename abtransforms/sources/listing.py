"""The files that a `path` stands for, with a signature for each, found without opening any."""

import glob
import os
import re
import stat
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from abtransforms.config.source import Source
from abtransforms.errors import InputError

MAX_FILES = 1_000_000
FORMATS = {"parquet": "parquet", "pq": "parquet", "parq": "parquet", "csv": "csv", "tsv": "csv", "txt": "csv"}
FORMATS |= {"tab": "csv", "jsonl": "json", "ndjson": "json", "json": "json"}
# Markers, checksums, lock files and work in progress that writers leave beside the data.
LITTER = re.compile(r"(^|/)([._][^/=]*|~\$[^/]*)(/|$)|\.(crc|tmp|part|inprogress)$|/$")


@dataclass(frozen=True)
class File:
    name: str  # relative to the project's folder, if the `path` is
    location: str  # an absolute path or a URL
    signature: str
    size: int
    opener: Callable[[str, str], IO[bytes]] = open

    def open(self) -> IO[bytes]:
        try:
            return self.opener(self.location, "rb")
        except OSError as error:
            raise InputError(error.strerror) from None

    @property
    def pattern(self) -> str:
        """The location for DuckDB, which takes every file name as a glob."""
        return glob.escape(self.location)

    @cached_property
    def partitions(self) -> dict[str, str | None]:
        """The columns that folders named key=value give to its rows."""
        pairs = [folder.split("=", 1) for folder in self.name.split("/")[:-1] if "=" in folder[1:]]
        nulls = ("", "NULL", "__HIVE_DEFAULT_PARTITION__")
        return {unquote(key): None if value in nulls else unquote(value) for key, value in pairs}


def format_of(name: str) -> str | None:
    return FORMATS.get(name.lower().removesuffix(".gz").rpartition(".")[2])


def file_format(file: File, source: Source) -> str:
    if known := source.format or format_of(file.name):
        return known
    if file.name.lower().endswith((".xlsx", ".xls", ".ods")):
        raise InputError("workbooks are not read: save the sheet as CSV")
    raise InputError("its name tells no format. Narrow `path`, or set `format` to parquet, csv or json.")


def is_data(name: str, pattern: str) -> bool:
    """Whether a match of `pattern` is meant. What the pattern spells out is, even if it looks like litter."""
    spelled = set(pattern.split("/"))
    if name == pattern or not LITTER.search(name) or pattern.rpartition("/")[2].startswith(("_", ".")):
        return True
    return not LITTER.search("/".join(part for part in name.split("/") if part not in spelled or not part))


def local_files(path: str, folder: Path, *, may_be_none: bool = False) -> list[File]:
    """The files of a name, a glob or a folder, in the order of their names."""
    path = str(Path(path).expanduser())
    if os.path.isdir(folder / path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        names = glob.iglob(f"{glob.escape(path)}/**/*", root_dir=folder, recursive=True)  # noqa: PTH207
    elif os.path.lexists(folder / path):
        names = iter([path])
    else:
        names = glob.iglob(path, root_dir=folder, recursive=True)  # noqa: PTH207 - five times as fast
    files: dict[str, File] = {}
    for name in filter(lambda name: is_data(name, path), names):
        location = os.path.join(folder, name)  # noqa: PTH118
        try:
            status = os.stat(location)  # noqa: PTH116
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}") from None
        if stat.S_ISREG(status.st_mode):
            # A program can put back a file's size and mtime, but not its ctime.
            signature = f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}-{status.st_ino}"
            files[name] = File(name, location, signature, status.st_size)
        if len(files) > MAX_FILES:
            raise InputError(f"{path} matches more than the limit of {MAX_FILES:,} files")
    if not files and not may_be_none:
        raise InputError(f"no file matches {folder / path}")
    return [files[name] for name in sorted(files)]
