"""The type in which a `where` sees a column of untyped text: what it spells, unless the clause wants text."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import duckdb

from abtransforms.quoting import identifier
from abtransforms.sources.columns import Column, fold
from abtransforms.sources.guessing import Guess, as_number
from abtransforms.sources.nesting import flattened
from abtransforms.sources.reader import Reader

ORDERINGS = ("THAN", "BETWEEN")
SPELLED = {"null": "null", "integer": "null::bigint", "boolean": "null::boolean", "time": "null::timestamp"}


class Usage:
    def __init__(self, reader: Reader, names: Sequence[str]) -> None:
        self._reader, self._words = reader, reader.words(names)
        clauses = [flattened(reader.anchor(clause), names) for clause in reader.clauses]
        self._select = "select " + ", ".join(f"({clause}\n)" for clause in clauses or ["1"])
        [(tree,)] = reader.connection.execute("select json_serialize_sql(?::text)", [self._select]).fetchall()
        self._texts = {self._words.get(word) for word in _beside_text(json.loads(tree))}

    def typed(self, column: Column, guessed: Guess) -> Column:
        """The column, with the type in which it is seen."""
        source, name = self._reader.source, fold(column.name)
        if name == fold(source.column("value") or "") and "value" in self._reader.needs.roles:
            return replace(column, typed=as_number(column, guessed))
        if name == fold(source.column("timestamp") or "") and guessed not in ("integer", "."):
            return column  # it is seen as the time that it was read as
        return replace(column, typed=self._seen(column, guessed))

    def _seen(self, column: Column, guessed: Guess) -> Column:
        is_text = guessed.startswith("text") or fold(column.name) in self._texts
        if not is_text and self._binds(column, SPELLED.get(guessed, "null::double")):
            if guessed == "null":
                return Column(column.name, "null", "null")
            if guessed == "time":
                return Column(column.name, "naive", f"timezone('UTC', try_cast({column.sql} as timestamptz))")
            return as_number(column, guessed)
        needs_number = not self._binds(column, "null::text") and self._binds(column, "null::double")
        return as_number(column, guessed) if needs_number else column

    def _binds(self, column: Column, stand_in: str) -> bool:
        # A bare null suits any use, so only this column's type is put to the test.
        row = ", ".join(
            f"{stand_in if name == fold(column.name) else 'null'} as {identifier(word)}"
            for word, name in self._words.items()
        )
        try:
            self._reader.connection.sql(f"{self._select} from (select {row}) as source")
        except duckdb.Error:
            return False
        return True


def _beside_text(node: Any) -> Iterator[str]:
    """The columns that are matched against quoted text, as in `version = '1.10'`, or are cast to text."""
    if isinstance(node, list):
        for item in node:
            yield from _beside_text(item)
    elif isinstance(node, dict):
        operands = [node.get(key) or {} for key in ("left", "right", "child")] + node.get("children", [])
        operands = [operand for operand in operands if isinstance(operand, dict)]
        has_text = any(operand.get("literal", {}).get("kind") == "STRING" for operand in operands)
        cast_to = (node.get("type_expr") or {}).get("type_name", "").lower()
        is_ordering = any(word in str(node.get("type")) for word in ORDERINGS)
        if (has_text and not is_ordering) or cast_to in ("text", "varchar", "string"):
            yield from (
                fold(operand["column_names"][-1]) for operand in operands if "column_names" in operand
            )
        yield from _beside_text(list(node.values()))
