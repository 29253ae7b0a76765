"""The stages of a run, and the report, as assets."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import Field

from abtransforms.orchestration import checks, metadata
from abtransforms.orchestration.collector import settling
from abtransforms.orchestration.location import FRESHNESS, Location
from abtransforms.schemas.counts import CENSUS, TOTALS
from abtransforms.schemas.history import ALERTS
from abtransforms.schemas.results import DAILY_DECISIONS, DAILY_RESULTS
from abtransforms.steps.pipeline import stages
from abtransforms.store import Store

Upstream = str | dg.AssetKey | dg.AssetSpec | dg.AssetsDefinition | dg.AssetDep

# In the order of a run: what each stage makes, with what, and the table that it stands for.
STAGES = {
    "events_pulled": ("The new or changed exposures and events, matched by unit.", "duckdb", CENSUS),
    "variant_totals": ("Cumulative totals for each metric, variant and day.", "polars", TOTALS),
    "posteriors": ("Posteriors, lifts and the exact probability to be best.", "scipy", DAILY_RESULTS),
    "decisions": ("Checks and decisions. Publishes all tables at once.", "duckdb", DAILY_DECISIONS),
    "alerts": ("The delivery of new and pending alerts.", "python", ALERTS),
}


class RunOptions(dg.Config):
    rebuild: list[str] | None = Field(
        None, description="Count afresh: [] for all running experiments, or names, which may be frozen ones."
    )


def daily_assets(
    location: Location, days: dg.DailyPartitionsDefinition, upstream: Iterable[Upstream]
) -> dg.AssetsDefinition:
    """One step for all stages, since a run holds the lock on the results from the first to the last."""
    keys = [location.key(name) for name in STAGES]
    specs = [
        dg.AssetSpec(
            key,
            deps=[keys[place - 1]] if place else upstream,
            description=description,
            kinds={kind},
            metadata=metadata.of_table(table),
            freshness_policy=FRESHNESS,
            skippable=True,
        )
        for place, (key, (description, kind, table)) in enumerate(zip(keys, STAGES.values(), strict=True))
    ]

    @dg.multi_asset(
        name=location.name("run_experiments"),
        group_name=location.name("experiments"),
        specs=specs,
        check_specs=checks.specs(location.key("decisions")),
        partitions_def=days,
        backfill_policy=dg.BackfillPolicy.single_run(),
        can_subset=True,
    )
    def run_experiments(
        context: dg.AssetExecutionContext, config: RunOptions
    ) -> Iterator[dg.MaterializeResult[Any] | dg.AssetCheckResult]:
        selected = context.selected_asset_keys
        with settling("run"), location.project() as project:
            store = Store(project.results_path)
            if selected:  # a run of checks alone has no partition
                through = date.fromisoformat(max(context.partition_keys))
                with closing(stages(project, through, config.rebuild, store)) as run:
                    for stage in islice(run, max(map(keys.index, selected)) + 1):
                        for note in stage.notes:
                            context.log.warning(note)
                        if (key := location.key(stage.name)) in selected:
                            yield dg.MaterializeResult(
                                asset_key=key, metadata=metadata.of_stage(stage, store)
                            )
            yield from checks.results(store, context.selected_asset_check_keys)

    return run_experiments


def report_asset(location: Location, folder: Path) -> dg.AssetsDefinition:
    @dg.asset(
        key=location.key("report"),
        deps=[location.key("decisions")],
        group_name=location.name("experiments"),
        kinds={"plotly"},
        freshness_policy=FRESHNESS,
    )
    def report() -> dg.MaterializeResult[Any]:
        """A static site that shows what needs attention today."""
        from abtransforms.report import write_report

        with location.project() as project:
            index = write_report(Store(project.results_path), project.folder / folder)
        return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(index)})

    return report
