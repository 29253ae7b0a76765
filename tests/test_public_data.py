"""Public experiments, each analysed from a configuration alone, against the counts known for them."""

import json
import subprocess
import sys
from datetime import date

import pytest

import abtransforms
from tests.logs import table


@pytest.fixture
def analyse(tmp_path, shared, monkeypatch):
    monkeypatch.setenv("DATA", str(shared / "data"))

    def run(config):
        (tmp_path / "experiments.yaml").write_text(config)
        decision = abtransforms.run(tmp_path / "experiments.yaml").row(0, named=True)
        results = table(tmp_path / "results.duckdb", "latest_results")
        return decision, {
            (m, v): (total, units)
            for m, v, total, units in results["metric", "variant", "total", "units"].rows()
        }

    return run


def test_open_bandit(analyse):
    decision, totals = analyse("""
        sources:
          exposures: &log
            path: ${DATA}/open_bandit.csv.gz
            columns: {unit_id: impression_id, variant: policy, experiment: null}
          events: {<<: *log, where: click = 1}
        metrics: {click: {type: conversion}}
        experiments:
          policy: {start: 2019-11-24, end: 2019-11-30, variants: [random, bts], primary: click}
    """)
    assert totals == {("click", "random"): (38, 10_000), ("click", "bts"): (42, 10_000)}
    assert decision["decision"] == "inconclusive"


def test_adsmart_is_invalid_for_its_first_day(analyse):
    decision, totals = analyse("""
        sources:
          exposures: &log
            path: ${DATA}/adsmart.csv.gz
            columns: {unit_id: auction_id, variant: experiment, experiment: null, timestamp: date}
          events: {<<: *log, where: yes = 1}
        metrics: {aware: {type: conversion}}
        experiments:
          ad: {start: 2020-07-03, end: 2020-07-10, variants: [control, exposed], primary: aware}
    """)
    assert totals == {("aware", "control"): (264, 4071), ("aware", "exposed"): (308, 4006)}
    assert (decision["decision"], round(decision["srm_p_value"], 2)) == ("invalid", 0.47)
    assert "2020-07-03" in decision["reason"]


@pytest.mark.parametrize(
    ("file", "column"), [("homepage_actions", "timestamp"), ("homepage_actions_dates_only", "date")]
)
def test_homepage_actions_has_a_winner_that_cannot_be_trusted(analyse, tmp_path, file, column):
    decision, totals = analyse(f"""
        sources:
          exposures: &log
            path: ${{DATA}}/{file}.csv
            columns: {{unit_id: id, variant: group, experiment: null, event: action, timestamp: {column}}}
            where: action = 'view'
          events: {{<<: *log, where: null}}
        metrics: {{click: {{type: conversion, event: click}}}}
        experiments:
          home: {{start: 2016-09-24, end: 2017-01-18, variants: [control, experiment], primary: click}}
    """)
    assert totals == {("click", "control"): (932, 3332), ("click", "experiment"): (928, 2996)}
    assert (decision["decision"], decision["threshold_crossed"]) == ("invalid", False)
    assert decision["srm_p_value"] == pytest.approx(2.4e-5, rel=0.02)
    assert table(tmp_path / "results.duckdb", "latest_results")["p_best"].max() == pytest.approx(
        0.9956, abs=5e-5
    )


def test_optimizely_gives_the_vendors_own_results(analyse):
    _, totals = analyse("""
        sources:
          exposures:
            path: ${DATA}/optimizely/decisions.parquet
            columns: {unit_id: visitor_id, experiment: experiment_id, variant: variation_id}
          events:
            path: ${DATA}/optimizely/events.parquet
            columns: {unit_id: visitor_id, event: event_name, value: revenue}
        metrics:
          buyers: {type: conversion, event: purchase}
          electronics: {type: continuous, event: purchase, where: "tags['category'] = 'electronics'"}
        experiments:
          18786493712:
            start: 2020-09-14
            end: 2020-09-14
            variants: [18802093142, 18817551468, 18818611832]
            primary: buyers
            secondary: [electronics]
    """)
    assert sorted(totals.values()) == [
        *[(163, 3304), (169, 3367), (223, 3329)],
        *[(14_499_837, 3304), (14_959_831, 3367), (19_899_777, 3329)],
    ]


def test_every_day_equals_plain_sql_for_that_day(tmp_path, shared):
    def yardstick(script, *arguments):
        command = [sys.executable, shared / "yardstick" / script, tmp_path, *arguments]
        return subprocess.run(command, check=True, capture_output=True).stdout

    yardstick("make_warehouse.py", "--users=8000", "--experiments=8", "--days=8")
    abtransforms.run(tmp_path / "experiments.yaml", through=date(2026, 3, 8))
    results = table(tmp_path / "results.duckdb", "daily_results")
    for day in (date(2026, 3, number) for number in (1, 4, 5, 8)):
        rows = results.filter(results["units"] > 0, day=day)
        expected = json.loads(yardstick("one_day.py", str(day)))
        assert rows["experiment", "metric", "variant", "units"].rows() == [tuple(row[:4]) for row in expected]
        assert rows["total", "variance"].rows() == [
            pytest.approx(tuple(row[4:]), rel=1e-9) for row in expected
        ]
