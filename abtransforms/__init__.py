"""Exact Bayesian A/B decision tables from raw exposure and metric events."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from abtransforms.errors import AbtransformsError, InputError
from abtransforms.version import __version__

if TYPE_CHECKING:
    from abtransforms.api import run
    from abtransforms.decision.simulation import simulate_thompson
    from abtransforms.inference.comparison import compare

__all__ = ["AbtransformsError", "InputError", "__version__", "compare", "run", "simulate_thompson"]

# Each is imported when first used, so that no command pays for another's libraries.
_MODULES = {"run": "api", "compare": "inference.comparison", "simulate_thompson": "decision.simulation"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'abtransforms' has no attribute '{name}'")
    return getattr(import_module(f"abtransforms.{_MODULES[name]}"), name)
