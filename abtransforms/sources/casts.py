"""DuckDB's types as kinds of column, and its SQL for turning each kind into an id, a label or a value."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from abtransforms.errors import InputError
from abtransforms.sources import spelling
from abtransforms.sources.columns import Column, Kind
from abtransforms.sources.stamps import Stamps

KINDS: dict[str, Kind] = {
    "VARCHAR": "text",
    r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER": "integer",
    r"DECIMAL\(\d+, ?\d+\)": "decimal",
    "FLOAT": "float",
    "DOUBLE": "double",
    "BOOLEAN": "boolean",
    "DATE": "date",
    "TIMESTAMP(_S|_MS|_NS)?": "naive",
    "TIMESTAMP WITH TIME ZONE|TIMESTAMPTZ(_NS)?": "instant",
    '"?NULL"?': "null",
}
EXACT_BELOW = {"float": 2**24, "double": 2**53}


def typed_columns(described: Iterable[tuple[str, str]]) -> list[Column]:
    """Columns from their names and DuckDB types. In SQL they go by position, as abt_0, abt_1 and so on."""
    columns = []
    for index, (name, duckdb_type) in enumerate(described):
        if duckdb_type.startswith("ENUM("):
            columns.append(Column(name, "text", f"cast(abt_{index} as text)"))
        else:
            kinds = (kind for pattern, kind in KINDS.items() if re.fullmatch(pattern, duckdb_type))
            columns.append(Column(name, next(kinds, "other"), f"abt_{index}"))
    return columns


def positions(count: int) -> str:
    return ", ".join(f"abt_{index}" for index in range(count))


def trimmed(text: str) -> str:
    """Text without its padding, null if blank. The test is far cheaper than trimming every row."""
    is_ascii = f"strlen({text}) = length({text})"  # other text may be padded with a no-break space
    is_clean = f"{text} >= '!' and {text} not like '% ' and {is_ascii}"
    return f"case when {is_clean} then {text} else nullif(trim({text}), '') end"


def may_be_blank(text: str) -> str:
    """Comparisons that spare most ids the trimming. A file's statistics may even spare them being read."""
    return f"({text} is null or {text} < '!' or {text} > '~')"


@dataclass(frozen=True)
class DuckCasts(Stamps):
    decimal: str | None

    def identifier(self, column: Column) -> str:
        if column.kind in EXACT_BELOW:
            rounded = spelling.refuse(column, "a floating-point id that has lost digits. Store ids as text")
            is_rounded = f"abs({column.sql}) >= {EXACT_BELOW[column.kind]} and not isnan({column.sql})"
            return f"if({is_rounded}, {rounded}, {self.label(column)})"
        return trimmed(self.label(column)) if column.kind == "text" else self.label(column)

    def is_blank(self, column: Column) -> str:
        if column.kind == "text":
            return f"{may_be_blank(column.sql)} and {self.identifier(column)} is null"
        return f"{column.sql if column.kind == 'integer' else self.identifier(column)} is null"

    def label(self, column: Column) -> str:
        text = f"cast({column.sql} as text)"
        if column.kind in EXACT_BELOW:
            return rf"if(isnan({column.sql}), null, regexp_replace({text}, '\.0$', ''))"
        if column.kind == "decimal":
            return rf"regexp_replace({text}, '\.0+$', '')"
        # Byte by byte, whatever the collation of a table's column.
        return f'({column.sql} collate "C")' if column.kind == "text" else text

    def number(self, column: Column) -> str:
        match column.kind:
            case "text":
                return f"nullif({spelling.number(column, self.decimal)}, 'nan')"
            case "float" | "double":
                return f"nullif(cast({column.sql} as double), 'nan')"
            case "integer" | "decimal" | "boolean" | "null":
                return f"cast({column.sql} as double)"
        raise InputError(f"the column {column.name!r} holds no numbers. Set `columns.value`.")
