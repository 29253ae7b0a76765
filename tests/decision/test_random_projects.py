"""What must hold of any judgement, on random projects with sparse, lopsided and broken data."""

import re

import numpy as np
import polars as pl
import pytest

from benchmarks.calibration.counts import day, sums_of, variant_names
from tests.judged import Judged, from_day

DAYS = 8
METRICS = [
    {"type": "conversion"},
    {"type": "conversion", "cuped": "7d", "goal": "minimize"},
    {"type": "count", "cuped": "7d"},
    {"type": "continuous"},
    {"type": "ratio", "numerator": "part", "denominator": "part"},
]


def random_judgement(seed):
    random = np.random.default_rng(seed)
    names = variant_names(random.integers(2, 5))
    splits = random.choice([0, 1, 1, 3], (3, len(names)))
    splits[splits.sum(axis=1) == 0] = 1
    splits = splits if random.random() < 0.7 else splits[[0, 0, 0]]
    units = np.repeat(splits, [3, 2, 3], axis=0) * random.choice([0, 1, 3, 300, 300], (DAYS, 1))
    units += (random.random(units.shape) < 0.02) * random.choice([1, 200])
    metrics = {name: METRICS[random.integers(len(METRICS))] for name in ("click", "error")}

    def draw(metric):
        rates, highest = (
            random.choice([0, 0.02, 0.3, 0.3, 5], len(names)),
            1 if metric["type"] == "conversion" else 99,
        )
        cells = [
            [
                sums_of(*np.minimum(random.poisson(rate, (2, size)), highest))
                for size, rate in zip(row, rates, strict=True)
            ]
            for row in units
        ]
        return np.moveaxis([cells], -1, 0)

    first, *later = (dict(zip(names, split.tolist(), strict=True)) for split in splits)
    return Judged(
        {name: draw(metric) for name, metric in metrics.items()},
        metrics | {"part": {"type": "count"}},
        variants=first,
        control=random.choice(names).item(),
        allocations=[from_day(4, **later[0]), from_day(6, **later[1])],
        end=day(DAYS) if random.random() < 0.5 else None,
        min_days=int(random.choice([0, 3])),
        min_units=int(random.choice([0, 100])),
        **{random.choice(["guardrails", "secondary"]).item(): ["error"]},
    )


@pytest.mark.parametrize("seed", range(25))
def test_every_judgement_is_whole_and_consistent(seed):
    judged = random_judgement(seed)
    decisions, checks = judged.tables["daily_decisions"], judged.tables["daily_checks"]
    assert decisions["day_number"].to_list() == list(range(1, DAYS + 1))
    failed = checks.group_by("day", maintain_order=True).agg((pl.col("status") == "fail").any())["status"]
    assert (decisions["decision"] == "invalid").to_list() == failed.to_list()
    assert not (decisions["threshold_crossed"] & failed).any()
    assert not any(
        re.search(r"\b(None|nan|inf)\b", text) for text in [*decisions["reason"], *checks["detail"]]
    )
    assert sum(judged.weights.values()) == pytest.approx(1)

    results = judged.tables["daily_results"]
    chances = results.drop_nulls("p_best").group_by("metric", "day").agg(pl.col("p_best").sum())["p_best"]
    assert chances.to_numpy() == pytest.approx(1)
    shipped = decisions.filter(decision="ship").select("day", "metric", variant="leader")
    assert (shipped.join(results, on=shipped.columns)["p_beats_control"] > 0.95).all(
        ignore_nulls=False
    ) is True
