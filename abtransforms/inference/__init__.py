"""From totals to posteriors: frames in, frames out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from abtransforms.inference.experiments import Inference, infer

__all__ = ["Inference", "infer"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, because `compare` passes through this package and needs neither.
    if name in __all__:
        return getattr(import_module("abtransforms.inference.experiments"), name)
    raise AttributeError(name)
