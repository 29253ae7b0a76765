from datetime import date, timedelta

import pytest

from abtransforms.report import write_report
from tests.report.shops import HOSTILE, TODAY, Shop


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """One experiment for each case that the pages must cope with."""
    shop = Shop(tmp_path_factory.mktemp("shop"))
    level, winner = {"a": 0.1, "b": 0.104}, {"a": 0.1, "b": 0.2}
    shop.add("removed", level).run(TODAY - timedelta(2))
    del shop.experiments["removed"]
    ramp = [{"from": date(2026, 3, 11), "variants": {"a": 2, "b": 2}}]
    shop.add("winner", winner, secondary=["spend"], segments=["platform"], allocations=ramp, sticky=True)
    shop.add("level", level, end=date(2026, 3, 28))
    shop.add("broken", winner, variants={"a": 80, "b": 20}, segments=["platform"])
    shop.add("fewer_errors", {"a": 0.12, "b": 0.1}, primary="error", secondary=["click"])
    shop.add("harmful", winner, guardrails=["error"])
    shop.add("control_leads", {"b": 0.1, "a": 0.105}, control="a")
    shop.add("waiting", winner, primary="slow")
    shop.add("first_day", winner, units=1, days=1, start=TODAY, primary="spend")
    shop.add("no_traffic", winner, units=0, start=TODAY)
    shop.add("future", winner, units=0, start=TODAY + timedelta(5))
    shop.add("finished", winner, days=8, end=date(2026, 3, 8))
    shop.metrics |= {name: {"type": "conversion"} for name in HOSTILE}
    rates = dict(zip(HOSTILE, [0.1, 0.2, 0.1, 0.1], strict=True))
    for name in HOSTILE[0], HOSTILE[3]:
        shop.add(name, rates, level=name, primary=name, secondary=HOSTILE[1:3], segments=["platform"])
    return shop.run()


@pytest.fixture(scope="session")
def site(store, tmp_path_factory):
    return write_report(store, tmp_path_factory.mktemp("site")).parent
