"""The checks of who ended up in which variant."""

import polars as pl
import pytest
from scipy import stats

from abtransforms.inference.splits import split_p_values, with_expected
from benchmarks.calibration.counts import day
from tests.judged import Judged, daily, from_day, steady

EVEN = [(100, 1000), (100, 1000)]


def crossing(variant, units, entered=1, seen=2):
    return {
        "experiment": "e0",
        "variant": variant,
        "entered_on": day(entered),
        "day": day(seen),
        "units": -units,
        "crossovers": units,
    }


def test_an_empty_variant_fails():
    last = Judged(daily([(0, 0), (50, 500), (50, 500)])).last
    assert last["srm_p_value"] == pytest.approx(2.669e-109, rel=1e-3, abs=0)
    assert (last["decision"], last["srm_failed"], last["threshold_crossed"]) == ("invalid", True, False)
    assert "control has 0 of 1,000 units (0.0%) where 33.3% were planned" in last["reason"]


def test_an_uneven_plan_is_followed():
    assert Judged(daily([(950, 9500), (50, 500)]), variants={"control": 95, "b": 5}).last["srm_p_value"] == 1


def test_periods_add_their_chi_squares():
    sums = daily([(0, 880), (0, 120)], [(0, 520), (0, 480)])
    last = Judged(sums, variants={"control": 9, "b": 1}, allocations=[from_day(2, control=1, b=1)]).last
    statistic = stats.chisquare([880, 120], [900, 100]).statistic + stats.chisquare([520, 480]).statistic
    assert last["srm_p_value"] == pytest.approx(stats.chi2.sf(statistic, 2))


def test_a_handful_of_units_is_no_mismatch():
    assert stats.chisquare([18, 2], [19.8, 0.2]).pvalue < 0.001
    assert Judged(daily([(0, 18), (0, 2)]), variants={"control": 99, "b": 1}).last["decision"] == "too_early"


@pytest.mark.parametrize(("strays", "status"), [(3, "pass"), (300, "fail")])
def test_a_paused_variant_may_get_a_few_strays(strays, status):
    judged = Judged(daily([(9, 500)] * 3, [*EVEN, (0, strays)]), allocations=[from_day(2, control=1, b=1)])
    assert judged.statuses("sample_ratio") == judged.statuses("sample_ratio_by_day") == ["pass", status]


def test_an_undeclared_change_is_invalid_from_its_day_and_names_it():
    sums = daily(*[EVEN] * 4, *[[(70, 700), (130, 1300)]] * 3)
    judged = Judged(sums)
    assert judged.decisions == ["too_early"] * 4 + ["invalid"] * 3
    assert "entered on 2026-03-05" in judged.last["reason"]
    assert "invalid" not in Judged(sums, allocations=[from_day(5, control=35, b=65)]).decisions


def test_a_change_too_gentle_for_any_one_day_is_dated_too():
    judged = Judged(daily(*[EVEN] * 4, *[[(96, 960), (104, 1040)]] * 10))
    assert set(judged.statuses("sample_ratio_by_day")) == {"pass"}
    assert "off since about 2026-03-05" in judged.last["reason"]


def test_bad_days_that_cancel_out_stay_invalid():
    judged = Judged(daily([(0, 1545), (0, 470)], [(0, 470), (0, 1545)], EVEN))
    assert (judged.decisions, judged.last["srm_p_value"], judged.last["srm_failed"]) == (
        ["invalid"] * 3,
        1,
        False,
    )


def test_crossovers_leave_the_day_that_they_entered_on():
    judged = Judged(daily([(100, 1000), (100, 1250)], EVEN, EVEN)).adding("cohorts", crossing("b", 250))
    assert judged.statuses("sample_ratio_by_day") == ["fail", "pass", "pass"]
    assert (judged.last["units"], judged.last["crossover_units"]) == (6000, 250)
    assert judged.tables["daily_traffic"].filter(variant="b")["new_units"].to_list() == [1250, 1000, 1000]


@pytest.mark.parametrize(("each", "status"), [(19, "pass"), (20, "warn"), (199, "warn"), (200, "fail")])
def test_crossovers_warn_at_one_percent_and_fail_at_ten(each, status):
    judged = Judged(daily(EVEN, EVEN)).adding("cohorts", crossing("control", each), crossing("b", each))
    assert judged.statuses("crossovers") == ["pass", status]


@pytest.mark.parametrize(("activated", "status"), [(520, "pass"), (580, "warn"), (600, "fail")])
def test_activation_must_not_differ(activated, status):
    judged = Judged(steady(1, *EVEN), activation="open")
    cohorts = judged.counts.cohorts.with_columns(
        activated=pl.when(variant="b").then(activated).otherwise(500)
    )
    check = judged.having(cohorts=cohorts).check("activation")
    table = [[500, 500], [activated, 1000 - activated]]
    assert (check["status"], check["value"]) == (
        status,
        pytest.approx(stats.chi2_contingency(table, correction=False).pvalue),
    )


def test_a_segment_with_a_broken_split_warns_and_changes_no_decision():
    levels = {"de": ((70, 700), (45, 300)), "fr": ((30, 300), (105, 700))}
    parts = [
        Judged(steady(7, *cells)).counts.totals.with_columns(segment=pl.lit("country"), level=pl.lit(level))
        for level, cells in levels.items()
    ]
    judged = Judged(steady(7, (100, 1000), (150, 1000)), segments=["country"])
    before = judged.tables["daily_decisions"]
    judged.having(segment_totals=pl.concat(parts), segment_units=pl.concat(parts).drop("metric"))
    assert judged.tables["daily_decisions"].equals(before)
    assert judged.statuses("segment_sample_ratio") == ["warn"] * 7
    assert "country is 'de'" in judged.check("segment_sample_ratio")["detail"]
    rows = judged.tables["segment_results"].filter(day=day(7), variant="b")
    assert (rows["units"].sum(), rows["total"].sum()) == (7000, 1050)
    assert rows["lift"].to_list() == pytest.approx([0.5, 0.5], abs=0.01)


def test_upworthy_has_753_broken_splits(shared):
    tests = pl.read_parquet(shared / "data" / "upworthy.parquet")
    cells = tests.select("test", "units", period=0, share=1 / pl.len().over("test"))
    assert (split_p_values(with_expected(cells, ["test"]), ["test"])["p_value"] < 0.001).sum() == 753
