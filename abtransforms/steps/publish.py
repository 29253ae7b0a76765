"""Put a run's tables, the decisions that changed and the alerts that they raise into the results, at once."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING, Any, cast

from abtransforms.alerts import news, outbox, rules
from abtransforms.config import Project
from abtransforms.schemas.history import ALERTS, DELIVERIES, EXPERIMENTS, RUNS
from abtransforms.schemas.table import Table
from abtransforms.store import Draft, Store, decision_log

if TYPE_CHECKING:
    import polars as pl


def publish(
    store: Store, project: Project, tables: Mapping[Table, "pl.DataFrame"], run: Mapping[str, object]
) -> None:
    """Replace all rows of the experiments in `tables[EXPERIMENTS]`. Without tables, only record the run.

    `run["last_day"]` is the day that the run went up to, by which an experiment is too old for alerts.
    """
    with store.publishing() as draft:
        if tables:
            names = tables[EXPERIMENTS]["experiment"].to_list()
            for table, frame in tables.items():
                draft.delete(table, names)
                draft.append(table, frame)
            draft.execute(
                decision_log.APPEND, {"experiments": names, "run_id": run["run_id"], "now": outbox.now()}
            )
            _raise_alerts(draft, project, tables, run)
        draft.insert(RUNS, [{**run, "finished_at": outbox.now()}])


def _raise_alerts(
    draft: Draft, project: Project, tables: Mapping[Table, "pl.DataFrame"], run: Mapping[str, object]
) -> None:
    earlier = defaultdict(list)
    names = tables[EXPERIMENTS]["experiment"].to_list()
    for alert in draft.records("from alerts where experiment in (select unnest(?::text[]))", [names]):
        earlier[alert["experiment"]].append(alert)
    raised: list[dict[str, Any]] = []
    for item in news.gather(tables, cast(date, run["last_day"])):
        new, resolved = rules.judge(item, earlier[item.decision["experiment"]])
        raised += new
        if resolved:
            draft.execute(
                "update alerts set resolved_on = $day where list_contains($ids, alert_id)",
                {"day": item.decision["day"], "ids": resolved},
            )
    [last] = draft.records("select coalesce(max(alert_id), 0) as id from alerts")
    for alert_id, alert in enumerate(raised, last["id"] + 1):
        alert.update(alert_id=alert_id, run_id=run["run_id"], raised_at=outbox.now())
    draft.insert(ALERTS, raised)
    draft.insert(
        DELIVERIES,
        (
            {"alert_id": alert["alert_id"], "destination": name, "attempts": 0}
            for alert in raised
            for name in project.alerts.destinations
        ),
    )
