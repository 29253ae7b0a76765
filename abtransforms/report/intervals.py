"""Places the lifts of one table on a shared axis, for the bars that the style sheet draws."""

from collections.abc import Iterable
from statistics import median

from abtransforms.report.view import Row, direction

ROUND_REACHES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0)


class Scale:
    """An axis from -reach to +reach. A few very wide intervals run off it rather than shrink the rest."""

    def __init__(self, rows: Iterable[Row]) -> None:
        ends = [max(-row["lift_low"], row["lift_high"]) for row in rows if self.can_draw(row)] or [0]
        wanted = min(max(ends), 3 * median(ends))
        self.reach = next((reach for reach in ROUND_REACHES if reach >= wanted), ROUND_REACHES[-1])

    @staticmethod
    def can_draw(row: Row) -> bool:
        return None not in (row["lift"], row["lift_low"], row["lift_high"])

    def place(self, lift: float) -> float:
        """The distance from the axis's left end, in percent."""
        return round(min(max(50 + 50 * lift / self.reach, 0), 100), 1)

    @staticmethod
    def tone(row: Row) -> str:
        """Whether the whole interval is `better` than the control or `worse`; otherwise `unclear`."""
        if row["lift_low"] <= 0 <= row["lift_high"]:
            return "unclear"
        return "better" if row["lift"] * direction(row) > 0 else "worse"
