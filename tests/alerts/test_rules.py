from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from abtransforms.alerts.news import gather
from abtransforms.alerts.rules import judge
from tests.published import day, run, select, tables


def alerts(*days):
    """The alerts that the rules raise over a run for each of these days."""
    raised = []
    for number, state in enumerate(days, 1):
        [news] = gather(tables(number, **state), day(number))
        new, resolved = judge(news, raised)
        for alert_id in resolved:
            raised[alert_id]["resolved_on"] = day(number)
        for alert in new:
            raised.append(alert | {"alert_id": len(raised), "resolved_on": None})
    return raised


def kinds(*days):
    return [(alert["day"].day, alert["kind"], alert["subject"], alert["variant"]) for alert in alerts(*days)]


def test_a_wobble_a_retry_and_a_backfill_raise_one_alert(tmp_path):
    for days, p_best in [(3, 0.96), (4, 0.94), (5, 0.96), (5, 0.96), (2, 0.96)]:
        run(tmp_path, tables(days, p_best=p_best))
    assert select(tmp_path, "select kind, variant, day from alerts") == [("threshold_crossed", "b", day(3))]


def test_only_the_newest_day_of_a_recent_experiment_is_judged(tmp_path):
    run(tmp_path, tables(14, ["recent"], "ship"), through=day(21))
    run(tmp_path, tables(14, ["stale"], "ship"), through=day(22))
    assert select(tmp_path, "select experiment, day from alerts") == [("recent", day(14))]


def test_a_check_alerts_again_once_it_has_recovered(tmp_path):
    for days, failed in enumerate([["sample_ratio"], ["sample_ratio"], [], ["sample_ratio"]], 1):
        stage = run(tmp_path, tables(days, failed=failed))
    assert select(tmp_path, "select day, resolved_on from alerts order by 1") == [
        (day(1), day(3)),
        (day(4), None),
    ]
    assert stage.figures["alerts_raised"] == 1


def test_a_name_used_again_starts_afresh(tmp_path):
    run(tmp_path, tables(decision="ship"))
    run(tmp_path, tables(decision="ship", start=day(100)))
    assert select(tmp_path, "select kind from alerts") == [("decision",), ("decision",)]


def test_a_decision_that_no_longer_holds_is_retracted_once():
    ship = {"decision": "ship"}
    assert kinds(ship, ship, {"failed": ["crossovers"]}, {}, ship, ship | {"leader": "c"}, {}) == [
        (1, "decision", "ship", "b"),
        (3, "retracted", "ship", "b"),
        (3, "check_failed", "crossovers", None),
        (6, "decision", "ship", "c"),
        (7, "retracted", "ship", "c"),
    ]


def test_a_new_leader_changes_nothing_about_other_decisions():
    for decision, variant in [("inconclusive", None), ("keep_control", "control")]:
        days = [{"decision": decision, "leader": leader} for leader in "bc"]
        assert kinds(*days) == [(1, "decision", decision, variant)]


def test_the_text_gives_the_numbers_the_day_and_the_decision():
    assert alerts({}, {"p_best": 0.962})[0]["message"].splitlines() == [
        "checkout, day 2 of 14 (2026-03-02): b is 96.2% likely to be the best on click, "
        "above the 95% threshold.",
        "Observed click: 12.00% in b (1,500 units) against 10.00% in control (1,500 units).",
        "Decision: keep running.",
        "Why: The reason.",
    ]


def test_the_controls_crossing_is_worded_as_the_challenger_losing():
    assert "b is losing on click" in alerts({"p_best": 0.97, "leader": "control"})[0]["message"]


STATES = st.fixed_dictionaries(
    {
        "decision": st.sampled_from(["too_early", "keep_running", "ship", "keep_control", "inconclusive"]),
        "leader": st.sampled_from("bc"),
        "p_best": st.sampled_from([0.6, 0.99]),
        "failed": st.sampled_from([[], [], ["crossovers"]]),
    }
)


@settings(max_examples=25)
@given(st.lists(STATES, min_size=1, max_size=6))
def test_repeating_each_run_adds_nothing_and_only_failed_checks_recur(days):
    once = [alert[1:] for alert in kinds(*days)]
    assert [alert[1:] for alert in kinds(*(state for state in days for _ in range(2)))] == once
    for (kind, *about), count in Counter(once).items():
        assert count == 1 or kind == "check_failed"
        assert kind != "retracted" or once.index(("decision", *about)) < once.index((kind, *about))
