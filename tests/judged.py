"""One experiment, given as daily totals, and the tables that judging it gives."""

from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.calibration.counts import counts_of, day, flags, judge, project_of, variant_names


def daily(*days):
    """The sums of a conversion metric, from a list of (converted, units) for each variant on each day."""
    return flags(*np.moveaxis(np.array([days]), -1, 0))


def steady(days, *variants):
    return daily(*[variants] * days)


def from_day(number, **weights):
    return {"from": day(number), "variants": weights}


class Judged:
    """`sums` are those of the primary metric, `click`, or a dict of them for each of `metrics`."""

    def __init__(self, sums, metrics=None, served=None, **settings):
        sums = sums if isinstance(sums, dict) else {"click": sums}
        metrics = {name: {"type": "conversion"} for name in sums} | (metrics or {})
        primary = next(iter(sums))
        defaults = {"variants": variant_names(sums[primary].shape[-1]), "primary": primary}
        self.project = project_of(1, metrics, defaults | settings)
        self.counts = counts_of(self.project, sums, served)
        self.tables = judge(self.project, self.counts)

    def adding(self, table, *rows):
        """Judge again with more rows in one frame of the counts. Numbers left out are 0."""
        old = getattr(self.counts, table)
        zeros = {name: 0 if kind.is_numeric() else None for name, kind in old.schema.items()}
        return self.having(
            **{table: pl.concat([old, pl.DataFrame([zeros | row for row in rows], old.schema)])}
        )

    def having(self, **frames):
        self.counts = replace(self.counts, **frames)
        self.tables = judge(self.project, self.counts)
        return self

    @property
    def decisions(self):
        return self.tables["daily_decisions"]["decision"].to_list()

    @property
    def last(self):
        return self.tables["daily_decisions"].row(-1, named=True)

    @property
    def weights(self):
        return dict(self.tables["next_allocation"].select("variant", "weight").iter_rows())

    def result(self, variant, metric=None):
        rows = self.tables["daily_results"].filter(variant=variant, metric=metric or self.last["metric"])
        return rows.sort("day").row(-1, named=True)

    def statuses(self, check):
        return self.tables["daily_checks"].filter(check_name=check)["status"].to_list()

    def check(self, name):
        return self.tables["daily_checks"].filter(check_name=name).row(-1, named=True)
