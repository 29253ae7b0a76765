"""Deliver the alerts that are pending."""

from collections import Counter

from abtransforms.alerts import outbox
from abtransforms.config import Project
from abtransforms.steps.stage import Stage
from abtransforms.store import Store

RAISED = "select count(*) from alerts where run_id = (select arg_max(run_id, finished_at) from runs)"


def notify(store: Store, project: Project) -> Stage:
    """A delivery that fails is a note, and is tried again by the next run."""
    destinations = project.alerts.destinations
    with store.locked():
        _, [(raised,)] = store.query(RAISED)
        if deliveries := outbox.pending(store, destinations):
            outbox.attempt(deliveries, destinations)
            outbox.record(store, deliveries, destinations)
    owed = Counter(delivery["destination"] for delivery in deliveries if not delivery["delivered_at"])
    notes = [
        f"{owed[name]} alert{'s' * (owed[name] > 1)} did not reach URL {number} of alerts.urls ({name}). "
        "The next run tries again."
        for number, name in enumerate(destinations, 1)
        if owed[name]
    ]
    notes += [
        f"{path} was written to through a connection opened before a run, so {store.path.name} may lack "
        "those edits. Copy out what you need, then delete that folder."
        for path in store.stranded()
    ]
    figures: dict[str, int | float | str] = {
        "alerts_raised": raised,
        "deliveries_made": len(deliveries) - owed.total(),
        "deliveries_pending": owed.total(),
    }
    return Stage("alerts", figures, tuple(notes))
