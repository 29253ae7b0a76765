"""The embedded engine: one in-memory DuckDB connection, and a feed for each source."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

import duckdb

from abtransforms.config import Project
from abtransforms.config.source import Source, Storage
from abtransforms.errors import AbtransformsError, InputError
from abtransforms.hashing import digest
from abtransforms.sources.failures import at, blames_input
from abtransforms.sources.feed import Feed, Needs
from abtransforms.sources.files import FileFeed
from abtransforms.sources.listing import File, local_files
from abtransforms.sources.reader import Reader, connect
from abtransforms.sources.tables import TableFeed, attach
from abtransforms.sources.text.packs import Pack, sweep
from abtransforms.sources.text.texts import Texts


class Embedded:
    """`scratch` serves one run at a time. It keeps copies of text files, and may be deleted between runs."""

    def __init__(self, project: Project, scratch: Path) -> None:
        self._project = project
        self._temp, self._copies = scratch.absolute() / "temp", scratch.absolute() / "copies"
        self._feeds: list[tuple[str, FileFeed | TableFeed]] = []
        self._listings: dict[str, list[File]] = {}
        self._packs: dict[str, list[Pack]] = defaultdict(list)
        self._settings: dict[str, set[str]] = defaultdict(set)

    def __enter__(self) -> Self:
        shutil.rmtree(self._temp, ignore_errors=True)
        self._temp.mkdir(parents=True)
        with ExitStack() as on_failure:
            self.connection = on_failure.enter_context(connect(self._temp, self._project.folder))
            if self._project.warehouse:
                path = Path(self._project.warehouse.get_secret_value()).expanduser()
                with self._redacting():
                    attach(self.connection, self._project.folder / path)
            self._sweep()
            on_failure.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()
        shutil.rmtree(self._temp, ignore_errors=True)
        for name, settings in self._settings.items():
            for pack in self._packs[name]:
                if pack.settings not in settings:
                    pack.remove()

    def feed(self, name: str, needs: Needs) -> Feed:
        project = self._project
        source = project.sources[name]
        reader = Reader(self.connection, source, needs, project.folder, project.timezone, self._temp)
        feed: FileFeed | TableFeed
        with self._at(name):
            if source.path is None:
                feed = TableFeed(reader)
            else:
                texts = Texts(reader, self._copies / digest(name), self._packs[name])
                self._settings[name].add(texts.settings)
                feed = FileFeed(reader, self._files(name), texts, lambda: self._at(name))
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
                    with self._at(name):
                        feed.diagnose()
            raise

    def _files(self, name: str) -> list[File]:
        if name not in self._listings:
            self._listings[name] = self._list(self._project.sources[name])
        return self._listings[name]

    def _list(self, source: Source) -> list[File]:
        path = source.path or ""
        if "://" not in path:
            return local_files(path, self._project.folder)
        if not path.startswith("s3://"):
            raise InputError("a `path` is a local file, folder or glob, or begins with s3://")
        try:
            from abtransforms.sources.s3 import s3_files
        except ModuleNotFoundError:
            raise InputError("reading from S3 needs an extra: pip install 'abtransforms[s3]'") from None
        return s3_files(path, source.storage or Storage(), self.connection)

    def _sweep(self) -> None:
        """Remove the copies of files that have changed or gone, even in sources that will not be read."""
        names = {digest(name): name for name, source in self._project.sources.items() if source.path}
        for folder in list(self._copies.glob("*")):
            name, files = names.get(folder.name, ""), []
            with suppress(AbtransformsError):  # `feed` reports it, if the source is needed
                files = self._files(name) if name else []
            self._packs[name] = sweep(folder, {file.name: file.signature for file in files})

    @contextmanager
    def _at(self, name: str) -> Iterator[None]:
        with self._redacting(), at(f"sources.{name}"):
            yield

    @contextmanager
    def _redacting(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(self._project.redact(str(error))) from None
