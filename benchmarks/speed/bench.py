"""What the benchmark's tables share: its settings, and a trial on a warehouse of any shape."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from abtransforms.hashing import digest
from benchmarks.speed.harness import Trial, timed
from benchmarks.speed.warehouse import LAST_DAY, Shape

Row = dict[str, str]
PLAIN_SQL = Path(__file__).with_name("plain_sql.py")


@dataclass
class Bench:
    folder: Path
    users: int
    repeats: int
    only: str
    yardstick: Path | None

    def trial(self, **differences: Any) -> Trial:
        shape = Shape(**{"users": self.users} | differences)
        external = None if differences else self.yardstick
        warehouse = self.folder / digest(shape, external)
        if not (warehouse / "experiments.yaml").exists():
            if external:
                timed([sys.executable, external / "make_warehouse.py", warehouse, "--users", shape.users])
            else:
                # In a process of its own, because later ones would inherit this one's peak of memory.
                call = f"write_warehouse(Path({str(warehouse)!r}), {shape!r})"
                timed([sys.executable, "-c", f"from benchmarks.speed.warehouse import *; {call}"])
        return Trial(warehouse, self.folder / "project", LAST_DAY, self.repeats)
