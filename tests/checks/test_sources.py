"""The checks of the rows that the sources hold."""

from dataclasses import replace

import polars as pl
import pytest

from abtransforms.checks import CHECKS
from benchmarks.calibration.counts import counts_of, day, judge, project_of
from tests.judged import Judged, steady

EVEN = [(100, 1000), (100, 1000)]
CLICKS = {"click": {"type": "conversion", "event": "Click"}}


def exposures(number, variant, experiment="e0", **tallies):
    return {
        "source": "exposures",
        "day": number and day(number),
        "experiment": experiment,
        "variant": variant,
        **tallies,
    }


def events(number, event=None, **tallies):
    return {"source": "events", "day": number and day(number), "event": event, "rows": 5, **tallies}


def without(judged, source, *numbers):
    is_gone = (pl.col("source") == source) & pl.col("day").is_in([day(number) for number in numbers])
    return judged.having(census=judged.counts.census.filter(~is_gone))


def test_a_healthy_experiment_passes_every_check_that_applies_on_every_day():
    checks = Judged(steady(3, *EVEN)).tables["daily_checks"]
    optional = {
        "activation",
        "pre_period",
        "segment_sample_ratio",
        "unusable_values",
        "dominant_unit",
        "skew",
    }
    assert set(checks["check_name"]) == {check.name for check in CHECKS} - optional
    assert (checks.height, set(checks["status"])) == (3 * (len(CHECKS) - len(optional)), {"pass"})
    assert not checks["detail"].has_nulls()


@pytest.mark.parametrize("source", ["exposures", "events"])
def test_a_source_warns_on_its_first_empty_day_and_fails_until_rows_return(source):
    judged = without(Judged(steady(8, *EVEN)), source, 2, 4, 5, 6)
    assert judged.statuses("stale_source") == ["pass", "warn", "pass", "warn", "fail", "fail", "pass", "pass"]
    assert (
        f"{source} has no rows from 2026-03-04 to 2026-03-06" in judged.tables["daily_decisions"]["reason"][5]
    )


def test_no_rows_are_needed_on_excluded_days_nor_exposures_after_the_end():
    excluded = without(Judged(steady(3, *EVEN), exclude_days=[day(2), day(3)]), "events", 2, 3)
    ended = Judged(steady(4, *EVEN), {"click": {"type": "conversion", "window": "2d"}}, end=day(2))
    assert {
        *excluded.statuses("stale_source"),
        *without(ended, "exposures", 3, 4).statuses("stale_source"),
    } == {"pass"}
    assert without(ended, "events", 3, 4).check("stale_source")["status"] == "fail"


def test_a_lost_day_fails_only_the_days_from_its_discovery():
    loss = {"experiment": "e0", "source": "events", "day": day(1), "rows_before": 900, "rows": 3}
    judged = Judged(steady(3, *EVEN)).adding("losses", loss | {"fails_from": day(3)})
    assert judged.statuses("source_loss") == ["pass", "pass", "fail"]
    assert "`abtransforms run --rebuild e0`" in judged.last["reason"]


def test_misnamed_variants_are_invalid_and_spare_other_experiments():
    project = project_of(2, {"click": {"type": "conversion"}}, {"variants": ["v0", "v1"], "primary": "click"})
    counts = counts_of(project, {"click": steady(1, *EVEN).repeat(2, axis=1) * [[[0]], [[1]]]})
    found = counts.census.filter(experiment="e1").with_columns(
        experiment=pl.lit("e0"), variant=pl.col("variant").str.tail(1)
    )
    decisions = judge(project, replace(counts, census=pl.concat([counts.census, found])))["daily_decisions"]
    assert decisions["decision"].to_list() == ["invalid", "too_early"]
    assert "undeclared '0', '1' and none to 'v0', 'v1'" in decisions["reason"][0]


@pytest.mark.parametrize(("declared", "strange", "status"), [(0, 1, "fail"), (3, 1, "warn"), (3, 10, "fail")])
def test_a_stray_label_among_the_first_few_units_is_no_misnaming(declared, strange, status):
    judged = Judged(steady(1, (0, declared), (0, 0))).adding("census", exposures(1, "x", rows=strange))
    assert judged.statuses("undeclared_variants") == [status]


def test_labels_from_the_data_are_few_short_and_on_one_line():
    strange = [exposures(2, f"{number}\n" + "x" * 5000, rows=1) for number in range(50)]
    judged = Judged(steady(2, *EVEN)).adding("census", *strange)
    check = judged.check("undeclared_variants")
    assert (judged.statuses("undeclared_variants"), check["value"]) == (["pass", "warn"], 50)
    assert len(check["detail"]) < 400
    assert "\n" not in check["detail"]


def test_a_source_of_one_experiment_needs_no_label():
    judged = Judged(steady(1, *EVEN)).adding("census", exposures(1, "holdout", rows=7))
    judged.having(census=judged.counts.census.with_columns(experiment=pl.lit(None, pl.String)))
    assert (judged.check("experiment_found")["status"], judged.check("undeclared_variants")["value"]) == (
        "pass",
        7,
    )


def test_a_misspelt_experiment_is_told_the_nearest_labels():
    labels = [exposures(1, "b", name, rows=9) for name in ("banner", "pricing", "search", "e-0")]
    last = Judged(steady(1, (0, 0), (0, 0))).adding("census", *labels).last
    assert last["decision"] == "too_early"
    assert "no exposure to 'e0' since 2026-03-01 (the nearest labels there: 'e-0', " in last["reason"]


def test_a_missing_event_is_told_the_nearest_names_until_it_occurs():
    judged = Judged(steady(2, (0, 500), (0, 500)), CLICKS).adding(
        "census", events(1, "buy"), events(1, "clicked"), events(2, "click")
    )
    assert judged.statuses("event_found") == ["warn", "pass"]
    assert "'clicked', 'buy'" in judged.tables["daily_decisions"]["reason"][0]


def test_rows_without_an_id_add_up_and_those_without_a_timestamp_show_every_day():
    rows = [
        events(None),
        exposures(2, "b", rows=3, rows_without_id=3),
        exposures(2, "b", "other", rows=9, rows_without_id=9),
    ]
    checks = (
        Judged(steady(3, *EVEN))
        .adding("census", *rows)
        .tables["daily_checks"]
        .filter(check_name="rows_left_out")
    )
    assert checks.select("status", "value").rows() == [("warn", 5), ("warn", 8), ("warn", 8)]


def test_infinite_values_are_reported_for_the_metric_that_sums_them():
    judged = Judged(steady(3, *EVEN), {"click": {"type": "continuous", "event": "buy"}})
    judged.adding("census", events(1, "other", unusable_values=4), events(2, "buy", unusable_values=2))
    assert (judged.statuses("unusable_values"), judged.check("unusable_values")["value"]) == (
        ["pass", "warn", "warn"],
        2,
    )
