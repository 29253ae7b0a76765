import random

import pytest

from tests.logs import day
from tests.random_logs import DAYS, change_something, randomize
from tests.reference import Reference

KEY = ["experiment", "metric", "period", "variant", "day"]


def assert_equals_reference(warehouse, counts, through):
    reference = Reference(warehouse.config, warehouse.rows)
    for frame, segment in ((counts.totals, None), (counts.segment_totals, "country")):
        published = set(frame.select("experiment", "day").rows())
        expected = {k: v for k, v in reference.totals(through, segment).items() if (k[0], k[4]) in published}
        found = {
            (*(row[name] for name in KEY), *([row["level"].lower()] if segment else [])): row
            for row in frame.to_dicts()
            if row["units"] or row["total"]
        }
        assert found.keys() == expected.keys()
        for key, moments in expected.items():
            # Only skew is judged by the cubes, so they need not be exact beside the largest value.
            assert found[key]["cubed_deviations"] == pytest.approx(
                moments.pop("cubed_deviations"), rel=1e-6, abs=10
            )
            # Segments are exploratory, and their sums are not counted again when they cancel.
            tolerance = 1e-4 if segment else 1e-9
            for name, value in moments.items():
                close = value if value is None else pytest.approx(value, rel=1e-9, abs=tolerance)
                assert found[key][name] == close, (key, name)

    for name in warehouse.config["experiments"]:
        units = list(reference.units(name, through))
        cohorts = counts.cohorts.filter(experiment=name)
        assert cohorts["crossovers"].sum() == sum(unit["crossed"] for unit in units)
        assert cohorts["units"].sum() == sum(not unit["crossed"] for unit in units)


@pytest.mark.parametrize("seed", range(40))
def test_random_logs_are_counted_as_the_reference_counts_them(warehouse, seed):
    randomize(warehouse, random.Random(seed))
    assert_equals_reference(warehouse, warehouse.counts(day(DAYS)), day(DAYS))


@pytest.mark.parametrize("seed", range(100, 116))
def test_every_morning_of_a_random_history_equals_the_reference(warehouse, seed):
    rng = random.Random(seed)
    dated = randomize(warehouse, rng)
    if seed % 4 == 0:
        for source in warehouse.config["sources"].values():
            source["query"] = f"from read_parquet('{source.pop('path')}')"
    through = 4
    while through <= DAYS:
        assert_equals_reference(warehouse, warehouse.counts(day(through)), day(through))
        change_something(warehouse, rng, dated)
        through += rng.choice([0, 1, 1, 1, 2])
