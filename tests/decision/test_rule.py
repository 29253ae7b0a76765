import polars as pl
import pytest

from benchmarks.calibration.counts import day
from tests.judged import Judged, daily, from_day, steady

ERRORS = {"metrics": {"error": {"type": "conversion", "goal": "minimize"}}, "guardrails": ["error"]}


def test_a_clear_winner_ships_once_min_days_have_passed():
    judged = Judged(steady(7, (100, 1000), (150, 1000)), end=day(14))
    assert judged.decisions == ["too_early"] * 6 + ["ship"]
    assert judged.tables["daily_decisions"]["threshold_crossed"].all()
    assert judged.tables["daily_decisions"]["days_needed"].to_list() == [6, 5, 4, 3, 2, 1, None]
    assert judged.last["reason"].startswith(
        "Day 7 of 14: b clearly beats control on click (+50.0%, 95% interval"
    )
    assert judged.last["reason"].endswith("; ship b.")


def test_lower_wins_when_the_goal_is_to_minimize():
    metrics = {"click": {"type": "conversion", "goal": "minimize"}}
    assert Judged(steady(7, (150, 1000), (100, 1000)), metrics).last["decision"] == "ship"
    assert Judged(steady(7, (100, 1000), (150, 1000)), metrics).last["decision"] == "keep_control"


def test_crossing_the_threshold_is_enough_on_the_last_day_only():
    sums = steady(7, (100, 1000), (110, 1000))
    running = Judged(sums).last
    assert (running["decision"], running["threshold_crossed"], running["crossed_variant"]) == (
        "keep_running",
        True,
        "b",
    )
    assert Judged(sums, end=day(7)).last["decision"] == "ship"


def test_the_days_needed_come_true_if_nothing_changes():
    judged = Judged(steady(30, (100, 1000), (110, 1000)))
    foreseen = 7 + judged.tables["daily_decisions"]["days_needed"][6]
    assert judged.decisions.index("ship") + 1 == pytest.approx(foreseen, abs=1)


def test_the_days_needed_follow_the_traffic_of_the_last_week():
    early = [[(100, 1000), (107, 1000)]] * 7
    quick, slow = (Judged(daily(*early, *[[(100 * k, 1000 * k), (107 * k, 1000 * k)]] * 7)) for k in (1, 0.1))
    assert slow.last["days_needed"] > 10 * quick.last["days_needed"]


def test_a_gap_too_small_to_prove_has_no_estimate():
    last = Judged(steady(7, (100, 1000), (100, 1000))).last
    assert last["days_needed"] is None
    assert "set an `end`" in last["reason"]


def test_evidence_stands_until_the_one_look_rule_fails():
    judged = Judged(daily([(100, 1000), (160, 1000)], *[[(100, 1000), (100, 1000)]] * 9), min_days=1)
    holds = judged.tables["daily_results"].filter(variant="b").sort("day")["p_beats_control"] > 0.95
    assert 5 < holds.sum() < 10
    assert [decision == "ship" for decision in judged.decisions] == holds.to_list()


def test_the_control_leading_is_worded_as_the_challengers_losing():
    last = Judged(steady(7, (110, 1000), (100, 1000), (90, 1000))).last
    assert (last["decision"], last["crossed_variant"]) == ("keep_running", "control")
    assert "the challengers are losing to control on click, even b (-9.1%" in last["reason"]


def test_the_prior_alone_raises_no_alert():
    judged = Judged(daily([(0, 9000), (0, 300)]), variants={"control": 9000, "b": 300}, min_days=0)
    assert judged.result("b")["p_best"] > 0.95
    assert (judged.last["decision"], judged.last["threshold_crossed"]) == ("too_early", False)


def test_a_tie_between_winners_ships_the_leader():
    last = Judged(daily([(1000, 10_000), (1500, 10_000), (1501, 10_000)]), end=day(1)).last
    assert (last["decision"], last["leader"], last["threshold_crossed"]) == ("ship", "c", False)


