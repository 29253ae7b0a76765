"""The embedded engine: one in-memory DuckDB connection, and a feed for each source."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import duckdb

from abtransforms.config import Project
from abtransforms.sources.failures import at, blames_input
from abtransforms.sources.feed import Feed, Needs
from abtransforms.sources.files import FileFeed
from abtransforms.sources.listing import local_files
from abtransforms.sources.quoting import literal
from abtransforms.sources.reader import Reader
from abtransforms.sources.tables import TableFeed, attach


class Embedded:
    """`scratch` serves one run at a time. It keeps copies of text files, and may be deleted between runs."""

    def __init__(self, project: Project, scratch: Path) -> None:
        self._project, self._scratch = project, scratch
        self._feeds: list[tuple[str, FileFeed | TableFeed]] = []

    def __enter__(self) -> Self:
        shutil.rmtree(self._scratch / "temp", ignore_errors=True)
        (self._scratch / "temp").mkdir(parents=True)
        self.connection = duckdb.connect(
            config={"autoinstall_known_extensions": False, "preserve_insertion_order": False}
        )
        self.connection.execute(f"""
            set TimeZone = 'UTC'; set enable_progress_bar = false;
            set temp_directory = {literal(str(self._scratch / "temp"))};
            set file_search_path = {literal(str(self._project.folder))}""")
        if self._project.warehouse:
            attach(self.connection, self._project.folder / self._project.warehouse.get_secret_value())
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def feed(self, name: str, needs: Needs) -> Feed:
        source = self._project.sources[name]
        reader = Reader(self.connection, source, needs, self._project.folder, self._project.timezone)
        with at(f"sources.{name}"):
            feed = (
                FileFeed(name, reader, local_files(source.path, self._project.folder))
                if source.path
                else TableFeed(reader)
            )
        self._feeds.append((name, feed))
        return feed

    @contextmanager
    def reading(self, *names: str) -> Iterator[None]:
        """Turn an error in scanning these sources, or any if none is named, into an InputError."""
        try:
            yield
        except duckdb.Error as error:
            for name, feed in self._feeds:
                if blames_input(error) and name in (names or [name]):
                    with at(f"sources.{name}"):
                        feed.diagnose()
            raise
