"""Each counting rule on a log small enough to count in your head."""

import time
from datetime import datetime

import duckdb
import pytest

from tests.logs import at, day


def cell(warehouse, metric, through=1, variant="a"):
    rows = warehouse.counts(day(through)).totals.filter(metric=metric, variant=variant, day=day(through))
    return rows.row(0, named=True)


def spend(warehouse, values, when=None, variant="a"):
    for index, value in enumerate(values):
        unit = f"{variant}{index}"
        warehouse.expose(unit, variant).event(unit, "purchase", when, value=value)


def test_events_count_from_the_instant_of_exposure(warehouse):
    warehouse.expose("early", "a").event("early", "click", at(1, "09:59:59.999999"))
    warehouse.expose("prompt", "a").event("prompt", "click", at(1, "10:00"))
    found = cell(warehouse, "click")
    assert (found["units"], found["total"]) == (2, 1)


def test_a_unit_exposed_on_three_days_is_one_unit(warehouse):
    for number in (1, 2, 3):
        warehouse.expose("u", "a", at(number, "10:00"))
    found = cell(warehouse.event("u", "purchase", at(3), value=10), "revenue", 3)
    assert (found["units"], found["total"]) == (1, 10)


def test_a_crossover_leaves_on_the_day_of_its_second_variant(warehouse):
    warehouse.expose("u", "a").event("u", "click").expose("u", "b", at(3))
    totals = warehouse.counts(day(3)).totals.filter(metric="click")
    assert totals.select("units", "total").rows() == [(1, 1), (1, 1)] + [(0, 0)] * 4


def test_missing_values_are_zero(warehouse):
    spend(warehouse, [5, None, float("nan")])
    found = cell(warehouse.expose("idle", "a"), "revenue")
    assert (found["units"], found["total"]) == (4, 5)


@pytest.mark.parametrize("mornings", [[2], [1, 2]])
def test_large_values_that_are_alike_keep_their_variance(warehouse, mornings):
    spend(warehouse, [1e9 + 1, 1e9 + 2, 1e9 + 3], at(2))
    spend(warehouse, [19.99] * 3, at(2), "b")
    assert [cell(warehouse, "revenue", through) for through in mornings][-1]["variance"] == pytest.approx(
        1, abs=1e-9
    )
    assert cell(warehouse, "revenue", 2, "b")["variance"] == 0


def test_a_huge_value_leaves_no_trace_once_it_stops_counting(warehouse):
    spend(warehouse, [0.1, 0.2, 0.3])
    warehouse.expose("bot", "a").event("bot", "purchase", value=1e15).expose("bot", "b", at(2))
    warehouse.event("a0", "purchase", at(1, "09:00"), value=1e18)
    found = cell(warehouse, "revenue", 2)
    assert (found["total"], found["variance"]) == pytest.approx((0.6, 0.01), rel=1e-9)


def test_ids_whose_hashes_collide_stay_apart(warehouse):
    ids = [
        f"aaaaaaa{chr(first)}bbbbbbb{chr(second)}" for first in range(48, 122) for second in range(48, 122)
    ]
    assert (
        duckdb.sql("select count(distinct hash(id)) from unnest(?) as ids(id)", params=[ids]).fetchall()[0][0]
        < 300
    )
    # The first day's ids have hashes of their own, and later ones clash with them and with each other.
    for number, units in enumerate([ids[:74], ids[:2000], ids[:2000], ids], 1):
        for unit in units:
            warehouse.expose(unit, "a", at(number, "10:00"))
        found = cell(warehouse.event(units[-1], "purchase", at(number), value=1), "revenue", number)
        assert (found["units"], found["total"], found["nonzero_units"]) == (
            len(units),
            number,
            number - (number > 2),
        )


@pytest.mark.parametrize("stored", ["7", "'7'", "' 7 '", "'7\u00a0'", "7.0::double", "7::utinyint"])
def test_one_id_stored_in_two_ways_is_one_unit(warehouse, stored):
    other = (
        f"select {stored} as unit_id, 'other' as experiment, 'b' as variant, timestamp '{at(1)}' as timestamp"
    )
    warehouse.config["sources"]["more"] = {"query": other}
    warehouse.config["experiments"]["other"] = warehouse.experiment | {"source": "more"}
    warehouse.expose("7", "a").expose("7 ", "a", at(2)).expose(" ", "a").expose(None, "b")
    warehouse.event(" 7", "purchase", at(1, "13:00"), value=1).event("7", "purchase", at(2), value=2)
    for number, total in ((1, 1), (2, 3)):
        found = warehouse.counts(day(number)).totals.filter(metric="revenue", day=day(number))
        assert found.select("experiment", "variant", "units", "total").rows() == [
            ("other", "a", 0, 0),
            ("other", "b", 1, total),
            ("test", "a", 1, total),
            ("test", "b", 0, 0),
        ]


