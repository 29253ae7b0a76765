"""A starting experiments.yaml, from the profiles of a user's data."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

import yaml

from abtransforms.config.experiment import MAX_VARIANTS
from abtransforms.quoting import identifier
from abtransforms.sources.drafts.profiling import Enrolment, Profile

TEMPLATE = """\
sources:  # paths are relative to this file
  exposures: {path: exposures/*.parquet}  # unit_id, experiment, variant, timestamp
  events: {path: events/*.parquet}  # unit_id, event, value, timestamp

metrics:
  purchase: {type: conversion, event: purchase}

experiments:
  checkout:  # its label in the data
    start: 2026-03-01
    variants: {control: 50, b: 50}  # the planned weights; the first is the control
    primary: purchase
"""
NOTES = {
    "sources": "Paths are relative to this file. `columns` says which column plays which role.",
    "metrics": "Keep those that matter. The types are conversion, count, continuous and ratio.",
    "experiments": "Confirm `primary`, and `variants` against your plan: the first is the control, and\n"
    "# the weights are a guess. The sample-ratio check is only as good as these weights.",
}
# Metrics named so come first or last in line for `primary`.
GOAL = re.compile("purchas|order|conver|sign_?up|subscri|click")
HARM = re.compile("error|crash|fail|refund|cancel|unsubscri|churn")


def draft(profiles: Sequence[Profile], today: date) -> str | None:
    """None unless the profiles hold an experiment and a metric."""
    document: dict[str, Any] = {"sources": {}, "metrics": {}, "experiments": {}}
    sources, metrics, experiments = document.values()
    # Events may carry the variant too, but only a unit that acts has any, so exposures are better.
    has_exposures = any(found.experiments and len(found.events) < 2 for found in profiles)
    for found in profiles:
        place = dict(found.place)
        warehouse = place.pop("warehouse", None)
        if warehouse and document.setdefault("warehouse", warehouse) != warehouse:
            continue
        enrolments = {} if has_exposures and len(found.events) > 1 else found.experiments
        name = _unused("exposures" if enrolments else "events" if found.events else _title(place), sources)
        columns: dict[str, str | None] = {role: c for role, c in found.columns.items() if role != c}
        if enrolments and "experiment" not in found.columns:
            columns["experiment"] = None
        sources[name] = place | ({"columns": columns} if columns else {})
        for title, metric in _metrics(found, name):
            metric |= {"goal": "minimize"} if HARM.search(title.lower()) else {}
            metrics[_unused(title, metrics)] = metric | ({} if name == "events" else {"source": name})
        for label, enrolment in enrolments.items():
            if 2 <= len(enrolment.units) <= MAX_VARIANTS:
                key = label if "experiment" in found.columns else _unused(label, experiments)
                origin = {} if name == "exposures" else {"source": name}
                experiments.setdefault(key, origin | _plan(enrolment, today))
    if not metrics or not experiments:
        return None
    primary, *secondary = sorted(metrics, key=lambda m: ("goal" in metrics[m], not GOAL.search(m.lower())))
    for experiment in experiments.values():
        experiment.update({"primary": primary} | ({"secondary": list(secondary)} if secondary else {}))
    blocks = [
        (f"# {NOTES[key]}\n" if key in NOTES else "")
        + yaml.safe_dump({key: block}, sort_keys=False, allow_unicode=True, default_flow_style=False)
        for key, block in document.items()
    ]
    return "\n".join(blocks).replace("${", "$ {")  # no label may read the environment


def _title(place: dict[str, str]) -> str:
    """A table's name, or the last word in a path that tells its files from others."""
    path = re.sub(r"[^/]*=\*|\.[^/]*$|\b(part|data)(?![a-z])", "", place.get("path", "").lower())
    words = re.findall(r"[a-z]+(?:_[a-z]+)*", place.get("table", path).lower())
    return str(words[-1]) if words else "events"


def _plan(enrolment: Enrolment, today: date) -> dict[str, Any]:
    is_over = (today - enrolment.last_day).days > 7
    end = {"end": enrolment.last_day.isoformat()} if is_over else {}
    return {"start": enrolment.first_day.isoformat(), **end, "variants": _weights(enrolment.units)}


def _metrics(found: Profile, source: str) -> list[tuple[str, dict[str, str]]]:
    metrics = [
        (flag, {"type": "conversion", "where": f"{identifier(flag)}::boolean"}) for flag in found.flags
    ]
    for event, has_values in found.events.items():
        metrics.append((event, {"type": "conversion", "event": event}))
        metrics += [(f"{event}_value", {"type": "continuous", "event": event})] * has_values
    if not metrics and not found.experiments:
        metrics.append((source, {"type": "conversion"}))
        metrics += [(f"{source}_value", {"type": "continuous"})] * ("value" in found.columns)
    return metrics


def _weights(units: dict[str, int]) -> dict[str, int]:
    """An even split unless the data is far from one: copying its shares would hide a broken split."""
    names = sorted(units, key=lambda name: not re.search(r"control|baseline|original|^(a|off|0)$", name))
    if max(units.values()) < 1.4 * min(units.values()):
        return dict.fromkeys(names, 1)
    shares = {name: 100 * units[name] / max(sum(units.values()), 1) for name in names}
    return {name: 5 * round(share / 5) or 1 for name, share in shares.items()}


def _unused(name: str, taken: dict[str, Any]) -> str:
    return name if name not in taken else f"{name}_{len(taken) + 1}"
