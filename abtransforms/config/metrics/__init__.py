"""The metric types. A new type is one module here and one entry in TYPES."""

from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from abtransforms.config.base import require_known
from abtransforms.config.metrics.base import EventMetric, Metric, Term
from abtransforms.config.metrics.continuous import Continuous
from abtransforms.config.metrics.conversion import Conversion
from abtransforms.config.metrics.count import Count
from abtransforms.config.metrics.ratio import Ratio

__all__ = ["TYPES", "AnyMetric", "EventMetric", "Metric", "Term"]

TYPES: dict[str, type[Metric]] = {
    "conversion": Conversion,
    "count": Count,
    "continuous": Continuous,
    "ratio": Ratio,
}


def _by_type(block: Any) -> Any:
    if not isinstance(block, dict):
        return block
    if "type" not in block:
        raise ValueError(f"`type` is missing: one of {', '.join(TYPES)}")
    require_known("metric type", block["type"], TYPES)
    return TYPES[block["type"]].model_validate(block)


AnyMetric = Annotated[SerializeAsAny[Metric], BeforeValidator(_by_type)]
