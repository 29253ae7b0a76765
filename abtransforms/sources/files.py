"""A feed over files. It opens only those that a query asks for."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property

import duckdb

from abtransforms.errors import InputError
from abtransforms.sources.columns import Column, fold
from abtransforms.sources.failures import blame, blames_input
from abtransforms.sources.listing import File, file_format, format_of
from abtransforms.sources.parquet import Batch, Parquets
from abtransforms.sources.partitions import guess_partitions, with_partitions
from abtransforms.sources.reader import Reader
from abtransforms.sources.shape import Relation
from abtransforms.sources.text.texts import Texts


class FileFeed:
    def __init__(
        self,
        reader: Reader,
        files: Sequence[File],
        texts: Texts,
        reporting: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self._reader, self._texts, self._reporting = reader, texts, reporting
        self._parquets = Parquets(reader)
        if all(file.size == 0 and format_of(file.name) == "csv" for file in files):
            raise InputError(f"{files[0].name} is empty: it has not even a header")
        self._files = {file.name: file for file in files}
        self._selects: dict[tuple[str, ...], str] = {}
        self.files = {file.name: file.signature for file in files}

    def sql(self, files: Collection[str] | None = None) -> str:
        names = tuple(self._files if files is None else files)
        if names not in self._selects:
            with self._reporting():
                try:
                    self._selects[names] = self._select(names)
                except (duckdb.Error, InputError) as error:
                    if blames_input(error):
                        blame(names, self._select, str)
                    raise
        return self._selects[names]

    def diagnose(self) -> None:
        """Raise an InputError that names the first file that cannot be scanned, among those asked for."""
        names = list(dict.fromkeys(name for asked in self._selects for name in asked))
        blame(names, lambda some: self._reader.scan(self._select(some)), str)

    def _select(self, names: Sequence[str]) -> str:
        places = {name: place for place, name in enumerate(names)}
        selects = [self._shaped(batch, places) for batch in self._batches(names)]
        return " union all ".join(selects) or self._reader.nothing()

    def _batches(self, names: Sequence[str]) -> Iterator[Batch]:
        files = [self._files[name] for name in names]
        groups = defaultdict(list)
        for file, guesses in zip(files, guess_partitions(self._reader, files), strict=True):
            groups[file_format(file, self._reader.source), guesses].append(file)
        for (kind, guesses), group in groups.items():
            is_parquet = kind == "parquet"
            for batch in self._parquets.batches(group) if is_parquet else self._texts.batches(group, kind):
                yield with_partitions(self._reader, batch, dict(guesses))

    def _shaped(self, batch: Batch, places: dict[str, int]) -> str:
        file = f"{[places[file.name] for file in batch.files]}[abt_file + 1]"
        relation = Relation(batch.sql, batch.columns, file, batch.is_stamped)
        try:
            return self._reader.select(relation)
        except InputError:
            if not (absent := self._absent(batch)):
                raise
        nulls = [Column(name, "null", "null") for name in sorted(absent)]
        return self._reader.select(replace(relation, columns=[*batch.columns, *nulls]))

    def _absent(self, batch: Batch) -> set[str]:
        """The columns that only other files have, and that are taken as null here instead of as a mistake."""
        source, own = self._reader.source, {fold(column.name) for column in batch.columns}
        if file_format(batch.files[0], source) == "json":  # writers leave out the keys that are null
            vital = {
                fold(source.column(role) or "") for role in ("unit_id", "timestamp", "experiment", "variant")
            }
            return self._reader.wanted(self._all_columns) - own - vital
        segments = set(map(fold, self._reader.needs.segments)) - own
        return segments and segments & self._all_columns

    @cached_property
    def _all_columns(self) -> set[str]:
        return {fold(column.name) for batch in self._batches(list(self._files)) for column in batch.columns}
