"""Each chart is a function from an experiment to a Plotly figure, or to None if there is none yet."""

from abtransforms.report.charts.by_day import lift, p_best, traffic
from abtransforms.report.charts.figure import CONFIG, THEME
from abtransforms.report.charts.posteriors import differences, posteriors, tightening

__all__ = ["CONFIG", "THEME", "differences", "lift", "p_best", "posteriors", "tightening", "traffic"]
