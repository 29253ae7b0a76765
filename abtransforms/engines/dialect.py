"""Carries statements from DuckDB's dialect to a server's."""

from abc import ABC, abstractmethod
from typing import ClassVar

import sqlglot
from sqlglot import exp

from abtransforms.quoting import literal

NATIVE = "abt_native"
# What DuckDB's trim() removes: Unicode's space separators.
SPACES = " \u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def native(sql: str) -> str:
    """An expression that is already in the server's dialect, and will reach it untouched."""
    return f"{NATIVE}({literal(sql)})"


def parse(sql: str) -> exp.Expr:
    return sqlglot.parse_one(sql, read="duckdb")


class Dialect(ABC):
    """Subclasses respell the operations to which sqlglot would give another meaning, or a slow form."""

    name: ClassVar[str]  # sqlglot's

    def carry(self, sql: str | exp.Expr) -> str:
        def respelled(node: exp.Expr) -> exp.Expr:
            is_native = isinstance(node, exp.Anonymous) and node.name == NATIVE
            text = node.expressions[0].name if is_native else self.respell(node)
            return exp.Var(this=text) if text else node

        return self._write((parse(sql) if isinstance(sql, str) else sql).transform(respelled))

    @abstractmethod
    def respell(self, node: exp.Expr) -> str | None: ...

    def quote(self, name: str) -> str:
        return self._write(exp.to_identifier(name))

    def literal(self, text: str) -> str:
        return self._write(exp.Literal.string(text))

    def _write(self, tree: exp.Expr) -> str:
        return tree.sql(self.name, identify=True, comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)
