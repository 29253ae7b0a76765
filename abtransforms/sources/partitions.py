"""The columns that folders named key=value give to the files in them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from abtransforms.quoting import literals
from abtransforms.sources.columns import Column, find, fold
from abtransforms.sources.guessing import Guess, guess, survey
from abtransforms.sources.listing import File
from abtransforms.sources.parquet import Batch
from abtransforms.sources.reader import Reader
from abtransforms.sources.usage import Usage


def guess_partitions(reader: Reader, files: Sequence[File]) -> list[tuple[tuple[str, Guess | None], ...]]:
    """For each file its keys, each with what its value spells if its type matters."""
    typed = reader.typed({key for file in files for key in file.partitions})
    values = list({value for file in files for key, value in file.partitions.items() if fold(key) in typed})
    rows = f"select unnest({literals(values)}::text[]) as text, unnest(range({len(values)})) as abt_file"
    forms = survey(reader.connection, rows, "text") if values else {}
    guesses = {value: guess(forms[index], reader.source) for index, value in enumerate(values)}
    return [
        tuple((key, guesses[value] if fold(key) in typed else None) for key, value in file.partitions.items())
        for file in files
    ]


def with_partitions(reader: Reader, batch: Batch, guesses: Mapping[str, Guess | None]) -> Batch:
    columns = list(batch.columns)
    names = [*(column.name for column in columns), *guesses]
    for key, guessed in guesses.items():
        if not find(columns, key):
            values = literals(file.partitions[key] for file in batch.files)
            column = Column(key, "text", f"({values}::text[])[abt_file + 1]")
            columns.append(Usage(reader, names).typed(column, guessed) if guessed else column)
    return replace(batch, columns=columns)
