"""Carries statements from DuckDB's dialect to a server's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import sqlglot
from sqlglot import exp

from abtransforms.sources.quoting import literal

NATIVE = "abt_native"


def native(sql: str) -> str:
    """An expression that is already in the server's dialect, and will reach it untouched."""
    return f"{NATIVE}({literal(sql)})"


def parse(sql: str) -> exp.Expr:
    return sqlglot.parse_one(sql, read="duckdb")


@dataclass(frozen=True)
class Dialect:
    name: str  # sqlglot's
    # How to spell, given their operands, the operations to which sqlglot would give another meaning.
    spellings: Mapping[type[exp.Expr], Callable[..., str]] = field(default_factory=dict)

    def carry(self, sql: str | exp.Expr) -> str:
        tree = parse(sql) if isinstance(sql, str) else sql.copy()
        for node in reversed(list(tree.walk())):  # operands before their operations
            if isinstance(node, exp.Anonymous) and node.name == NATIVE:
                node.replace(exp.Var(this=node.expressions[0].name))
            elif spell := self.spellings.get(type(node)):
                node.replace(exp.Var(this=spell(*map(self._write, node.iter_expressions()))))
        return self._write(tree)

    def quote(self, name: str) -> str:
        return self._write(exp.to_identifier(name))

    def literal(self, text: str) -> str:
        return self._write(exp.Literal.string(text))

    def _write(self, tree: exp.Expr) -> str:
        return tree.sql(self.name, identify=True, comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)


# What DuckDB's trim() removes: Unicode's space separators.
SPACES = " \u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
