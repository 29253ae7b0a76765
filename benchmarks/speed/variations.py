"""What each feature costs, and other shapes of warehouse and project."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from benchmarks.speed.bench import PLAIN_SQL, Bench, Row
from benchmarks.speed.harness import Timing, Trial, in_turns, timed
from benchmarks.speed.warehouse import LAST_DAY

Edit = Callable[[dict[str, Any]], object]


def features(bench: Bench) -> Iterator[Row]:
    def on_metrics(*names: str, **settings: Any) -> Edit:
        return lambda project: [project["metrics"][name].update(settings) for name in names]

    def on_experiments(**settings: Any) -> Edit:
        return lambda project: [experiment.update(settings) for experiment in project["experiments"].values()]

    def with_ratio(project: dict[str, Any]) -> None:
        project["metrics"]["per_view"] = {
            "type": "ratio",
            "numerator": "revenue",
            "denominator": "page_views",
        }
        on_experiments(guardrails=["per_view"])(project)

    ramp = [{"from": LAST_DAY - timedelta(17), "variants": {"v0": 1, "v1": 1}}]
    edits: dict[str, Edit] = {
        "None": lambda project: None,
        "CUPED on all four metrics": on_metrics(
            "click", "purchase_72h", "page_views", "revenue", cuped="14d"
        ),
        "A ratio: revenue per page view": with_ratio,
        "A fixed cap on revenue": on_metrics("revenue", cap=500),
        "A percentile cap on revenue": on_metrics("revenue", cap="p99"),
        "A delayed window on clicks": on_metrics("click", delay="7d", window="1d"),
        "Activation": on_experiments(activation="page_view"),
        "A segment of 30 levels": on_experiments(segments=["country"]),
        "An allocation and an excluded day": on_experiments(
            allocations=ramp, exclude_days=[LAST_DAY - timedelta(22)]
        ),
    }
    without: list[Timing] = []
    for name, edit in edits.items():
        if bench.only in name or not without:
            trial = replace(bench.trial(countries=30), edit=edit)
            timings = [trial.from_nothing(), trial.one_more_day()]
            without = without or timings
            cells = [
                f"{a.seconds:.2f} s ({a.seconds / b.seconds:.2f}x)"
                for a, b in zip(timings, without, strict=True)
            ]
            yield dict(
                zip(["Feature, in every experiment", "All days", "One more day"], [name, *cells], strict=True)
            )


def shapes(bench: Bench) -> Iterator[Row]:
    differences: dict[str, dict[str, Any]] = {
        "10,000 users": {"users": 10_000},
        "1,000 small experiments": {"experiments": 1000},
        "One experiment with 50 variants": {"experiments": 1, "variants": 50},
        "365 days": {"days": 365},
        "40 metrics": {"metrics": 40},
        "Integer ids": {"integer_ids": True},
        "A bot with a million events": {"bot_events": 1_000_000},
        "One large unsorted file": {"layout": "unsorted"},
        "CSV": {"layout": "csv"},
        "A DuckDB table": {"layout": "table"},
        "4,000 small files": {"layout": "hourly"},
    }
    for name in filter(lambda name: bench.only in name, differences):
        trial = bench.trial(**differences[name])
        plain, whole, morning = in_turns(partial(_shape_turn, replace(trial, repeats=1)), bench.repeats)
        yield {
            "Shape": name,
            "Plain SQL, last day": str(plain),
            "All days": str(whole),
            "Difference": f"{whole.seconds - plain.seconds:+.1f} s",
            "One more day": str(morning),
        }


def _shape_turn(trial: Trial) -> list[Timing]:
    plain, whole = timed([sys.executable, PLAIN_SQL, trial.warehouse, trial.last_day]), trial.from_nothing()
    trial.require_agreement(plain)
    morning = trial.one_more_day()
    trial.require_agreement(plain)
    return [plain, whole, morning]


def finished(bench: Bench) -> Iterator[Row]:
    def with_finished(count: int) -> Edit:
        past = {"start": LAST_DAY - timedelta(87), "end": LAST_DAY - timedelta(60)}
        return lambda project: project["experiments"].update(
            {f"past_{index}": project["experiments"]["exp_0"] | past for index in range(count)}
        )

    for count in (0, 1000):
        trial = replace(bench.trial(), edit=with_finished(count))
        # The first run computes the finished ones, and the second clears them out of the cache.
        morning = trial.one_more_day(runs_before=2)
        idle = timed(trial.run(), bench.repeats)
        yield {
            "Finished experiments": f"{count:,}",
            "One more day": str(morning),
            "Nothing changed": str(idle),
        }
