"""Whole processes, timed, on a project that reads a warehouse and writes somewhere else."""

import json
import math
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from statistics import median_low
from typing import Any, NamedTuple

import yaml

CLI = [sys.executable, "-m", "abtransforms"]


class Timing(NamedTuple):
    seconds: float
    gigabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def timed(command: list[Any], repeats: int = 1, before: Callable[[], object] = lambda: None) -> Timing:
    """The median run of a command. `before` prepares each run, and is not timed."""
    timings = []
    for _ in range(repeats):
        before()
        began = time.perf_counter()
        with subprocess.Popen(
            list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as process:
            output = process.stdout.read() if process.stdout else ""
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"failed with status {status}: {command}")
        timings.append(Timing(time.perf_counter() - began, usage.ru_maxrss / 2**20, output))
    return median_low(timings)


def in_turns(turn: Callable[[], list[Timing]], repeats: int) -> list[Timing]:
    """The median of each thing that a turn times. A shared machine's speed drifts, and so it does for all."""
    return [median_low(timings) for timings in zip(*(turn() for _ in range(repeats)), strict=True)]


@dataclass
class Trial:
    """abtransforms on a warehouse. `edit` may change the warehouse's configuration."""

    warehouse: Path
    folder: Path
    last_day: date
    repeats: int
    edit: Callable[[dict[str, Any]], object] = lambda project: None

    @property
    def config(self) -> Path:
        return self.folder / "experiments.yaml"

    def reset(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        project = yaml.safe_load((self.warehouse / "experiments.yaml").read_text())
        for block in (project, *project["sources"].values()):
            block.update(
                {key: str(self.warehouse / block[key]) for key in ("path", "warehouse") if key in block}
            )
        self.edit(project)
        self.config.write_text(yaml.safe_dump(project, sort_keys=False))

    def run(self, day: date | None = None) -> list[Any]:
        return [*CLI, "run", "-c", self.config, "--through", day or self.last_day]

    def from_nothing(self) -> Timing:
        return timed(self.run(), self.repeats, self.reset)

    def one_more_day(self, command: list[Any] | None = None, runs_before: int = 1) -> Timing:
        """The last day, after the days before it. Where files are daily, the last day's are new."""

        def yesterday() -> None:
            self.reset()
            late = list(self.warehouse.glob(f"*/{self.last_day}*.parquet"))
            for path in late:
                path.rename(path.with_suffix(".late"))
            try:
                for days in range(runs_before, 0, -1):
                    timed(self.run(self.last_day - timedelta(days)))
            finally:
                for path in late:
                    path.with_suffix(".late").rename(path)

        return timed(command or self.run(), self.repeats, yesterday)

    def results(self, columns: str) -> dict[tuple[Any, ...], list[Any]]:
        sql = f"select experiment, metric, variant, {columns} from latest_results where units > 0"
        rows = [
            list(row.values())
            for row in json.loads(timed([*CLI, "query", "-c", self.config, "--format", "json", sql]).output)
        ]
        return {tuple(row[:3]): row[3:] for row in rows}

    def require_agreement(self, other: Timing, columns: str = "units, total, variance") -> None:
        ours, theirs = self.results(columns), json.loads(other.output)
        if not theirs:
            raise RuntimeError("there is nothing to compare with")
        for row in theirs:
            pairs = zip(ours[tuple(row[:3])], row[3:], strict=True)
            if not all(a == b or math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-12) for a, b in pairs):
                raise RuntimeError(f"the answers differ: {row} against {ours[tuple(row[:3])]}")
