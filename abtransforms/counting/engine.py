"""What counting asks of a database."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from abtransforms.sources.feed import Feed, Needs

if TYPE_CHECKING:
    import polars as pl


class Engine(Protocol):
    """Statements arrive in DuckDB's dialect, and call the relations defined before them by `ref(name)`."""

    def feed(self, source: str, needs: Needs) -> Feed: ...

    def reading(self, *sources: str) -> AbstractContextManager[object]:
        """A block whose failures are reported as those of these sources, or of any if none is named."""

    def joining_as_written(self) -> AbstractContextManager[object]:
        """A block whose statements list their largest relation first, for a planner that cannot tell."""

    def define_feed(self, name: str, feed: Feed, files: Collection[str] | None = None) -> None: ...

    def define(self, name: str, select: str, *, stored: bool = False) -> None:
        """Name a query, or give the name a new one. `stored` asks for it to be computed only once."""

    def tabulate(self, name: str, rows: "pl.DataFrame") -> None:
        """Name some constant rows."""

    def forget(self, *names: str) -> None:
        """Say that stored relations will not be read again."""

    def fetch(self, *selects: str, additive: bool = False) -> list["pl.DataFrame"]:
        """The rows of each select. Those asked for together may share the work on stored relations.

        `additive` says that the rows are sums over units, so those of disjoint sets of units may be stacked.
        """
