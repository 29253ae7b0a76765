"""`compare` against bayesian-testing, and the time that planning takes. All are CPU seconds in one process.

python benchmarks/statistics_speed.py [UPWORTHY.parquet]
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from bayesian_testing.experiments import BinaryDataTest

from abtransforms import compare, planning
from abtransforms.config.metrics import TYPES
from abtransforms.inference.posteriors import with_posteriors

UPWORTHY = Path(__file__).parents[2] / "shared" / "data" / "upworthy.parquet"
SIZES = (10, 100, 1_000, 1_000_000, 1_000_000_000)
SAMPLING_ERROR = 0.02  # over five standard errors of a probability at their 20,000 draws


def timed(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The fastest of some runs, and the answer."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        answer = work()
        seconds.append(time.process_time() - start)
    return min(seconds), answer


def their_p_best(tests: list[list[tuple[str, int, int]]]) -> list[float]:
    answers = []
    for variants in tests:
        test = BinaryDataTest()
        for name, units, total in variants:
            test.add_variant_data_agg(name, units, total, a_prior=1, b_prior=1)
        answers += [row["prob_being_best"] for row in test.evaluate(seed=0)]
    return answers


def side_by_side(frame: pl.DataFrame, by: list[str], repeats: tuple[int, int]) -> tuple[float, float]:
    tests = [
        test.select("variant", "units", "total").rows()
        for test in (frame.partition_by(by) if by else [frame])
    ]
    ours, result = timed(partial(compare, frame, by=by), repeats[0])
    theirs, p_best = timed(partial(their_p_best, tests), repeats[1])
    np.testing.assert_allclose(p_best, result["p_best"], atol=SAMPLING_ERROR)
    return ours, theirs


def upworthy(path: Path = UPWORTHY) -> tuple[float, float]:
    """Our seconds and theirs for all of Upworthy's 4,873 tests."""
    return side_by_side(pl.read_parquet(path).sort("test"), ["test"], repeats=(3, 1))


def two_variants(units: int = 1_000_000_000, rate: float = 0.1) -> tuple[float, float]:
    """Our seconds and theirs for one open race."""
    totals = [round(units * rate + gap * (units * rate * (1 - rate)) ** 0.5) for gap in (0, 1)]
    frame = pl.DataFrame({"variant": ["a", "b"], "units": units, "total": totals})
    # Taking turns exposes both sides to the same load on the machine.
    ours, theirs = np.median([side_by_side(frame, [], (3, 3)) for _ in range(25)], axis=0)
    return float(ours), float(theirs)


def daily_run(comparisons: int = 2_200) -> float:
    """Seconds for the posteriors of a typical run: two or three variants, a third under each model."""
    generator = np.random.default_rng(0)
    test = np.repeat(np.arange(comparisons // 3), generator.integers(2, 4, comparisons // 3))
    units = np.round(10 ** generator.uniform(3, 5.3, comparisons))[test].astype(int)
    frame = pl.DataFrame({"test": test, "is_control": np.diff(test, prepend=-1) > 0, "units": units})
    frames = {
        "conversion": frame.with_columns(total=generator.binomial(units, 0.1)),
        "count": frame.with_columns(total=generator.poisson(2 * units), variance=5),
        "continuous": frame.with_columns(total=generator.normal(2 * units, 20 * units**0.5), variance=400),
    }
    return timed(
        lambda: [with_posteriors(rows, TYPES[kind](), by=["test"]) for kind, rows in frames.items()]
    )[0]


def power_grid() -> float:
    """Seconds for seven sizes up to 2,000 units by five lifts."""
    lifts, sizes = [0, 0.01, 0.02, 0.03, 0.05], [20, 50, 100, 200, 500, 1_000, 2_000]
    return timed(partial(planning.power_grid, 0.1, lifts, sizes))[0]


def large_power() -> float:
    """Seconds for ten million units a variant, at the baseline that has the most outcomes."""
    return timed(partial(planning.power, 0.5, 0.0005, 10_000_000))[0]


def main(path: Path) -> None:
    races = {f"two variants of {units:,} units": (partial(two_variants, units), 1) for units in SIZES}
    if path.exists():
        races["Upworthy's 4,873 tests"] = (partial(upworthy, path), 30)
    else:
        print(f"Upworthy is left out: {path} does not exist")
    for name, (race, target) in races.items():
        ours, theirs = race()
        print(
            f"{name:38}{ours:8.4f} s against {theirs:7.4f} s: {theirs / ours:.2f}x as fast (target {target}x)"
        )
    for name, work, aim in (
        ("2,200 comparisons, all models", daily_run, 0.1),
        ("power, 7 sizes by 5 lifts", power_grid, 0.2),
        ("power at 10,000,000 units", large_power, 2),
    ):
        print(f"{name:38}{work():8.4f} s (aim {aim} s)")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else UPWORTHY)
