"""An alert for a run that failed. It goes out directly, since the results may be what is broken."""

from collections.abc import Sequence

import dagster as dg

from abtransforms.alerts.sending import sender
from abtransforms.config import Project, load
from abtransforms.errors import InputError
from abtransforms.orchestration.location import Location

MAX_CAUSE = 1_000


def failure_sensor(
    location: Location, loaded: Project, job: str, assets: Sequence[dg.AssetsDefinition]
) -> dg.SensorDefinition:
    keys = {key for asset in assets for key in asset.keys}
    steps = {asset.op.name for asset in assets}

    # It watches every job, because backfills and runs started from the asset graph have jobs of their own.
    @dg.run_failure_sensor(
        name=f"{job}_failure_alert",
        description="Tells the project's alert URLs when a run of its assets fails.",
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def alert(context: dg.RunFailureSensorContext) -> None:
        run, failures = context.dagster_run, context.get_step_failure_events()
        ours = [failure for failure in failures if failure.step_key in steps]
        if not (ours or run.job_name == job or keys & set(run.asset_selection or ())):
            return
        try:
            project = load(location.config)
            cause = project.redact(_cause(ours[0]) if ours else "It stopped before its own steps ended.")
        except InputError as error:
            project, cause = loaded, str(error)
        body = (
            f"A run of {job} failed, so results or their report may be out of date.\n"
            f"{cause[:MAX_CAUSE]}\nDagster has the details under run {run.run_id}."
        )
        with sender() as send:
            for name, url in project.alerts.destinations.items():
                if not send(url, f"Run failed: {job}", body, "failure"):
                    context.log.error(f"The alert for run {run.run_id} did not reach {name}.")

    return alert


def _cause(failure: dg.DagsterEvent) -> str:
    """Only our own messages are known to be free of secrets."""
    own = failure.step_failure_data.user_failure_data
    return (own and own.description) or f"The step {failure.step_key} met an unexpected error."
