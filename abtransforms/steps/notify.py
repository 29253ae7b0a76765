"""Deliver the alerts that are pending."""

from collections import Counter

from abtransforms.alerts import outbox
from abtransforms.alerts.sending import require_usable
from abtransforms.config import Project
from abtransforms.phrases import counted
from abtransforms.steps.stage import Stage
from abtransforms.store import Store

RAISED = "select count(*) from alerts where run_id = (select arg_max(run_id, finished_at) from runs)"


def check_urls(store: Store, project: Project) -> str:
    """Refuse a URL that Apprise cannot use, and return the run's `destinations`.

    Importing Apprise takes half a second, so URLs that an earlier run accepted are not asked about again.
    """
    names = " ".join(project.alerts.destinations)
    if names and not store.records("from runs where destinations = ? limit 1", [names]):
        require_usable(project.alerts.urls)
    return names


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
        f"{counted(owed[name], 'alert')} did not reach URL {number} of alerts.urls ({name}). "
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
