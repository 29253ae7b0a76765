"""Experiments run through the real pipeline, and ways to read the pages that come of them."""

import json
import re
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import yaml

import abtransforms
from abtransforms.report.folder import page_path
from abtransforms.store import Store

START, TODAY = date(2026, 3, 1), date(2026, 3, 20)
HOSTILE = [
    "</script><img src=x onerror=window.hacked=1>",
    '<a href="https://example.invalid">b</a> &amp; %{y} $x$',
    "{{ 7 * 7 }}\"'><!--",
    "../../" + "Wide" * 40,
]


class Shop:
    def __init__(self, folder):
        self.folder, self.experiments, self.exposures, self.events = folder, {}, [], []
        self.metrics = {
            "click": {"type": "conversion"},
            "error": {"type": "conversion", "goal": "minimize"},
            "spend": {"type": "continuous"},
            "slow": {"type": "conversion", "window": "60d"},
        }

    def add(self, name, rates, units=2_000, days=20, level="web", **settings):
        """An experiment that gives each variant `units`, of which exactly its rate have one event."""
        start = settings.setdefault("start", START)
        self.experiments[name] = {"variants": list(rates), "primary": "click"} | settings
        for variant, rate in rates.items():
            number = np.arange(units)
            rows = pl.DataFrame(
                {"unit_id": len(self.exposures) * 10**6 + number, "day": number * days // max(units, 1)}
            )
            rows = rows.select(
                "unit_id",
                timestamp=datetime(start.year, start.month, start.day, 12) + pl.col("day") * timedelta(1),
                experiment=pl.lit(name),
                variant=pl.lit(variant),
                platform=pl.lit(level),
            )
            self.exposures.append(rows)
            converts = np.diff(np.floor(np.arange(units + 1) * rate + 1e-9)) > 0
            self.events.append(rows.filter(converts).select("unit_id", "timestamp", value=pl.lit(10.0)))
        return self

    def run(self, through=TODAY):
        pl.concat(self.exposures).write_parquet(self.folder / "exposures.parquet")
        pl.concat(self.events).write_parquet(self.folder / "events.parquet")
        sources = {name: {"path": f"{name}.parquet"} for name in ("exposures", "events")}
        config = {"sources": sources, "metrics": self.metrics, "experiments": self.experiments}
        (self.folder / "experiments.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        abtransforms.run(self.folder / "experiments.yaml", through=through)
        return Store(self.folder / "results.duckdb")


def page(site, experiment):
    return (site / page_path(experiment)).read_text(encoding="utf-8")


def text(html):
    """What a reader sees, on one line."""
    return " ".join(
        re.sub(r"<script.*?</script>|<[^>]*>", " ", html.replace("<wbr>", ""), flags=re.DOTALL).split()
    )


def figures(html):
    found = re.findall(r'id="(\w+)"[^>]*><script type="application/json">(.*?)</script>', html)
    return {name: json.loads(figure) for name, figure in found}


def index_rows(site):
    """The text of each experiment's row, by section and name, in the order shown."""
    sections = re.findall(
        r'<section id="(\w+)">(.*?)</section>', (site / "index.html").read_text("utf-8"), re.DOTALL
    )
    return {
        section: {
            text(row).split()[0]: text(row) for row in re.findall(r"<tr class.*?</tr>", html, re.DOTALL)
        }
        for section, html in sections
    }