@pytest.mark.parametrize("first_view", [at(1, "09:00"), at(2)], ids=["before exposure", "on an excluded day"])
def test_a_late_activation_closes_its_window_on_a_day_without_rows(warehouse, first_view):
    warehouse.config["metrics"]["click"]["window"] = "2d"
    warehouse.experiment.update(activation="view", exclude_days=[day(2)] * (first_view == at(2)))
    warehouse.expose("late", "a", at(1, "10:00")).event("late", "view", first_view)
    warehouse.event("late", "view", at(5)).event("late", "click", at(5, "13:00"))
    mornings = [cell(warehouse, "click", number) for number in range(1, 9)]
    assert [(found["units"], found["total"]) for found in mornings] == [(0, 0)] * 6 + [(1, 1)] * 2


def test_a_collation_does_not_merge_ids(warehouse):
    for source in warehouse.config["sources"].values():
        source["query"] = f"select * replace (unit_id collate nocase as unit_id) from '{source.pop('path')}'"
    warehouse.expose("ab", "a").expose("AB", "a").event("ab", "purchase", value=1)
    found = cell(warehouse, "revenue", 1)
    assert (found["units"], found["total"]) == (2, 1)


def test_a_percentile_cap_is_taken_over_the_non_zero_values_of_all_variants(warehouse):
    warehouse.config["metrics"]["revenue"]["cap"] = "p99"
    spend(warehouse, [0] * 995 + [10, 20, 1000])
    spend(warehouse, [30, 40], variant="b")
    warehouse.event("b0", "purchase", at(2), value=1e6)
    found = warehouse.counts(day(2)).totals.filter(metric="revenue", day=day(1))
    assert found["cap"].to_list() == pytest.approx([961.6, 961.6])
    assert found["total"].to_list() == pytest.approx([991.6, 70])


def test_a_unit_joins_a_windowed_metric_when_its_window_has_closed(warehouse):
    warehouse.config["metrics"]["click"]["window"] = "72h"
    warehouse.expose("midnight", "a", at(1, "00:00")).event("midnight", "click", at(4, "00:00"))
    warehouse.expose("morning", "a").event("morning", "click", at(4, "09:59"))
    totals = warehouse.counts(day(4)).totals.filter(metric="click", variant="a")
    assert totals.select("units", "total").rows() == [(0, 0), (0, 0), (1, 0), (2, 1)]


def test_days_follow_the_project_and_not_the_machine(warehouse, monkeypatch):
    warehouse.expose("u", "a", datetime(2026, 3, 24, 0, 30))
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/Los_Angeles")
        time.tzset()
        in_utc = warehouse.counts(day(24)).cohorts["day"].item()
    time.tzset()
    warehouse.config["timezone"] = "America/Los_Angeles"
    assert (in_utc, warehouse.counts(day(24)).cohorts["day"].item()) == (day(24), day(23))


def test_labels_are_text_and_never_sql(warehouse):
    name = "b'); drop table abt_variants; -- {{ 1 }} \\"
    warehouse.experiment["variants"] = {"a": 1, name: 1}
    warehouse.config["metrics"]["click"]["event"] = name
    assert cell(warehouse.expose("u", name.upper()).event("u", name), "click", variant=name)["total"] == 1


def test_padding_is_no_part_of_an_id(warehouse):
    warehouse.expose("7", "a").expose("007", "a").expose("  ", "a").expose("", "a")
    assert cell(warehouse, "click")["units"] == 2
    warehouse.expose(" 7", "a", at(2)).event("7 ", "click", at(2))
    assert (cell(warehouse, "click", 2)["units"], cell(warehouse, "click", 2)["total"]) == (2, 1)
    assert warehouse.counts(day(2)).census["rows_without_id"].sum() == 2