def test_a_costly_tie_between_winners_keeps_running():
    last = Judged(daily([(100, 1000), (200, 1000), (201, 1000)]), min_days=1).last
    assert last["decision"] == "keep_running"
    assert "another challenger may be better" in last["reason"]


@pytest.mark.parametrize("cell", [(0, 0), (5, 50), (100, 1000)])
def test_the_last_day_without_a_winner_is_inconclusive(cell):
    assert Judged(daily([cell, cell]), end=day(1)).last["decision"] == "inconclusive"


def test_an_open_window_has_no_units_and_no_winner():
    judged = Judged(
        daily([(0, 500), (0, 500)]), {"click": {"type": "conversion", "window": "72h"}}, min_days=0
    )
    last = judged.having(
        totals=judged.counts.totals.with_columns(units=pl.lit(0, pl.Int64), variance=pl.lit(None, pl.Float64))
    ).last
    assert (last["decision"], last["threshold_crossed"], last["days_needed"]) == ("too_early", False, 3)
    assert "no unit has completed the window" in last["reason"]


def test_one_unit_per_variant_is_too_early():
    judged = Judged(daily([(1, 1), (0, 1)]), {"click": {"type": "continuous"}}, min_days=0, min_units=0)
    assert (judged.result("control")["mean"], judged.last["p_best"], judged.last["decision"]) == (
        1,
        None,
        "too_early",
    )


def test_a_harmed_guardrail_does_not_wait_for_min_days():
    judged = Judged(
        {"click": daily([(100, 1000), (200, 1000)]), "error": daily([(20, 1000), (80, 1000)])}, **ERRORS
    )
    assert (judged.last["decision"], judged.last["leader"]) == ("keep_control", "control")
    assert "b clearly harms the guardrail error (+" in judged.last["reason"]
    assert judged.weights == {"control": 1, "b": 0}


def test_the_best_variant_still_in_the_running_ships():
    sums = {
        "click": steady(7, (100, 1000), (200, 1000), (150, 1000)),
        "error": steady(7, (20, 1000), (80, 1000), (20, 1000)),
    }
    judged = Judged(sums, **ERRORS)
    assert (judged.last["decision"], judged.last["leader"]) == ("ship", "c")
    assert "b out for harming error" in judged.last["reason"]
    assert judged.weights == pytest.approx({"control": 0.05, "b": 0, "c": 0.95})


def test_a_winner_waits_for_its_guardrails():
    last = Judged(
        {"click": steady(7, (100, 1000), (200, 1000)), "error": steady(7, (1, 10), (1, 10))}, **ERRORS
    ).last
    assert (last["decision"], last["days_needed"]) == ("keep_running", 3)
    assert "70 of the 100 units" in last["reason"]


@pytest.mark.parametrize(("converted", "decision"), [(150, "ship"), (60, "keep_control")])
def test_a_paused_variant_blocks_nothing(converted, decision):
    sums = daily([(1, 5), (1, 5), (2, 5)], *[[(100, 1000), (converted, 1000), (0, 0)]] * 6)
    assert Judged(sums, allocations=[from_day(2, control=1, b=1)]).last["decision"] == decision


def test_a_paused_variant_with_too_few_units_crosses_no_threshold():
    sums = daily([(0, 5), (0, 5), (4, 5)], [(100, 1000), (100, 1000), (0, 0)])
    judged = Judged(sums, allocations=[from_day(2, control=1, b=1)])
    assert (judged.result("c")["p_best"] > 0.95, judged.last["threshold_crossed"]) == (True, False)


def test_a_rollback_leaves_the_decision_on_the_data_so_far():
    sums = daily(*[[(100, 1000), (60, 1000)]] * 7, [(200, 2000), (0, 0)])
    judged = Judged(sums, allocations=[from_day(8, control=1)])
    assert judged.decisions[-2:] == ["keep_control"] * 2
    assert judged.weights == {"control": 1, "b": 0}
