"""The plugin as it is deployed: found as a Component, and driven by a real daemon."""

import os
import runpy
import subprocess
import sys
import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import dagster as dg
import pytest
from dagster._core.execution.backfill import PartitionBackfill
from dagster.components.testing import create_defs_folder_sandbox

from abtransforms.orchestration import ExperimentsComponent, build_definitions
from tests.published import select

ROOT = Path(__file__).parents[2]

LOCATION = """
import dagster as dg
from abtransforms.orchestration import build_definitions
defs = dg.Definitions.merge(
    build_definitions("experiments.yaml", schedule="* * * * *"),
    dg.Definitions(executor=dg.in_process_executor),
)
"""


def test_the_component_builds_the_definitions_from_a_defs_yaml(config):
    attributes = {"key_prefix": "shop", "deps": ["dbt/orders"], "schedule": None}
    with create_defs_folder_sandbox() as sandbox:
        contents = {"type": "abtransforms.orchestration.ExperimentsComponent", "attributes": attributes}
        folder = sandbox.scaffold_component(ExperimentsComponent, defs_yaml_contents=contents)
        config.rename(folder / config.name)
        with sandbox.load_component_and_build_defs(folder) as (_, defs):
            first = defs.resolve_asset_graph().get(dg.AssetKey(["shop", "events_pulled"]))
    assert first.parent_keys == {dg.AssetKey(["dbt", "orders"])}
    assert not defs.schedules


def test_the_code_location_reads_the_file_named_in_the_environment(config, monkeypatch):
    config.write_text(config.read_text().replace("start: 2026-03-01", "start: 2026-02-02"))
    monkeypatch.setenv("ABTRANSFORMS_CONFIG", str(config))
    defs = runpy.run_path(ROOT / "pipelines" / "definitions.py")["defs"]
    assert defs.resolve_job_def("daily_experiments").partitions_def.get_first_partition_key() == "2026-02-02"


@pytest.mark.slow
def test_a_real_daemon_fires_the_schedule_and_runs_a_backfill_as_one_run(config):
    config.with_name("location.py").write_text(LOCATION)
    settings = {"telemetry": {"enabled": False}}
    with dg.instance_for_test(settings) as instance:
        instance.add_backfill(
            PartitionBackfill.from_asset_partitions(
                backfill_id="march",
                asset_graph=build_definitions(config).resolve_asset_graph(),
                asset_selection=[dg.AssetKey("decisions")],
                partition_names=[f"2026-03-0{day}" for day in range(1, 6)],
                all_partitions=False,
                backfill_timestamp=time.time(),
                dynamic_partitions_store=instance,
                tags={},
                title=None,
                description=None,
                run_config=None,
            )
        )

        def succeeded(tag, value):
            return instance.get_runs(dg.RunsFilter(tags={tag: value}, statuses=[dg.DagsterRunStatus.SUCCESS]))

        command = [Path(sys.executable).with_name("dagster-daemon"), "run", "-f", "location.py"]
        environment = os.environ | {"DAGSTER_HOME": instance.root_directory}
        with subprocess.Popen(command, cwd=config.parent, env=environment) as daemon:
            try:
                deadline = time.monotonic() + 240
                while not (
                    (scheduled := succeeded("dagster/schedule_name", "daily_experiments_schedule"))
                    and (backfilled := succeeded("dagster/backfill", "march"))
                ):
                    assert time.monotonic() < deadline and daemon.poll() is None
                    time.sleep(1)
            finally:
                daemon.terminate()
        assert len(backfilled) == 1
        assert len(instance.get_materialized_partitions(dg.AssetKey("decisions"))) == 5 + 1
    newest = date.fromisoformat(scheduled[0].tags["dagster/partition"])
    assert datetime.now(UTC).date() - newest in (timedelta(1), timedelta(2))  # midnight may have passed
    assert select(config.parent, "select max(day) from daily_decisions") == [(newest,)]
