"""Posterior distributions of a variant's mean."""

from abtransforms.stats.distributions.base import Distribution
from abtransforms.stats.distributions.beta import Beta
from abtransforms.stats.distributions.gamma import Gamma
from abtransforms.stats.distributions.student_t import StudentT

__all__ = ["MODELS", "Beta", "Distribution", "Gamma", "StudentT"]

MODELS: dict[str, type[Distribution]] = {model.name: model for model in (Beta, Gamma, StudentT)}
