"""The benchmark's tables. Each function yields the rows of one."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from statistics import median_low
from typing import Any

from abtransforms.hashing import digest
from benchmarks import statistics_speed
from benchmarks.speed.harness import CLI, Timing, Trial, timed
from benchmarks.speed.warehouse import LAST_DAY, Shape

Row = dict[str, str]
Edit = Callable[[dict[str, Any]], object]
PLAIN_SQL = Path(__file__).with_name("plain_sql.py")
DAGSTER_JOB = """
import sys
from abtransforms.orchestration import build_definitions
job = build_definitions(sys.argv[1]).resolve_job_def("daily_experiments")
job.execute_in_process(partition_key=sys.argv[2])
"""


@dataclass
class Bench:
    folder: Path
    users: int
    repeats: int
    only: str
    yardstick: Path | None

    def trial(self, **differences: Any) -> Trial:
        shape = Shape(**{"users": self.users} | differences)
        external = self.yardstick if differences.keys() <= {"users"} else None
        warehouse = self.folder / digest(shape, external)
        if not (warehouse / "experiments.yaml").exists():
            if external:
                timed([sys.executable, external / "make_warehouse.py", warehouse, "--users", shape.users])
            else:
                # In a process of its own, because later ones would inherit this one's peak of memory.
                call = f"write_warehouse(Path({str(warehouse)!r}), {shape!r})"
                timed([sys.executable, "-c", f"from benchmarks.speed.warehouse import *; {call}"])
        return Trial(warehouse, self.folder / "project", LAST_DAY, self.repeats)


def targets(bench: Bench) -> Iterator[Row]:
    trial, repeats = bench.trial(), bench.repeats
    script = bench.yardstick / "one_day.py" if bench.yardstick else PLAIN_SQL
    # In turns, since a shared machine's speed drifts from minute to minute.
    once, command = replace(trial, repeats=1), [sys.executable, script, trial.warehouse, trial.last_day]
    turns = [(timed(command), once.from_nothing()) for _ in range(repeats)]
    plain, whole = map(median_low, zip(*turns, strict=True))
    tea = timed([sys.executable, PLAIN_SQL, trial.warehouse, trial.last_day, "--tea-tasting"], repeats)
    trial.require_agreement(plain)
    trial.require_agreement(tea, "mean")
    yield _faster("`run`, all days from nothing", whole, "plain SQL, last day only", plain)
    yield _faster("The same", whole, "per-unit SQL and tea-tasting, last day only", tea)
    morning = trial.one_more_day()
    trial.require_agreement(plain)
    yield _faster("`run`, one more day", morning, "plain SQL, that day", plain)
    job = trial.one_more_day([sys.executable, "-c", DAGSTER_JOB, trial.config, trial.last_day])
    trial.require_agreement(plain)
    yield _row(
        "The Dagster job, one more day",
        job,
        "the CLI",
        morning,
        f"{job.seconds - morning.seconds:.2f} s more",
    )

    imports = timed([sys.executable, "-c", "import duckdb, polars"], 3 * repeats)
    light = {
        "`run`, nothing changed": trial.run(),
        "`status`": [*CLI, "status", "-c", trial.config],
        "`--help`": [*CLI, "--help"],
    }
    for work, command in light.items():
        ours = timed(command, 3 * repeats)
        yield _row(
            work,
            ours,
            "importing duckdb and polars",
            imports,
            f"{ours.seconds / imports.seconds:.2f}x the time",
        )

    comparisons = {"`compare`, two variants of 1e9 units": statistics_speed.two_variants}
    if statistics_speed.UPWORTHY.exists():
        comparisons["`compare`, Upworthy's 4,873 tests"] = statistics_speed.upworthy
    for work, measure in comparisons.items():
        seconds, theirs = measure()
        yield _row(
            work,
            f"{1000 * seconds:,.1f} ms",
            "bayesian-testing",
            f"{1000 * theirs:,.1f} ms",
            f"{theirs / seconds:.1f}x as fast",
        )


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
        plain = timed([sys.executable, PLAIN_SQL, trial.warehouse, trial.last_day], bench.repeats)
        whole = trial.from_nothing()
        trial.require_agreement(plain)
        morning = trial.one_more_day()
        trial.require_agreement(plain)
        yield {
            "Shape": name,
            "Plain SQL, last day": str(plain),
            "All days": str(whole),
            "One more day": str(morning),
        }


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


def scale(bench: Bench) -> Iterator[Row]:
    usual, large = (replace(bench.trial(users=bench.users * n), repeats=1).from_nothing() for n in (1, 10))
    yield _row(
        "Ten times the users",
        large,
        "the usual size",
        usual,
        f"{large.seconds / usual.seconds:.1f}x the time",
    )


def _faster(work: str, ours: Timing, against: str, theirs: Timing) -> Row:
    return _row(work, ours, against, theirs, f"{theirs.seconds / ours.seconds:.2f}x as fast")


def _row(work: str, ours: object, against: str, theirs: object, ratio: str) -> Row:
    return {
        "Work": work,
        "abtransforms": str(ours),
        "Against": against,
        "Theirs": str(theirs),
        "Result": ratio,
    }
