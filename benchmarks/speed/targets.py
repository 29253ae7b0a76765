"""abtransforms against the alternatives, and against itself on ten times the users."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from benchmarks import statistics_speed
from benchmarks.speed.bench import PLAIN_SQL, Bench, Row
from benchmarks.speed.harness import CLI, Timing, in_turns, timed

MEMORY_CAP = 6
DAGSTER_JOB = """
import sys
from abtransforms.orchestration import build_definitions
job = build_definitions(sys.argv[1]).resolve_job_def("daily_experiments")
job.execute_in_process(partition_key=sys.argv[2])
"""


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


def scale(bench: Bench) -> Iterator[Row]:
    usual, large = (bench.trial(users=bench.users * n) for n in (1, 10))
    before, tenfold = usual.from_nothing(), replace(large, repeats=1).from_nothing()
    large.require_agreement(timed([sys.executable, PLAIN_SQL, large.warehouse, large.last_day]))
    after = usual.from_nothing()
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
