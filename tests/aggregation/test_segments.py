import polars as pl
from polars.testing import assert_frame_equal

from tests.logs import at, day


def crowd(warehouse, country, units, number=1):
    for index in range(units):
        unit = f"{country}/{number}/{index}"
        warehouse.expose(unit, "ab"[index % 2], at(number, "10:00"), country=country)
        warehouse.event(unit, "purchase", at(number), value=index)


def test_rare_levels_are_merged_by_what_was_known_on_each_day(warehouse):
    warehouse.experiment["segments"] = ["Country"]
    for index in range(25):
        crowd(warehouse, f"C{index:02}", 30 - index)
    crowd(warehouse, None, 1)
    crowd(warehouse, "c24", 50, number=2)
    counts = warehouse.counts(day(2))

    first, second = (set(counts.segment_totals.filter(day=day(number))["level"]) for number in (1, 2))
    assert first == {"(missing)", "(other)", *(f"C{index:02}" for index in range(19))}
    assert second == first - {"C18"} | {"C24"}
    keys = ["metric", "variant", "day"]
    summed = counts.segment_totals.group_by(keys).agg(pl.col("units", "total").sum())
    assert_frame_equal(summed, counts.totals.select(summed.columns), check_row_order=False)


def test_a_unit_keeps_the_level_of_its_first_exposure(warehouse):
    warehouse.experiment["segments"] = ["country"]
    warehouse.expose("u", "a", at(1, "11:00"), country="de").expose("u", "a", at(1, "10:00"), country="us")
    assert warehouse.counts(day(1)).segment_units.select("level", "variant", "units").rows() == [
        ("us", "a", 1),
        ("us", "b", 0),
    ]
