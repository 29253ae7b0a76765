"""Health checks. A new check is one module here and one entry in CHECKS."""

from abtransforms.checks import (
    activation,
    crossovers,
    dominant_unit,
    event_found,
    events_stopped,
    experiment_found,
    pre_period,
    rows_left_out,
    sample_ratio,
    sample_ratio_by_day,
    segment_sample_ratio,
    skew,
    source_loss,
    stale_source,
    undeclared_variants,
    unusable_values,
)
from abtransforms.checks.base import Check

__all__ = ["CHECKS", "Check"]

# Causes come before their symptoms, since a decision's reason gives the first that failed.
CHECKS: tuple[Check, ...] = (
    source_loss.CHECK,
    stale_source.CHECK,
    undeclared_variants.CHECK,
    experiment_found.CHECK,
    event_found.CHECK,
    rows_left_out.CHECK,
    unusable_values.CHECK,
    crossovers.CHECK,
    sample_ratio_by_day.CHECK,
    sample_ratio.CHECK,
    events_stopped.CHECK,
    activation.CHECK,
    pre_period.CHECK,
    segment_sample_ratio.CHECK,
    dominant_unit.CHECK,
    skew.CHECK,
)
