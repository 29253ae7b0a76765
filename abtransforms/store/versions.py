"""The files behind results.duckdb, which is a link to the newest of its numbered versions.

Any open connection locks DuckDB's writers out, so a run writes to a copy and then moves the link.
"""

import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

SUFFIX = ".versions"
MAX_LINKS = 8
KEPT = 2  # the one before the newest serves readers that have just followed the link
HEADER_BYTES = 3 * 4096  # DuckDB rewrites its headers at every checkpoint


class Versions:
    """Each version is a folder with a database and, once complete, a seal that tells if it was written to."""

    def __init__(self, link: Path) -> None:
        # A link of the user's own says where the results should live, and stays as it is.
        for _ in range(MAX_LINKS):
            if link.is_symlink() and not link.readlink().parent.parent.name.endswith(SUFFIX):
                link = link.parent / link.readlink()
        self.link = link
        self.folder = link.with_name(link.name + SUFFIX)

    @property
    def current(self) -> Path:
        return self.link.resolve()

    def begin(self) -> Path:
        """The place of the next version's database."""
        if self.link.exists() and self.current not in self._databases():
            # A copy of the project made the link a plain file. Someone may have it open, so keep it too.
            adopted = self._reserve()
            with suppress(OSError):
                adopted.hardlink_to(self.current)
                _seal(adopted, fingerprint(self.current))
        return self._reserve()

    def commit(self, database: Path, copied: str) -> None:
        """Make `database` the results. `copied` is the fingerprint of the state that it was copied from."""
        _seal(database, fingerprint(database))
        link = database.with_name("link")
        link.symlink_to(Path(self.folder.name, database.parent.name, database.name))
        replaced = [old for old in self._databases() if _same(old, self.link)]
        for old in replaced:
            _seal(old, copied)
            shutil.copymode(old, database)
        for path in (database.parent, self.folder):
            _flush(path)
        link.replace(self.link)
        # DuckDB 1.4 keeps its log beside the link, where it would be replayed into the wrong version.
        for old in replaced:
            with suppress(FileNotFoundError):
                log_of(self.link).replace(log_of(old))
        _flush(self.link.parent)

    def prune(self, in_use: Callable[[Path], bool]) -> None:
        """Remove what crashed runs left and the old versions, unless someone has written to them or may."""
        databases = self._databases()
        current = self.current
        older = [path for path in databases if path != current and _seal_of(path).exists()]
        for path in databases:
            if path != current and path not in older:
                shutil.rmtree(path.parent, ignore_errors=True)
        for path in older[: 1 - KEPT]:
            if not _edited(path) and not in_use(path):
                _seal_of(path).unlink()
                shutil.rmtree(path.parent, ignore_errors=True)

    def edited(self) -> list[Path]:
        """The old versions that were written to after the results had moved on."""
        return [path for path in self._databases() if path != self.current and _edited(path)]

    def _databases(self) -> list[Path]:
        numbers = sorted(int(path.name) for path in self.folder.glob("*") if path.name.isdecimal())
        return [self.folder.resolve() / str(number) / self.link.name for number in numbers]

    def _reserve(self) -> Path:
        number = max((int(path.parent.name) for path in self._databases()), default=0) + 1
        (self.folder / str(number)).mkdir()
        return self.folder.resolve() / str(number) / self.link.name


def log_of(database: Path) -> Path:
    return database.with_name(database.name + ".wal")


def fingerprint(database: Path) -> str:
    """Changes with every write to a database, and survives a copy, as its times would not."""
    logged = 0
    with suppress(FileNotFoundError):
        logged = log_of(database).stat().st_size
    return f"{hashlib.sha256(_header(database)).hexdigest()} {logged}"


def copy(database: Path, target: Path) -> str:
    """Copy one state of a database that someone may be writing to, and return that state's fingerprint."""
    while True:
        header, state = _header(database), fingerprint(database)
        shutil.copyfile(database, target)
        try:
            shutil.copyfile(log_of(database), log_of(target))
        except FileNotFoundError:
            log_of(target).unlink(missing_ok=True)
        # A log that grew meanwhile does no harm, since DuckDB replays whole transactions only.
        if _header(database) == header:
            return state


def _header(database: Path) -> bytes:
    with database.open("rb") as file:
        return file.read(HEADER_BYTES)


def _seal_of(database: Path) -> Path:
    return database.with_name("seal")


def _seal(database: Path, state: str) -> None:
    _seal_of(database).write_text(state)


def _edited(database: Path) -> bool:
    try:
        return _seal_of(database).read_text() != fingerprint(database)
    except FileNotFoundError:
        return False


def _same(database: Path, other: Path) -> bool:
    return database.exists() and other.exists() and database.samefile(other)


def _flush(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
