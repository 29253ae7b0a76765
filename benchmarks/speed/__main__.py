"""Time abtransforms beside the alternatives, check that the answers agree, and print Markdown tables.

python -m benchmarks.speed [targets] [scale] [features] [shapes] [finished]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.speed.bench import Bench
from benchmarks.speed.targets import scale, targets
from benchmarks.speed.variations import features, finished, shapes

# Each yields the rows of one table.
SECTIONS = {section.__name__: section for section in (targets, scale, features, shapes, finished)}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument(
    "sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; by default all"
)
parser.add_argument("--folder", type=Path, help="keep the simulated warehouses here, for the next time")
parser.add_argument("--users", type=int, default=1_000_000)
parser.add_argument("--repeats", type=int, default=3, help="the median of this many runs is reported")
parser.add_argument("--only", default="", help="only the features and shapes whose names hold this text")
parser.add_argument(
    "--yardstick",
    type=Path,
    help="a folder whose make_warehouse.py and one_day.py replace the built-in ones at the usual shape",
)
arguments = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    folder = (arguments.folder or Path(scratch)).absolute()
    bench = Bench(folder, arguments.users, arguments.repeats, arguments.only, arguments.yardstick)
    for name in arguments.sections or SECTIONS:
        for index, row in enumerate(SECTIONS[name](bench)):
            heading = [row.keys(), ["---"] * len(row)] if index == 0 else []
            for cells in (*heading, row.values()):
                print(f"| {' | '.join(cells)} |", flush=True)
        print()
