"""A feed over files. It opens only those that a query asks for."""

from collections.abc import Collection, Sequence

import duckdb

from abtransforms.errors import InputError
from abtransforms.sources.columns import Column, find
from abtransforms.sources.failures import at, blame, blames_input
from abtransforms.sources.listing import File
from abtransforms.sources.parquet import Batch, parquet_batches
from abtransforms.sources.quoting import literals
from abtransforms.sources.reader import Reader
from abtransforms.sources.shape import Relation


class FileFeed:
    def __init__(self, name: str, reader: Reader, files: Sequence[File]) -> None:
        self._name, self._reader = name, reader
        self._files = {file.name: file for file in files}
        self._selects: dict[tuple[str, ...], str] = {}
        self.files = {file.name: file.signature for file in files}

    def sql(self, files: Collection[str] | None = None) -> str:
        names = tuple(self._files if files is None else files)
        if not names:
            return f"select * from ({self.sql(list(self._files)[-1:])}) limit 0"
        if names not in self._selects:
            with at(f"sources.{self._name}"):
                try:
                    self._selects[names] = self._select(names)
                except (duckdb.Error, InputError) as error:
                    if blames_input(error):
                        blame(names, self._select, str)
                    raise
        return self._selects[names]

    def diagnose(self) -> None:
        names = list(dict.fromkeys(name for asked in self._selects for name in asked))
        blame(names, lambda some: self._reader.scan(self._select(some)), str)

    def _select(self, names: Sequence[str]) -> str:
        places = {name: place for place, name in enumerate(names)}
        batches = parquet_batches(self._reader, [self._files[name] for name in names])
        return " union all ".join(self._reader.select(self._relation(batch, places)) for batch in batches)

    def _relation(self, batch: Batch, places: dict[str, int]) -> Relation:
        columns = list(batch.columns)
        for key in batch.files[0].partitions:
            if not find(columns, key):
                values = literals(file.partitions[key] for file in batch.files)
                columns.append(Column(key, "text", f"({values}::text[])[abt_file + 1]"))
        return Relation(batch.sql, columns, f"{[places[file.name] for file in batch.files]}[abt_file + 1]")
