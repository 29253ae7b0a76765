import polars as pl

from abtransforms.checks.base import Check, Row, status
from abtransforms.checks.facts import Facts
from abtransforms.phrases import counted

WARN_SHARE, FAIL_SHARE = 0.01, 0.10


def measure(facts: Facts) -> pl.DataFrame:
    share = pl.col("crossovers") / (pl.col("crossovers") + pl.col("units")).clip(1)
    return facts.totals.with_columns(
        value=share, status=status(fail=share >= FAIL_SHARE, warn=share >= WARN_SHARE)
    )


def explain(row: Row) -> str:
    return (
        f"crossovers, who saw more than one variant and are left out, make up {row['value']:.1%} of units "
        f"({counted(row['crossovers'], 'unit')}); make assignment stable for each unit id, "
        "or declare a change of the split in `allocations`"
    )


CHECK = Check(
    "crossovers",
    "Few units have seen more than one variant.",
    measure,
    explain,
    passed=f"Under {WARN_SHARE:.0%} of units have seen more than one variant.",
)
