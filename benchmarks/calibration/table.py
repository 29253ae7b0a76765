"""The command line of a simulation: a Markdown table of rates, and exit status 1 if one misses its target."""

import argparse
import sys

import numpy as np
import polars as pl

BATCH = 500


def rates(scenario, trial, experiments, seed=0):
    """The means of what `trial(scenario, random, experiments)` finds for each experiment."""
    random = np.random.default_rng(seed)
    sizes = np.diff([*range(0, experiments, BATCH), experiments])
    return pl.concat(trial(scenario, random, int(size)) for size in sizes).mean().row(0, named=True)


def tabulate(description, scenarios, trial, columns):
    """Each of `scenarios` has a `title`, a number of `experiments`, and `targets` as ranges by rate."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("scenarios", nargs="*", help=f"any of {', '.join(scenarios)}; by default all")
    parser.add_argument("--experiments", type=int)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    print(f"| Scenario | Experiments | {' | '.join(columns.values())} |\n|---|{'--:|' * (len(columns) + 1)}")
    misses = []
    for name in args.scenarios or scenarios:
        scenario = scenarios[name]
        experiments = args.experiments or scenario.experiments
        found = rates(scenario, trial, experiments, args.seed)
        cells = ("" if found[column] is None else f"{found[column]:.1%}" for column in columns)
        print(f"| {scenario.title} | {experiments:,} | {' | '.join(cells)} |", flush=True)
        misses += [
            f"{name}: {rate} is {found[rate]:.2%}, outside {low:.1%} to {high:.1%}"
            for rate, (low, high) in scenario.targets.items()
            if not low <= found[rate] <= high
        ]
    sys.exit("\n".join(misses) or None)
