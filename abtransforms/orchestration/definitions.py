"""Everything that Dagster needs to run one experiments.yaml."""

import os
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path

import dagster as dg

from abtransforms.config import load
from abtransforms.orchestration.assets import Upstream, daily_assets, report_asset
from abtransforms.orchestration.collector import settling
from abtransforms.orchestration.failures import failure_sensor
from abtransforms.orchestration.location import Location

EVERY_MORNING = "0 6 * * *"


@settling("definitions")
def build_definitions(
    config: str | os.PathLike[str] = "experiments.yaml",
    *,
    key_prefix: str | Sequence[str] = (),
    deps: Iterable[Upstream] = (),
    schedule: str | None = EVERY_MORNING,
    report_dir: str | os.PathLike[str] | None = None,
) -> dg.Definitions:
    """The assets, their checks, the job `daily_experiments`, its schedule and the sensor for failed runs.

    Args:
        config: The path of experiments.yaml. Each run reads it again.
        key_prefix: Goes before every asset key and name, so that projects can share a deployment.
        deps: The assets that the sources are made by.
        schedule: When to run yesterday, as a cron string in the project's time zone. None for no schedule.
        report_dir: Relative to `config`. By default `report`, with a folder for each part of `key_prefix`.
    """
    prefix = key_prefix.split("/") if isinstance(key_prefix, str) else key_prefix
    location = Location(Path(config).absolute(), tuple(filter(None, prefix)))
    project = load(location.config)
    yesterday = datetime.now(project.zone).date() - timedelta(1)
    first_day = min([yesterday, *(experiment.start for experiment in project.experiments.values())])
    days = dg.DailyPartitionsDefinition(str(first_day), timezone=project.timezone)
    assets = [
        daily_assets(location, days, deps),
        report_asset(location, Path(report_dir) if report_dir else Path("report", *location.prefix)),
    ]
    job = dg.define_asset_job(
        location.name("daily_experiments"),
        assets,
        description="Publish every day up to the chosen one, send the alerts and write the report.",
        executor_def=dg.in_process_executor,  # a process for each step would take longer than the work
    )
    return dg.Definitions(
        assets=assets,
        jobs=[job],
        schedules=[_schedule(job.name, schedule, project.timezone)] if schedule else [],
        sensors=[failure_sensor(location, project, job.name, assets)],
    )


def _schedule(job: str, cron: str, timezone: str) -> dg.ScheduleDefinition:
    def yesterday(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
        return dg.RunRequest(partition_key=str(context.scheduled_execution_time.date() - timedelta(1)))

    return dg.ScheduleDefinition(
        f"{job}_schedule",
        job_name=job,
        cron_schedule=cron,
        execution_timezone=timezone,
        execution_fn=yesterday,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description="Runs the day that has just ended.",
    )
