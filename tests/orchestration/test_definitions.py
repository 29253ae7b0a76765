import shutil
from datetime import date, datetime
from zoneinfo import ZoneInfo

import dagster as dg
import pytest
from polars.testing import assert_frame_equal

from abtransforms.checks import CHECKS
from abtransforms.config import load
from abtransforms.orchestration import build_definitions
from abtransforms.orchestration.metadata import markdown_table
from abtransforms.schemas.results import COMPUTED
from abtransforms.steps.pipeline import stages
from abtransforms.store import Store
from tests.published import select
from tests.receiver import SECRET, Receiver

STAGES = ["events_pulled", "variant_totals", "posteriors", "decisions", "alerts"]
NEWEST = "select max(day) from daily_decisions"


def job(config):
    return build_definitions(config).resolve_job_def("daily_experiments")


def materialized(result):
    return {
        event.asset_key.path[-1]: event.materialization.metadata
        for event in result.get_asset_materialization_events()
    }


def edit(config, old, new):
    config.write_text(config.read_text().replace(old, new, 1))


def test_a_backfill_gives_the_tables_of_a_plain_run_with_metadata_checks_and_a_report(
    config, tmp_path_factory
):
    days = {
        "dagster/asset_partition_range_start": "2026-03-01",
        "dagster/asset_partition_range_end": "2026-03-28",
    }
    result = job(config).execute_in_process(tags=days)
    plain = load(shutil.copy(config, tmp_path_factory.mktemp("plain")))
    list(stages(plain, date(2026, 3, 28)))
    for table in COMPUTED:
        assert_frame_equal(
            Store(config.with_name("results.duckdb")).read(table), Store(plain.results_path).read(table)
        )
    shown = materialized(result)
    assert list(shown) == [*STAGES, "report"]
    assert shown["decisions"]["dagster/row_count"].value == 28 + 14
    assert "| ship | b |" in shown["decisions"]["latest decisions"].value
    assert shown["report"]["path"].value == str(config.parent / "report" / "index.html")
    evaluations = result.get_asset_check_evaluations()
    assert len(evaluations) == len(CHECKS)
    assert all(evaluation.passed for evaluation in evaluations)


def test_edits_need_no_reload_and_a_failed_check_blocks_nothing(config):
    loaded = job(config)
    edit(config, "[control, b]", "{control: 70, b: 30}")
    result = loaded.execute_in_process(partition_key="2026-03-10")
    check = next(
        check for check in result.get_asset_check_evaluations() if check.check_name == "sample_ratio"
    )
    assert (check.passed, check.severity) == (False, dg.AssetCheckSeverity.ERROR)
    assert "| fail | checkout |" in check.metadata["findings"].value
    assert select(config.parent, "select decision from latest_decisions") == [("invalid",)]
    assert "report" in materialized(result)
    alone = loaded.get_subset(asset_selection=set(), asset_check_selection={check.asset_check_key})
    assert [check.passed for check in alone.execute_in_process().get_asset_check_evaluations()] == [False]


def test_subsets_publish_only_from_decisions_on_and_keep_later_days(config):
    loaded = job(config)
    for name, day, newest in [("posteriors", 5, None), ("decisions", 5, 5), ("alerts", 2, 5)]:
        result = loaded.execute_in_process(
            partition_key=f"2026-03-0{day}", asset_selection=[dg.AssetKey(name)]
        )
        assert list(materialized(result)) == [name]
        assert select(config.parent, NEWEST) == [(newest and date(2026, 3, newest),)]


def test_two_projects_share_a_deployment_below_the_users_assets(config):
    orders = dg.AssetSpec(["dbt", "orders"])
    defs = dg.Definitions.merge(
        dg.Definitions([orders]),
        build_definitions(config, key_prefix="shop", deps=[orders]),
        build_definitions(config, key_prefix="eu/app", schedule=None),
    )
    dg.Definitions.validate_loadable(defs)
    graph = defs.resolve_asset_graph()
    chain = [orders.key, *(dg.AssetKey(["shop", name]) for name in STAGES)]
    assert [graph.get(key).parent_keys for key in chain[1:]] == [{key} for key in chain[:-1]]
    assert [job.name for job in defs.jobs] == ["shop_daily_experiments", "eu_app_daily_experiments"]
    assert [schedule.name for schedule in defs.schedules] == ["shop_daily_experiments_schedule"]


def test_the_schedule_asks_for_yesterday_in_the_projects_time_zone(config):
    edit(config, "sources:", "timezone: Pacific/Auckland\nsources:")
    defs = build_definitions(config)
    [schedule] = defs.schedules
    morning = datetime(2026, 3, 10, 6, tzinfo=ZoneInfo(schedule.execution_timezone))
    with dg.build_schedule_context(
        scheduled_execution_time=morning, repository_def=defs.get_repository_def()
    ) as context:
        [request] = schedule.evaluate_tick(context).run_requests
    assert (schedule.execution_timezone, request.partition_key) == ("Pacific/Auckland", "2026-03-09")


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("primary:", "primry:", "primry"), ("20 + visitor", "nope", "nope")]
)
def test_a_failed_run_alerts_with_its_cause_and_another_job_does_not(config, old, new, cause):
    @dg.job
    def unrelated():
        dg.op(name="divide")(lambda: 1 / 0)()

    with Receiver() as hook, dg.instance_for_test() as instance:
        config.write_text(f"{config.read_text()}alerts: {{urls: ['{hook.start().url}']}}")
        defs = build_definitions(config)
        ours = defs.resolve_job_def("daily_experiments")
        edit(config, old, new)
        for result in (
            ours.execute_in_process(partition_key="2026-03-02", instance=instance, raise_on_error=False),
            unrelated.execute_in_process(instance=instance, raise_on_error=False),
        ):
            context = dg.build_run_status_sensor_context(
                "alert", result.get_run_failure_event(), instance, result.dagster_run
            )
            defs.sensors[0](context.for_run_failure())
    [request] = hook.received
    assert request["title"] == "Run failed: daily_experiments"
    assert cause in request["message"] and SECRET not in request["message"]


def test_labels_stay_text_in_markdown():
    assert markdown_table(["a"], [["x|![i](u)\n<b>"]]).value.endswith(r"| x\|\!\[i\]\(u\) \<b\> |")
