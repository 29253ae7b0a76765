"""The layout of a CSV file: its delimiter, its header, and whether DuckDB can be trusted to read it."""

import csv
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from abtransforms.errors import InputError
from abtransforms.sources.columns import fold
from abtransforms.sources.text.staging import scratch_file, wrong_encoding

DELIMITERS = ",;\t|"
HEAD_LINES = 50
MAX_ROW_BYTES = 2_000_000


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: tuple[str, ...]  # empty if the file is
    title_lines: int


def find_layout(path: str, delimiter: str | None, expected: Collection[str]) -> Layout:
    """The header is the first line to name all the `expected` columns, or else the first full one."""
    candidates = []
    lines = _lines(path)
    for number, line in zip(range(HEAD_LINES), lines, strict=False):
        for mark in delimiter or DELIMITERS:
            header = tuple(next(csv.reader([line[:100_000]], delimiter=mark, skipinitialspace=True)))
            names = set(map(fold, header)) - {""}
            if expected and names.issuperset(expected):
                return Layout(mark, header, number)
            if names:
                filled = sum(bool(cell.strip()) for cell in header)
                candidates.append((len(names.intersection(expected)), filled, Layout(mark, header, number)))
    if not candidates:
        if any(line.strip() for line in lines):
            raise InputError(f"there is no header in the first {HEAD_LINES} lines")
        return Layout(",", (), 0)
    best = max(named for named, _, _ in candidates)
    candidates = [candidate for candidate in candidates if candidate[0] == best]
    widest = max(filled for _, filled, _ in candidates)
    return next(layout for _, filled, layout in candidates if filled > widest / 2)


def plain_row_count(path: str, layout: Layout) -> int | None:
    """How many rows there are if each line after the first is one. None if the file is not that plain."""
    if layout.title_lines or not layout.header:
        return None
    import numpy as np  # it counts several times as fast as bytes do, and an idle run does without it

    lines, tail = 0, b""
    with Path(path).open("rb") as file:
        while block := file.read(1 << 20) + file.readline(MAX_ROW_BYTES):
            if b'"' in block and (b'  "' in block or f'" {layout.delimiter}'.encode() in block):
                return None
            if b"\n" not in block:
                return None
            lines, tail = lines + int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))), block
    return lines - tail[len(tail.rstrip(b"\r\n")) :].count(b"\n")


def rows(path: str, layout: Layout) -> Iterator[list[str]]:
    """The rows below the header, without blank ones and repeats of the header."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    lines, header = _lines(path), list(layout.header)
    for _ in range(layout.title_lines + 1):
        next(lines, None)
    reader = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True, strict=True)
    width, named = (
        len(header),
        max((index + 1 for index, name in enumerate(header) if name.strip()), default=0),
    )
    done = 0
    try:
        for row in reader:
            if "".join(row).strip() and row != header:
                if len(row) != width and (len(row) < named or "".join(row[width:]).strip()):
                    shown = layout.delimiter.join(row)[:80]
                    raise csv.Error(f"{shown!r} has {len(row)} cells and the header {named}")
                yield row if len(row) == width else (row + [""] * width)[:width]
            done = reader.line_num
    except csv.Error as error:
        problem = (
            str(error) if "cells" in str(error) else f"a quote is out of place or never closed ({error})"
        )
        raise InputError(
            f"line {layout.title_lines + done + 2}: {problem}. Mend or remove that line."
        ) from None


def tidied(path: str, layout: Layout, folder: Path) -> str:
    """The path of a copy with a header and rows only, in the one dialect."""
    with scratch_file(folder) as copy:
        writer = csv.writer(copy, delimiter=layout.delimiter, quoting=csv.QUOTE_ALL)
        writer.writerow(layout.header)
        writer.writerows(rows(path, layout))
    return copy.name


def _lines(path: str) -> Iterator[str]:
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        try:
            while line := file.readline(MAX_ROW_BYTES):
                if len(line) == MAX_ROW_BYTES:
                    raise InputError(f"a line is over the limit of {MAX_ROW_BYTES:,} bytes")
                yield line
        except UnicodeError:
            raise wrong_encoding("utf-8") from None
