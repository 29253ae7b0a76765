"""Which alerts are still owed to which URL, and one round of sending them."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import SecretStr

from abtransforms.alerts.sending import sender
from abtransforms.schemas.history import DELIVERIES
from abtransforms.store import Store

Delivery = dict[str, Any]

HANDED_OVER_WITHIN = timedelta(7)
MAX_FAILURES = 3  # for each URL and run, so that a dead one costs seconds

HEADINGS = {
    "threshold_crossed": ("Threshold crossed", "info"),
    "decision": ("Decision", "success"),
    "check_failed": ("Check failed", "failure"),
    "retracted": ("Decision retracted", "warning"),
}

UNDELIVERED = """
select alerts.alert_id, experiment, kind, message, raised_at, destination, attempts, deliveries.delivered_at
from alerts join deliveries on alerts.alert_id = deliveries.alert_id
where alerts.delivered_at is null
order by alerts.alert_id
"""

MARK_DELIVERED = """
update alerts set delivered_at = done.delivered_at
from (
    select alert_id, max(delivered_at) as delivered_at from deliveries
    where delivered_at is not null or list_contains($destinations, destination)
    group by alert_id having count(delivered_at) = count(*)
) as done
where alerts.alert_id = done.alert_id and alerts.delivered_at is null
"""


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def pending(store: Store, destinations: Collection[str]) -> list[Delivery]:
    """What each URL is owed, oldest first. One that replaces another inherits its recent debts."""
    rows = store.records(UNDELIVERED) if destinations else []
    known = {(row["alert_id"], row["destination"]): row for row in rows}
    for row in rows:
        orphaned = row["destination"] not in destinations and not row["delivered_at"]
        if orphaned and now() - row["raised_at"] <= HANDED_OVER_WITHIN:
            for name in destinations:
                known.setdefault((row["alert_id"], name), row | {"destination": name, "attempts": 0})
    return [
        row for (_, name), row in sorted(known.items()) if name in destinations and not row["delivered_at"]
    ]


def attempt(deliveries: list[Delivery], destinations: dict[str, SecretStr]) -> None:
    """Send to all URLs side by side, and note the outcome in each delivery."""

    def serve(name: str) -> None:
        queues: dict[str, list[Delivery]] = {}
        for delivery in deliveries:
            if delivery["destination"] == name:
                queues.setdefault(delivery["experiment"], []).append(delivery)
        failures = 0
        # An experiment's alerts arrive in order, and one that is always refused holds up no other's.
        for queue in sorted(queues.values(), key=lambda queue: queue[0]["attempts"]):
            failures += failures < MAX_FAILURES and not all(map(deliver, queue))

    def deliver(delivery: Delivery) -> bool:
        heading, level = HEADINGS[delivery["kind"]]
        title = f"{heading}: {delivery['experiment']}"
        delivery["attempts"] += 1
        if send(destinations[delivery["destination"]], title, delivery["message"], level):
            delivery["delivered_at"] = now()
        return delivery["delivered_at"] is not None

    with sender() as send, ThreadPoolExecutor(len(destinations)) as pool:
        list(pool.map(serve, destinations))


def record(store: Store, deliveries: list[Delivery], destinations: Collection[str]) -> None:
    with store.publishing() as draft:
        for name in destinations:
            draft.execute(
                "delete from deliveries where destination = $name and alert_id in $ids::bigint[]",
                {"name": name, "ids": [row["alert_id"] for row in deliveries if row["destination"] == name]},
            )
        draft.insert(DELIVERIES, deliveries)
        draft.execute(MARK_DELIVERED, {"destinations": list(destinations)})
