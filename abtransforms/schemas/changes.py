"""What the SQL returns: small frames, by day, that add up to every total.

Each is keyed by `experiment`, `variant`, `period`, `day` and `segment_N`, the level of the Nth segment.
A metric's value is x, and its paired term, if the project has any, is y.
"""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

# The waits, in Changes.units, of the units that have been exposed, and of those whose events count.
EXPOSED, ACTIVATED = -1, 0


class Changes(NamedTuple):
    units: pl.DataFrame  # see sql/unit_changes.sql
    values: pl.DataFrame  # see sql/value_changes.sql
    snapshots: pl.DataFrame | None = None  # see sql/snapshots.sql

    def filter(self, *conditions: pl.Expr) -> "Changes":
        return Changes(*(frame.filter(conditions) for frame in self if frame is not None))

    def after(self, earlier: "Changes | None") -> "Changes":
        """These days' changes, following those of earlier days."""
        if earlier is None:
            return self
        return Changes(
            _stack(earlier.units, self.units), _stack(earlier.values, self.values), earlier.snapshots
        )

    def with_snapshots(self, snapshots: pl.DataFrame) -> "Changes":
        return self._replace(snapshots=_stack(self.snapshots, snapshots))


class Counted(NamedTuple):
    changes: Changes
    census: Mapping[str, pl.DataFrame]  # by source; see sql/census.sql
    days: int  # how many were counted by this run


def _stack(*frames: pl.DataFrame | None) -> pl.DataFrame:
    return pl.concat([frame for frame in frames if frame is not None], how="diagonal_relaxed")
