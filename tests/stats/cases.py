"""Comparisons that are hard to integrate: chosen ones, and seeded random ones of every size."""

import numpy as np

from abtransforms.stats.distributions import MODELS
from abtransforms.stats.summary import describe, exact_lifts, exact_ranks

CHOSEN = [
    ("beta", [[0.5, 0.5], [0.5, 0.5]]),
    ("beta", [[0.5, 1.5], [1e9 + 0.5, 0.5]]),
    ("beta", [[1, 80], [80, 1]]),
    ("beta", [[1, 1e8], [1, 9e8]]),
    ("beta", [[1e8, 1], [9e8, 1]]),
    ("beta", [[5e8, 5e8 + 2e4], [5e8, 5e8 - 2e4]]),
    ("beta", [[1e9, 1e9 - 3], [1, 4]]),
    ("beta", [[39, 7], [701480638, 95332777]]),
    ("beta", [[12.1, 1584903.1], [0.1, 536268.1]]),
    ("gamma", [[0.5, 1e9], [1, 1e9]]),
    ("gamma", [[1e9, 0.5], [1e9, 1]]),
    ("gamma", [[1e7, 1e7 + 5e3], [1e6, 1e6]]),
    ("gamma", [[1e12, 1e12 + 1e6], [1e9, 1e9]]),
    ("student_t", [[1, 1], [1, 2], [1, 0.5]]),
    ("student_t", [[2, 3], [-1, 2], [4, 0.5]]),
    ("student_t", [[1, 1e9], [5, 5.5], [2, 1e-4]]),
    ("student_t", [[999, 999], [0, 0.3], [0.2, 0.2]]),
    ("student_t", [[30, 1e6], [0.1, -0.01], [0.2, 1e-3]]),
    ("student_t", [[3, 3], [2.9e6, 3.8e6], [2.2e4, 1.3e4]]),
    ("student_t", [[500, 500], [1e9, 1e9 + 0.05], [0.04, 0.04]]),
]


def random_parameters(generator, model, variants):
    """Units from 0 to 1e9, alike or wildly unequal, with means close enough for the race to be open."""
    smallest = generator.uniform(-0.3, 8.5)
    exponents = generator.uniform(*generator.choice([(-0.3, 9), (smallest, smallest + 0.5)]), variants)
    units, noise = np.floor(10**exponents), generator.normal(size=variants)
    prior = generator.choice([1, 1, 0.5])
    if model == "beta":
        rate = generator.choice([generator.random(), 10 ** generator.uniform(-8, 0)])
        rate = generator.choice([rate, rate, 1 - rate])
        total = np.round(units * rate + noise * np.sqrt(units * rate * (1 - rate) + 0.3)).clip(0, units)
        return [prior + total, prior + units - total]
    if model == "gamma":
        expected = (units + 1) * 10 ** generator.uniform(-6, 2)
        return [prior + np.round(expected + noise * np.sqrt(expected + 0.3)).clip(0), units + 1]
    scale = 10 ** generator.uniform(-2, 4) * generator.uniform(0.5, 2, variants) / np.sqrt(units + 2)
    centre = generator.choice([-1, 1]) * scale[0] * 10 ** generator.uniform(-1, 3)
    return [units + 1, centre + noise * scale, scale]


def oracle_cases():
    generator = np.random.default_rng(0)
    drawn = [
        (model, [values.tolist() for values in random_parameters(generator, model, variants)])
        for variants in [2] * 16 + [3] * 3 + [5]
        for model in MODELS
    ]
    for number, (model, parameters) in enumerate(CHOSEN + drawn):
        yield {"model": model, "parameters": parameters, "direction": -1 if number % 4 == 3 else 1}


def summarise(model, parameters, direction=1):
    """The product's statistics for one comparison."""
    posterior = MODELS[model](*(np.array([values], dtype=float) for values in parameters))
    with np.errstate(all="ignore"):
        found = describe(posterior) | exact_ranks(posterior, direction) | exact_lifts(posterior)
    return {name: values[0] for name, values in found.items()}
