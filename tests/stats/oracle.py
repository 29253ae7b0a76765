"""The same statistics at 30 digits with mpmath, sharing no code with the product.

Each CDF is a table of small integrals of the textbook density. SciPy only suggests where to cut.
A case takes seconds, so `python -m tests.stats.oracle` stores the answers for the tests to read.
"""

import bisect
import itertools
import json
from pathlib import Path

import mpmath as mp
import numpy as np
from mpmath.calculus.quadrature import GaussLegendre
from scipy import special

mp.mp.dps = 30
STORED = Path(__file__).with_name("oracle_values.jsonl")
RULE = GaussLegendre(mp.mp).calc_nodes(3, 110)  # 12 nodes
TAILS = special.ndtr(np.arange(-8.5, 0.1, 0.5))


def nodes(cuts):
    for low, high in itertools.pairwise(sorted(set(cuts))):
        yield from (((low + high + (high - low) * x) / 2, (high - low) * w / 2) for x, w in RULE)


class Variable:
    """A density over z, where the variable's value is `value(z)`."""

    def tabulate(self, cuts):
        self.cuts = sorted({mp.mpf(float(cut)) for cut in cuts})
        pieces = [self.mass(*pair) for pair in itertools.pairwise(self.cuts)]
        self.table = [0, *itertools.accumulate(pieces)]
        assert abs(self.table[-1] - 1) < 1e-14, self.table[-1]

    def mass(self, low, high):
        return mp.fsum(weight * self.density(z) for z, weight in nodes([low, high]))

    def cdf(self, z):
        if not self.cuts[0] < z < self.cuts[-1]:
            return mp.mpf(z > self.cuts[0])
        piece = bisect.bisect(self.cuts, z) - 1
        return self.table[piece] + self.mass(self.cuts[piece], z)

    def quantile(self, level):
        piece = bisect.bisect(self.table, level)
        bracket = self.cuts[piece - 1], self.cuts[piece]
        return self.value(mp.findroot(lambda z: self.cdf(z) - level, bracket, solver="anderson", tol=1e-36))


def with_even_steps(cuts):
    steps = np.arange(-60, 60, 1.5)
    return [*cuts, *steps[(steps > min(cuts)) & (steps < max(cuts))]]


class Beta(Variable):
    def __init__(self, alpha, beta):
        self.a, self.b = mp.mpf(alpha), mp.mpf(beta)
        self.mean, self.constant = self.a / (self.a + self.b), mp.log(mp.beta(self.a, self.b))
        left, right = special.betaincinv(alpha, beta, TAILS), special.betaincinv(beta, alpha, TAILS[:-1])
        self.tabulate(with_even_steps([*special.logit(left), *-special.logit(right)]))

    def density(self, z):
        return mp.exp(self.a * z - (self.a + self.b) * mp.log(1 + mp.exp(z)) - self.constant)

    def value(self, z):
        return 1 / (1 + mp.exp(-z))

    def place(self, value):
        return mp.inf if value >= 1 else mp.log(value / (1 - value))


class Gamma(Variable):
    value, place = staticmethod(mp.exp), staticmethod(mp.log)

    def __init__(self, shape, rate):
        self.a, self.b = mp.mpf(shape), mp.mpf(rate)
        self.mean, self.constant = self.a / self.b, mp.loggamma(self.a) - self.a * mp.log(self.b)
        cuts = [*special.gammaincinv(shape, TAILS), *special.gammainccinv(shape, TAILS[:-1])]
        self.tabulate(with_even_steps(np.log(np.array(cuts) / rate)))

    def density(self, z):
        return mp.exp(self.a * z - self.b * mp.exp(z) - self.constant)


class StudentT(Variable):
    value = place = staticmethod(mp.mpf)

    def __init__(self, degrees, centre, scale):
        self.n, self.mean, self.s = map(mp.mpf, (degrees, centre, scale))
        self.constant = 1 / (self.s * mp.sqrt(self.n) * mp.beta(self.n / 2, 0.5))
        # Far enough for the tails to hold none of the mean either, where there is one.
        last = np.arccosh(np.exp(40 / (degrees - 1 or 1)))
        steps = np.sqrt(degrees) * np.sinh(np.linspace(0, last, max(14, int(last / 0.55))))
        self.tabulate([*(centre - scale * steps), *(centre + scale * steps)])

    def density(self, z):
        return self.constant * (1 + ((z - self.mean) / self.s) ** 2 / self.n) ** (-(self.n + 1) / 2)


def ranks(variables, direction):
    p_best, p_beats, best = [0] * len(variables), [0] * len(variables), 0
    for z, weight in nodes([cut for variable in variables for cut in variable.cuts]):
        worse = [variable.cdf(z) if direction > 0 else 1 - variable.cdf(z) for variable in variables]
        for index, variable in enumerate(variables):
            mass = weight * variable.density(z)
            wins = mass * mp.fprod(worse[:index] + worse[index + 1 :])
            p_best[index] += wins
            p_beats[index] += mass * worse[0]
            best += wins * (variable.value(z) - variables[0].mean)
    losses = [direction * (best + variables[0].mean - variable.mean) for variable in variables]
    has_mean = all(getattr(variable, "n", 2) > 1 for variable in variables)
    return {
        "p_best": p_best,
        "p_beats_control": [None, *p_beats[1:]],
        "expected_loss": losses if has_mean else [None] * len(variables),
    }


def lift_cdf(control, challenger, lift):
    theirs = [challenger.value(cut) for cut in challenger.cuts]
    cuts = [control.place(value / (1 + lift)) for value in theirs]
    if isinstance(control, StudentT):
        cuts += [0, *(value / (1 - lift) for value in theirs)]
    chance = 0
    for z, weight in nodes(control.cuts + [cut for cut in cuts if control.cuts[0] < cut < control.cuts[-1]]):
        value = control.value(z)
        chance += weight * control.density(z) * challenger.cdf(challenger.place(value + lift * abs(value)))
    return chance


def lift_quantile(control, challenger, level, near):
    """One secant step, which from within 1e-8 of the root leaves an error far below 1e-13."""
    low = mp.mpf(near)
    high = low + mp.mpf(1e-14) * max(1, abs(low))
    at_low, at_high = (lift_cdf(control, challenger, lift) for lift in (low, high))
    return low + (level - at_low) * (high - low) / (at_high - at_low)


def answers(model, parameters, direction, near):
    """Every statistic of one comparison. Lifts are the first challenger's, refined from `near`."""
    family = {"beta": Beta, "gamma": Gamma, "student_t": StudentT}[model]
    variables = [family(*own) for own in zip(*parameters, strict=True)]
    found = ranks(variables, direction)
    for name, level in (("mean_low", "0.025"), ("mean_high", "0.975")):
        found[name] = [variable.quantile(mp.mpf(level)) for variable in variables]
    for name, level in (("lift", "0.5"), ("lift_low", "0.025"), ("lift_high", "0.975")):
        found[name] = [None, lift_quantile(*variables[:2], mp.mpf(level), near[name][1])]
    return {name: [None if x is None else float(x) for x in values] for name, values in found.items()}


if __name__ == "__main__":
    from tests.stats.cases import oracle_cases, summarise

    with STORED.open("w") as file:
        for case in oracle_cases():
            print(
                json.dumps(case | {"answers": answers(**case, near=summarise(**case))}), file=file, flush=True
            )
