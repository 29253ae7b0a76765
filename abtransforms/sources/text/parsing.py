"""CSV and JSON files as queries whose columns are all text. No type is sniffed."""

import glob
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from abtransforms.config.source import Source
from abtransforms.quoting import literal, literals
from abtransforms.sources.casts import positions, trimmed
from abtransforms.sources.columns import fold
from abtransforms.sources.listing import File
from abtransforms.sources.nesting import paths
from abtransforms.sources.reader import Reader
from abtransforms.sources.text.delimited import MAX_ROW_BYTES, Layout, find_layout, plain_row_count, tidied
from abtransforms.sources.text.staging import staged


@dataclass(frozen=True)
class Parsed:
    files: Sequence[File]
    sql: str  # has abt_file, each row's position in `files`
    cells: Sequence[tuple[str, str]]  # each column's name and SQL
    names: Sequence[Sequence[str]]  # the columns that each file has
    delimiter: str | None = None
    row_count: int | None = None  # if known, reading any other number of rows is a misread


def parse_csv(
    source: Source, files: Sequence[File], folder: Path, expected: Collection[str], *, tidy: bool
) -> Iterator[Parsed]:
    """One query for each set of files with the same header. `tidy` has Python check every row first."""
    groups: dict[tuple[Layout, bool], list[tuple[File, str, int | None]]] = defaultdict(list)
    for file in files:
        path = staged(file, source.encoding, folder)
        layout = find_layout(path, source.delimiter, set(expected) - set(map(fold, file.partitions)))
        count = None if tidy else plain_row_count(path, layout)
        if count is None:
            path = tidied(path, layout, folder)
        groups[Layout(layout.delimiter, layout.header, 0), count is None].append((file, path, count))
    for (layout, is_tidy), group in groups.items():
        width = max(len(layout.header), 1)
        columns = ", ".join(f"'{name}': 'text'" for name in positions(width).split(", "))
        sql = f"""select *, cast(file_index as integer) as abt_file from read_csv(
            {literals(glob.escape(path) for _, path, _ in group)}, columns = {{{columns}}}, header = true,
            delim = {literal(layout.delimiter)}, quote = '"', escape = '"', comment = '',
            nullstr = ['', '\\N'], auto_detect = false, strict_mode = true, hive_partitioning = false,
            compression = 'none', max_line_size = {MAX_ROW_BYTES})"""
        cells = [(name, f"abt_{index}") for index, name in enumerate(layout.header)]
        if not is_tidy and (keys := [(name, cell) for name, cell in cells if fold(name) in expected]):
            # Without its blank rows and repeats of the header the file falls short of rows, and is tidied.
            first = f"coalesce({', '.join(cell for _, cell in keys)})"
            sql += f" where {first} <> {literal(keys[0][0])} and {trimmed(first)} is not null"
        total = None if is_tidy else sum(count or 0 for _, _, count in group)
        yield Parsed(
            [file for file, _, _ in group], sql, cells, [layout.header] * len(group), layout.delimiter, total
        )


def parse_json(
    reader: Reader, files: Sequence[File], folder: Path, keep: Callable[[Iterable[str]], set[str]]
) -> Iterator[Parsed]:
    """One query for all the files. `keep` picks among their keys, which any row may add to."""
    staged_paths = literals(glob.escape(staged(file, reader.source.encoding, folder)) for file in files)
    objects = f"""select json, cast(file_index as integer) as abt_file from read_json_objects(
        {staged_paths}, format = 'auto', hive_partitioning = false, compression = 'uncompressed')"""
    asked = [*reader.named, *(path for clause in reader.clauses for path in paths(clause))]
    names: list[dict[str, str]] = [{} for _ in files]
    spellings: dict[str, set[str]] = defaultdict(set)
    # A row that is no object gets a nameless key, so that a file of such rows is not taken for empty.
    keyed = f"""select distinct abt_file, unnest(if(len(keys) = 0, [''], keys))
        from (select abt_file, json_keys(json) as keys from ({objects}))"""
    for index, key in sorted(reader.connection.execute(keyed).fetchall()):
        names[index].setdefault(fold(key), key)
        spellings[fold(key)].add(_pointer([key]))
    for path in asked:
        head, *steps = path.strip().split(".")
        if steps and fold(head) in spellings and fold(path) not in spellings:
            spellings[fold(path)] = {pointer + _pointer(steps) for pointer in spellings[fold(head)]}
            found = " or ".join(f"json_exists(json, {literal(pointer)})" for pointer in spellings[fold(path)])
            for (index,) in reader.connection.execute(
                f"select distinct abt_file from ({objects}) where {found}"
            ).fetchall():
                names[index][fold(path)] = path
    kept = keep(spellings)
    pointers = sorted(pointer for name in kept for pointer in spellings[name]) or ["/"]
    cells = [
        (name, f"coalesce({', '.join(f'cells[{pointers.index(p) + 1}]' for p in sorted(spellings[name]))})")
        for name in sorted(kept)
    ]
    sql = f"select abt_file, json_extract_string(json, {literals(pointers)}) as cells from ({objects})"
    yield Parsed(files, sql, cells, [list(found.values()) for found in names])


def _pointer(keys: Sequence[str]) -> str:
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)
