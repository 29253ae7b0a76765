"""What the templates may ask. A feature that no experiment uses leaves no trace in the SQL."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from abtransforms.counting.clock import start_of
from abtransforms.counting.needs import terms_in_use
from abtransforms.counting.plan import Plan

LARGE_VALUE = 32_768
FEW_SPANS = 200_000  # so many groups still fit the processor's cache


def template_context(plan: Plan, censuses: Iterable[pl.DataFrame]) -> dict[str, Any]:
    project = plan.project
    census, experiments = pl.concat(censuses), project.experiments.values()
    has_large_values = (census["largest_value"] >= LARGE_VALUE).any()
    return {
        "since": plan.since,
        "through": plan.through,
        "since_at": start_of(project, plan.since),
        "cutoff_at": start_of(project, plan.through + 1),
        "utc_offsets": plan.utc_offsets,
        "resumes": plan.resumes,
        "exposure_feeds": [f"feed_{plan.source_ids[name]}" for name in plan.exposure_sources],
        "slots": plan.slots,
        "cell": ", ".join(["experiment", "variant", "period", *(f"segment_{slot}" for slot in plan.slots)]),
        "terms": plan.term_names,
        "waits": sorted({0, *plan.waits.values()}),
        "longest_wait": max(plan.waits.values()) + 1,
        "looks_back": any(term.opens.days < 0 for term in terms_in_use(project)),
        "activates": any(experiment.activation for experiment in experiments),
        "excludes": any(experiment.exclude_days for experiment in experiments),
        "has_dates": census["has_dates"].any(),
        "has_blank_ids": census["rows_without_id"].sum() > 0,
        "has_few_spans": not plan.slots and plan.spans < FEW_SPANS,
        "has_large_values": has_large_values,
        "parts": ["", "_large"] if has_large_values else [""],
    }
