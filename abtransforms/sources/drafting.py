"""A starting experiments.yaml, from the profiles of a user's data."""

import re
from collections.abc import Sequence
from typing import Any

import yaml

from abtransforms.config.experiment import MAX_VARIANTS
from abtransforms.sources.profiling import Profile
from abtransforms.sources.quoting import identifier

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


def draft(profiles: Sequence[Profile]) -> str | None:
    """None unless the profiles hold an experiment and a metric."""
    document: dict[str, Any] = {"sources": {}, "metrics": {}, "experiments": {}}
    sources, metrics, experiments = document.values()
    for found in profiles:
        place = dict(found.place)
        warehouse = place.pop("warehouse", None)
        if warehouse and document.setdefault("warehouse", warehouse) != warehouse:
            continue
        name = _unused("exposures" if found.experiments else "events", sources)
        columns: dict[str, str | None] = {role: c for role, c in found.columns.items() if role != c}
        if found.experiments and "experiment" not in found.columns:
            columns["experiment"] = None
        sources[name] = place | ({"columns": columns} if columns else {})
        for title, metric in _metrics(found):
            metrics[_unused(title, metrics)] = metric | ({} if name == "events" else {"source": name})
        for label, (start, units) in found.experiments.items():
            if 2 <= len(units) <= MAX_VARIANTS:
                plan = {"source": name, "start": start.isoformat(), "variants": _weights(units)}
                experiments.setdefault(label, plan)
    if not metrics or not experiments:
        return None
    for experiment in experiments.values():
        primary, *secondary = metrics
        experiment.update({"primary": primary} | ({"secondary": secondary} if secondary else {}))
    blocks = [
        (f"# {NOTES[key]}\n" if key in NOTES else "")
        + yaml.safe_dump({key: block}, sort_keys=False, allow_unicode=True, default_flow_style=False)
        for key, block in document.items()
    ]
    return "\n".join(blocks).replace("${", "$ {")  # no label may read the environment


def _metrics(found: Profile) -> list[tuple[str, dict[str, str]]]:
    metrics = [
        (flag, {"type": "conversion", "where": f"{identifier(flag)}::boolean"}) for flag in found.flags
    ]
    for event, has_values in found.events.items():
        metrics.append((event, {"type": "conversion", "event": event}))
        metrics += [(f"{event}_value", {"type": "continuous", "event": event})] * has_values
    if not metrics and not found.experiments:
        metrics.append(("converted", {"type": "conversion"}))
        metrics += [("value", {"type": "continuous"})] * ("value" in found.columns)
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
