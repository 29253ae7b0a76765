"""The published checks as asset checks. None blocks: a failure is published, as an `invalid` decision."""

from collections.abc import Collection, Iterator

import dagster as dg

from abtransforms.checks import CHECKS
from abtransforms.orchestration.metadata import markdown_table
from abtransforms.schemas.history import GRACE
from abtransforms.store import Store

# Finished experiments drop out, or one that ended invalid would keep its check red for good.
NEWEST = f"""
select check_name, status, checks.experiment, day, value, detail
from daily_checks as checks
join experiments on checks.experiment = experiments.experiment and day = newest_day
where day >= (select max(last_day) from runs) - {GRACE.days}
order by status, checks.experiment
"""


def specs(asset: dg.AssetKey) -> list[dg.AssetCheckSpec]:
    return [dg.AssetCheckSpec(check.name, asset=asset, description=check.description) for check in CHECKS]


def results(store: Store, selected: Collection[dg.AssetCheckKey]) -> Iterator[dg.AssetCheckResult]:
    """Each check over the newest day of the running experiments."""
    names, rows = store.query(NEWEST)
    for key in sorted(selected):
        checked = [row[1:] for row in rows if row[0] == key.name]
        findings = [row for row in checked if row[0] != "pass"]
        failed = any(status == "fail" for status, *_ in findings)
        shown = {"findings": markdown_table(names[1:], findings)} if findings else {}
        yield dg.AssetCheckResult(
            asset_key=key.asset_key,
            check_name=key.name,
            passed=not findings,
            severity=dg.AssetCheckSeverity.ERROR if failed else dg.AssetCheckSeverity.WARN,
            metadata={"experiments checked": len(checked), **shown},
        )
