"""Named relations as the CTEs of one statement, for a role that may create nothing."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlglot import exp


class Cte(NamedTuple):
    select: str
    reads: tuple[str, ...] = ()
    is_materialized: bool = False
    is_feed: bool = False


class Share(NamedTuple):
    """One of several disjoint sets of units."""

    number: int = 0
    of: int = 1

    def within(self, feed: str) -> str:
        # The seed keeps this hash apart from the one that joins use, or their buckets would go unused.
        share = f"(hashtextextended(unit_id, 1) & 1048575) % {self.of}"
        return f"select * from ({feed}) as feed where {share} = {self.number}" if self.of > 1 else feed


ALL_UNITS = Share()


class Ctes(dict[str, Cte]):
    def read_by(self, *trees: exp.Expr) -> tuple[str, ...]:
        return tuple(table.name for tree in trees for table in tree.find_all(exp.Table) if table.name in self)

    def statement(self, select: str, reads: Iterable[str], share: Share = ALL_UNITS) -> str:
        ctes = (
            f"{name} as {'' if cte.is_materialized else 'not '}materialized "
            f"({share.within(cte.select) if cte.is_feed else cte.select})"
            for name, cte in self._in_order(reads).items()
        )
        return f"with {', '.join(ctes)} select * from ({select}) as result"

    def _in_order(self, names: Iterable[str]) -> dict[str, Cte]:
        """These relations, each after all that it reads."""
        ordered: dict[str, Cte] = {}
        for name in names:
            ordered |= self._in_order(self[name].reads) | {name: self[name]}
        return ordered
