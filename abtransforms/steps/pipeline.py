"""One run, from the lock to the alerts."""

import uuid
from collections.abc import Collection, Generator, Iterator
from contextlib import contextmanager
from datetime import date

import duckdb

from abtransforms.alerts import outbox
from abtransforms.config import Project
from abtransforms.engines import remote_destination
from abtransforms.errors import AbtransformsError
from abtransforms.hashing import digest
from abtransforms.steps.export import export
from abtransforms.steps.inputs import open_inputs
from abtransforms.steps.notify import check_urls, notify
from abtransforms.steps.publish import publish
from abtransforms.steps.scope import choose_scope
from abtransforms.steps.stage import Stage
from abtransforms.store import Store
from abtransforms.version import __version__


@contextmanager
def explained(project: Project) -> Iterator[None]:
    """Turn a failure into a message that holds no secret."""
    try:
        yield
    except AbtransformsError as error:
        raise type(error)(project.redact(str(error))) from None
    except (OSError, MemoryError, duckdb.Error) as error:
        raise AbtransformsError(project.redact(f"the run failed: {error}")) from None


def stages(
    project: Project,
    through: date | None = None,
    rebuild: Collection[str] | None = None,
    store: Store | None = None,
) -> Generator[Stage, None, None]:
    """Run the steps, and yield each stage as it ends. Nothing is published until `decisions` is asked for.

    A caller that goes on to read the results saves a start of DuckDB by passing its own `store`.
    """
    started_at, store = outbox.now(), store or Store(project.results_path)
    with explained(project), store.locked():
        destination = remote_destination(project)
        with store.reading():
            alert_names = check_urls(store, project)
            scope = choose_scope(project, store, through, rebuild)
        with open_inputs(scope) as inputs:
            is_unchanged = not scope.afresh and inputs.hash is not None and inputs.hash == scope.last_inputs
            if is_unchanged or not scope.project.experiments:
                tables = {}
                yield Stage("events_pulled", {"days counted": 0}, scope.notes)
                yield Stage("variant_totals")
                yield Stage("posteriors")
            else:
                from abtransforms.steps.compute import compute  # an idle run does without Polars and SciPy

                tables = yield from compute(scope, inputs, store)
        run = {
            "run_id": uuid.uuid4().hex,
            "started_at": started_at,
            "last_day": scope.through,
            "version": __version__,
            "duckdb_version": duckdb.__version__,
            "definitions_hash": digest(scope.hashes),
            "inputs_hash": inputs.hash or "",
            "destinations": alert_names,
        }
        publish(store, project, tables, run)
        computed = len(scope.project.experiments) if tables else 0
        yield Stage("decisions", {"through": str(scope.through), "experiments computed": computed})
        alerts = notify(store, project)  # first, so that a server that hangs holds up no alert
        if destination:
            export(store, destination, alerts.notes)
        yield alerts
