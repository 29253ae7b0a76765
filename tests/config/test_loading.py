from datetime import date, timedelta

import pytest

from abtransforms import InputError
from abtransforms.config import load

BASE = """
sources:
  exposures: {path: exposures.csv}
  events: {table: events}
metrics:
  click: {type: conversion, event: click}
experiments:
  checkout:
    start: 2026-03-01
    variants: {a: 1, b: 1}
    primary: click
"""


@pytest.fixture
def loaded(tmp_path):
    def write_and_load(*replacements, more=""):
        text = BASE + more
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "experiments.yaml").write_text(text)
        return load(tmp_path / "experiments.yaml")

    return write_and_load


def test_variants_stay_the_text_that_was_typed(loaded):
    project = loaded(
        ("{a: 1, b: 1}", "{on: 1, off: 1, 010: 1, 1.10: 1, 1.1: 1, null: 1}"), more="    control: off"
    )
    assert project.experiments["checkout"].variant_names == ("on", "off", "010", "1.10", "1.1", "null")
    assert project.experiments["checkout"].control == "off"


def test_an_experiment_overrides_the_defaults_one_by_one(loaded):
    experiment = loaded(more="    min_days: 7\ndefaults: {threshold: 0.99, min_days: 3}").experiments[
        "checkout"
    ]
    assert (experiment.threshold, experiment.min_days, experiment.min_units) == (0.99, 7, 100)


def test_allocations_become_periods_that_cover_every_variant(loaded):
    project = loaded(more="    allocations: [{from: 2026-03-08, variants: {a: 10, c: 30}}]")
    shares = [period.shares for period in project.experiments["checkout"].planned_periods]
    assert shares == [{"a": 0.5, "b": 0.5, "c": 0}, {"a": 0.25, "b": 0, "c": 0.75}]


@pytest.mark.parametrize(
    ("window", "zone", "last"),
    [("1s", "UTC", 8), ("72h", "UTC", 10), ("73h", "UTC", 11), ("24h", "America/New_York", 9)],
)
def test_the_last_day_is_when_the_longest_window_closes(loaded, window, zone, last):
    project = loaded(("event: click", f"window: {window}"), more=f"    end: 2026-03-07\ntimezone: {zone}")
    assert project.last_day("checkout") == date(2026, 3, last)


def test_anchors_share_settings_between_blocks(loaded):
    project = loaded(
        ("click: {", "click: &click {"), ("experiments:", "  late: {<<: *click, window: 2d}\nexperiments:")
    )
    assert (project.metrics["late"].event, project.metrics["late"].window) == ("click", timedelta(2))


def test_paths_start_at_the_file_and_secrets_come_from_the_environment(loaded, tmp_path, monkeypatch):
    monkeypatch.setenv("PLACE", "hunter2")
    project = loaded(more="results: ${PLACE}/r.duckdb")
    assert project.results_path == tmp_path / "hunter2" / "r.duckdb"
    assert project.redact("cannot open hunter2") == "cannot open ${PLACE}"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("primary:", "primry:", "experiments.checkout: unknown key 'primry': did you mean 'primary'?"),
        ("event: click", "evnt: click", "metrics.click: unknown key 'evnt': did you mean 'event'?"),
        (
            "primary: click",
            "primary: clik",
            "experiments.checkout: unknown metric 'clik': did you mean 'click'?",
        ),
        ("type: conversion", "type: convertion", "did you mean 'conversion'?"),
        ("event: click", "source: event", "metrics.click: unknown source 'event': did you mean 'events'?"),
        (
            "event: click",
            "window: 72",
            "metrics.click.window: expected a duration such as 30m, 72h or 7d (got '72')",
        ),
        ("event: click", "delay: 7d", "`delay` needs a `window`"),
        ("event: click", "cap: 5", "unknown key 'cap'"),
        ("conversion, event: click", "count, cap: p100", "metrics.click.cap: expected a number above 0"),
        (
            "conversion, event: click",
            "ratio, numerator: click, denominator: click",
            "cannot be part of a ratio",
        ),
        ("2026-03-01", "01/03/2026", "start: expected a date such as 2026-03-01 (got '01/03/2026')"),
        ("2026-03-01", "2026-03-01\n    end: 2026-02-01", "`end` (2026-02-01) must lie in"),
        ("{a: 1, b: 1}", "{a: 1}", "2 to 50 variants, not 1"),
        ("{a: 1, b: 1}", str([f"v{n}" for n in range(51)]), "2 to 50 variants, not 51"),
        ("{a: 1, b: 1}", "{a: 1, A: 1}", "'a' and 'A' are the same label"),
        ("{a: 1, b: 1}", "{a: 1, a: 2}", "line 10: the key 'a' appears twice"),
        (
            "{a: 1, b: 1}",
            "{a: 1, b: -1}",
            "variants.b: Input should be greater than or equal to 0 (got '-1')",
        ),
        ("{a: 1, b: 1}", "{a: 1, b: 1", "line 11"),
        ("    start: 2026-03-01\n", "", "experiments.checkout.start: this key is required"),
        ("primary: click", "primary: click\n    guardrails: [click]", "listed twice"),
        ("primary: click", "primary: click\n    segments: [Unit_ID]", "the unit id cannot be a segment"),
        ("primary: click", "primary: click\n    adaptive: {}", "needs `sticky: true`"),
        ("table: events", "table: events, path: e.csv", "sources.events: give exactly one of"),
        ("table: events", "table: '${UNSET_NAME}'", "the environment variable UNSET_NAME is not set"),
        ("sources:", "timezone: Europe/Pariss\nsources:", "did you mean 'Europe/Paris'?"),
    ],
)
def test_a_mistake_is_named_with_its_place(loaded, old, new, said):
    with pytest.raises(InputError, match=r"experiments\.yaml") as raised:
        loaded((old, new))
    assert said in str(raised.value)


def test_no_message_shows_a_secret(loaded, monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2")
    for more in ("timezone: ${TOKEN}", "warehouse: 'postgresql://me:hunter2@host", "alerts: hunter2"):
        with pytest.raises(InputError) as raised:
            loaded(more=more)
        assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("#" * 5_000_000, "over the limit"),
        ("x: " + "[" * 100 + "]" * 100, "nested too deeply"),
        (
            "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "1,000,000 values",
        ),
    ],
    ids=["size", "depth", "aliases"],
)
def test_a_file_past_the_limits_is_refused(loaded, more, said):
    with pytest.raises(InputError, match=said):
        loaded(more=more)


def test_an_anchor_may_be_used_by_thousands_of_experiments(loaded):
    copies = "".join(f"  copy_{number}: *checkout\n" for number in range(2000))
    assert len(loaded(("checkout:", "checkout: &checkout"), more=copies).experiments) == 2001
