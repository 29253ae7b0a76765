from datetime import UTC, datetime, timedelta
from itertools import product
from zoneinfo import ZoneInfo

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abtransforms.sources.columns import Column
from abtransforms.sources.stamps import Stamps


@settings(max_examples=15)
@given(st.integers(400_000_000, 2_100_000_000))
def test_every_spelling_of_an_instant_agrees(seconds):
    instant = datetime.fromtimestamp(seconds, UTC)
    local = instant.astimezone(ZoneInfo("Asia/Kolkata"))
    forms = ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M:%S", "%b %d, %Y %I:%M:%S %p", "%Y%m%d%H%M%S"]
    forms += ["%d.%m.%Y %I:%M:%S %p", "%Y-%m-%dT%H:%M:%S.%f", "%Y/%m/%d %H:%M:%S", "%d-%m-%Y %H:%M:%S"]
    texts = [instant.isoformat(), local.isoformat(), f"{instant:%FT%T}Z", *map(local.strftime, forms)]
    texts += [str(seconds * 1000**power) for power in range(4)]
    rows = Stamps("Asia/Kolkata", "UTC", "dmy").stamped("select unnest(?) as ts", Column("ts", "text", "ts"))
    with duckdb.connect() as connection:
        found = connection.execute(f"select distinct abt_stamp from ({rows})", [texts]).fetchall()
    assert found == [(seconds * 10**6,)]


@pytest.mark.parametrize(("order", "start"), [("dmy", "%-d/%-m/"), ("mdy", "%-m/%-d/"), ("dmy", "%d.%m.")])
def test_every_day_of_a_year_with_short_and_long_years(order, start):
    times = [datetime(2020, 1, 1) + timedelta(hours=25 * index) for index in range(352)]
    clocks = ["", " %-H:%M", " %T", " %-I:%M %p", " %I:%M:%S %p"]
    pairs = [
        (time.strftime(start + year + clock), time if clock else time.replace(hour=0))
        for time, year, clock in product(times, ["%y", "%Y"], clocks)
    ]
    rows = Stamps("UTC", "UTC", order).stamped("select unnest(?) as ts", Column("ts", "text", "ts"))
    with duckdb.connect() as connection:
        found = connection.execute(f"select ts, make_timestamp(abt_stamp) from ({rows})", [list(dict(pairs))])
        assert dict(found.fetchall()) == dict(pairs)
