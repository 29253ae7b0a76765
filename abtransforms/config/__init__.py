"""experiments.yaml as typed, validated and resolved objects."""

from abtransforms.config.experiment import Experiment, Period, Role
from abtransforms.config.loading import load, parse
from abtransforms.config.metrics import Metric, Term
from abtransforms.config.project import Project
from abtransforms.config.source import Source

__all__ = ["Experiment", "Metric", "Period", "Project", "Role", "Source", "Term", "load", "parse"]
