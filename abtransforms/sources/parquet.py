"""Parquet files as relations: one for each set of files that have the same columns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from abtransforms.quoting import literals
from abtransforms.sources.casts import positions, typed_columns
from abtransforms.sources.columns import Column
from abtransforms.sources.listing import File
from abtransforms.sources.reader import Reader

# For working copies. Ids, keys and stamps hardly compress, and trying costs more than the bytes do.
QUICK_PARQUET = (
    "format parquet, compression uncompressed, dictionary_size_limit 4000, write_bloom_filter false"
)


@dataclass(frozen=True)
class Batch:
    """Files that one reader can scan. Its query has abt_file: each row's position in `files`."""

    files: Sequence[File]
    sql: str
    columns: Sequence[Column]
    is_stamped: bool = False


def scan(patterns: Sequence[str]) -> str:
    return f"read_parquet({literals(patterns)}, hive_partitioning = false)"


class Parquets:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._schemas: dict[str, str] = {}

    def batches(self, files: Sequence[File]) -> list[Batch]:
        # Left to itself, DuckDB casts every file to the first one's types: 19.99 would become 20.
        if new := [file.pattern for file in files if file.location not in self._schemas]:
            self._schemas.update(
                self._reader.connection.execute(f"""
                select file_name, string_agg(
                    [name, duckdb_type, logical_type, num_children::text]::text, '' order by column_id
                ) filter (column_id > 0)
                from parquet_schema({literals(new)})
                group by file_name""").fetchall()
            )
        groups = defaultdict(list)
        for file in files:
            groups[self._schemas[file.location]].append(file)
        return [_batch(self._reader, group) for group in groups.values()]


def _batch(reader: Reader, files: Sequence[File]) -> Batch:
    columns = typed_columns(reader.describe(f"from {scan([files[0].pattern])}"))
    rows = f"{scan([file.pattern for file in files])} as t({positions(len(columns))})"
    return Batch(files, f"select *, cast(file_index as integer) as abt_file from {rows}", columns)
