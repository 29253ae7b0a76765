"""The benchmark's tables. Each function yields the rows of one."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from abtransforms.hashing import digest
from benchmarks import statistics_speed
from benchmarks.speed.harness import CLI, Timing, Trial, in_turns, timed
from benchmarks.speed.warehouse import LAST_DAY, Shape

Row = dict[str, str]
Edit = Callable[[dict[str, Any]], object]
PLAIN_SQL = Path(__file__).with_name("plain_sql.py")
MEMORY_CAP = 6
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
    once, place = replace(trial, repeats=1), [trial.warehouse, trial.last_day]

    def turn() -> list[Timing]:
        plain, whole = timed([sys.executable, script, *place]), once.from_nothing()
        trial.require_agreement(plain)
        tea = timed([sys.executable, PLAIN_SQL, *place, "--tea-tasting"])
        trial.require_agreement(tea, "mean")
        morning = once.one_more_day()
        trial.require_agreement(plain)
        job = once.one_more_day([sys.executable, "-c", DAGSTER_JOB, trial.config, trial.last_day])
        trial.require_agreement(plain)
        return [plain, whole, tea, morning, job]

    plain, whole, tea, morning, job = in_turns(turn, repeats)
    yield _faster("`run`, all days from nothing", whole, "plain SQL, last day only", plain)
    yield _faster("The same", whole, "per-unit SQL and tea-tasting, last day only", tea)
    yield _faster("`run`, one more day", morning, "plain SQL, that day", plain)
    more = f"{job.seconds - morning.seconds:.2f} s more"
    yield _row("The Dagster job, one more day", job, "the CLI", morning, more)

    light = {
        "`run`, nothing changed": trial.run(),
        "`status`": [*CLI, "status", "-c", trial.config],
        "`--help`": [*CLI, "--help"],
    }
    commands = [[sys.executable, "-c", "import duckdb, polars"], *light.values()]
    imports, *timings = in_turns(lambda: list(map(timed, commands)), 3 * repeats)
    for work, ours in zip(light, timings, strict=True):
        yield _times(work, ours, "importing duckdb and polars", imports)

    two_variants = statistics_speed.two_variants
    comparisons = {
        "`compare`, two variants of 1e9 units": two_variants,
        "The same, of 20 units": partial(two_variants, 20),
        "The same, of 1,000 units that nearly all convert": partial(two_variants, 1000, 0.995),
    }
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


def scale(bench: Bench) -> Iterator[Row]:
    usual, large = (bench.trial(users=bench.users * n) for n in (1, 10))
    before, tenfold, after = (trial.from_nothing() for trial in (usual, replace(large, repeats=1), usual))
    if tenfold.gigabytes > MEMORY_CAP:
        raise RuntimeError(f"ten times the users took {tenfold}, over the cap of {MEMORY_CAP} GB")
    around = before._replace(seconds=(before.seconds + after.seconds) / 2)
    yield _times("Ten times the users", tenfold, "the usual size", around)


def _times(work: str, ours: Timing, against: str, theirs: Timing) -> Row:
    return _row(work, ours, against, theirs, f"{ours.seconds / theirs.seconds:.2f}x the time")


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
