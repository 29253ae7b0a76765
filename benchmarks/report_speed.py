"""How long the report takes, as a whole process and added to a run, and how large the site is.

python benchmarks/report_speed.py
"""

import subprocess
import sys
import tempfile
import time
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import yaml

import abtransforms

START, DAYS, UNITS = date(2026, 3, 1), 28, 3_000
WRITE = """
import sys, time
from pathlib import Path
import abtransforms.inference.posteriors, abtransforms.store  # as a morning's run leaves them
started = time.perf_counter()
from abtransforms.report import write_report
write_report(abtransforms.store.Store(sys.argv[1]), Path(sys.argv[2]))
print(time.perf_counter() - started)
"""


def publish(folder: Path, experiments: int) -> Path:
    """Run experiments of 28 days, three variants, four metrics and a segment, and return the results file."""
    random = np.random.default_rng(0)
    size = experiments * UNITS
    seconds = pl.Series(random.integers(DAYS * 86_400, size=size))
    exposures = pl.DataFrame(
        {
            "unit_id": np.arange(size),
            "experiment": [f"experiment_{number}" for number in range(experiments)] * UNITS,
            "variant": random.choice(["control", "b", "c"], size),
            "device": random.choice(["desktop", "mobile", "tablet"], size),
        }
    ).with_columns(timestamp=datetime(START.year, START.month, START.day) + pl.duration(seconds=seconds))
    events = exposures.sample(2 * size, with_replacement=True, seed=0).select("unit_id", "timestamp")
    events = events.with_columns(
        event=random.choice(["order", "view", "error"], 2 * size, p=[0.1, 0.8, 0.1]),
        value=random.lognormal(3, 1, 2 * size),
    )
    exposures.write_parquet(folder / "exposures.parquet")
    events.write_parquet(folder / "events.parquet")
    plan = {"start": START, "variants": ["control", "b", "c"], "primary": "purchase", "segments": ["device"]}
    plan |= {"secondary": ["revenue", "views"], "guardrails": ["errors"]}
    config = {
        "sources": {name: {"path": f"{name}.parquet"} for name in ("exposures", "events")},
        "metrics": {
            "purchase": {"type": "conversion", "event": "order"},
            "revenue": {"type": "continuous", "event": "order"},
            "views": {"type": "count", "event": "view"},
            "errors": {"type": "count", "event": "error", "goal": "minimize"},
        },
        "experiments": dict.fromkeys(exposures["experiment"].unique(), plan),
    }
    (folder / "experiments.yaml").write_text(yaml.safe_dump(config))
    abtransforms.run(folder / "experiments.yaml", through=START + timedelta(DAYS - 1))
    return folder / "results.duckdb"


def measure(experiments: int, repeats: int = 3) -> dict[str, float]:
    """The best of `repeats` fresh processes, imports included, and the size of what they wrote."""
    with tempfile.TemporaryDirectory() as scratch:
        results, site = publish(Path(scratch), experiments), Path(scratch, "report")
        timings = [_time([sys.executable, "-c", WRITE, str(results), str(site)]) for _ in range(repeats)]
        sizes = {path: path.stat().st_size for path in site.rglob("*.*")}
    pages = [size for path, size in sizes.items() if path.parent.name == "experiments"]
    assert len(pages) == experiments
    return {
        "process_seconds": min(whole for whole, _ in timings),
        "added_seconds": min(added for _, added in timings),
        "site_mb": sum(sizes.values()) / 1e6,
        "page_kb": sum(pages) / experiments / 1e3,
    }


def _time(command: list[str]) -> tuple[float, float]:
    started = time.perf_counter()
    added = float(subprocess.check_output(command))
    return time.perf_counter() - started, added


if __name__ == "__main__":
    for count in (20, 200):
        print(f"{count} experiments:", *(f"{name} {value:.2f}" for name, value in measure(count).items()))
