"""Charts with the experiment's days along the bottom."""

import math
from datetime import date

from abtransforms.report.charts.figure import INK, Spec, line, rule, tint
from abtransforms.report.formats import share, words
from abtransforms.report.view import ExperimentView

DAY = 86_400_000  # Plotly counts time in milliseconds
MOST_DOTS = 35  # beyond this many days, dots on a line are clutter
MARK_HEIGHT = 1.09


def p_best(experiment: ExperimentView) -> Spec | None:
    """Each variant's chance against the threshold, with alerts and changes of the split marked above."""
    if not _known(experiment.history[experiment.control]["p_best"]):
        return None
    traces = [
        _daily(experiment, variant, experiment.history[variant]["p_best"]) for variant in experiment.colours
    ]
    alerts: dict[date, list[str]] = {}
    for alert in experiment.alerts:
        alerts.setdefault(alert["day"], []).append(words(alert["kind"]))
    if alerts:
        marks = {"x": list(map(str, alerts)), "y": [MARK_HEIGHT] * len(alerts), "mode": "markers"}
        text = {"text": [", ".join(kinds) for kinds in alerts.values()], "hovertemplate": "%{text}"}
        traces.append(
            {"name": "Alert", "marker": {"symbol": "diamond", "size": 10, "color": INK}} | marks | text
        )
    figure = _figure(experiment, traces, {"range": [-0.03, 1.15], "dtick": 0.25})
    figure["layout"]["shapes"].append(rule("y", experiment.threshold, "dash"))
    label = {"text": share(experiment.threshold), "showarrow": False, "xref": "paper", "xanchor": "left"}
    figure["layout"] |= {
        "annotations": [label | {"x": 1, "xshift": 6, "y": experiment.threshold}],
        "margin": {"r": 48},
    }
    return figure


def lift(experiment: ExperimentView) -> Spec | None:
    """Each challenger's lift inside its 95% band."""
    traces, ends = [], [0.0]
    for variant, colour in list(experiment.colours.items())[1:]:
        rows = experiment.history[variant]
        edge = line(variant, colour, width=0) | {"hoverinfo": "skip"}
        band = {"fill": "tonexty", "fillcolor": tint(colour, 0.16)}
        traces.append(_daily(experiment, variant, rows["lift_low"]) | edge)
        traces.append(_daily(experiment, variant, rows["lift_high"]) | edge | band)
        traces.append(_daily(experiment, variant, rows["lift"]))
        for end in (_known(rows["lift_low"]), _known(rows["lift_high"])):
            ends.extend(end[len(end) // 4 :])  # the first days' wide bands would flatten the rest
    if len(ends) == 1:
        return None
    margin = 0.15 * (max(ends) - min(ends))
    axis = {"range": [min(ends) - margin, max(ends) + margin], "tickformat": "+,.1~%", "hoverformat": "+,.1%"}
    figure = _figure(experiment, traces, axis | {"labelalias": {"+0%": "0"}})
    figure["layout"]["shapes"].append(rule("y", 0))
    return figure


def traffic(experiment: ExperimentView) -> Spec | None:
    """Each variant's share of the day's new units, over a dotted line for its planned share."""
    if not _known(experiment.traffic[experiment.control]["share"]):
        return None
    traces = []
    for variant, colour in experiment.colours.items():
        rows = experiment.traffic[variant]
        plan = line(f"{variant}, planned", colour, width=1.5, dash="dot", shape="hvh")
        traces.append(_daily(experiment, variant, rows["planned_share"]) | plan)
        traces.append(_daily(experiment, variant, rows["share"]))
    # Room above and below, so that the wobble of a healthy split does not fill the chart.
    shares = [value for trace in traces for value in _known(trace["y"])]
    return _figure(
        experiment, traces, {"range": [max(min(shares) - 0.1, -0.02), min(max(shares) + 0.1, 1.02)]}
    )


def _daily(experiment: ExperimentView, variant: str, values: list[float | None]) -> Spec:
    days = {"x0": str(experiment.days[0]), "dx": DAY, "y": [value and round(value, 4) for value in values]}
    dots = {"mode": "lines+markers", "marker": {"size": 5}} if len(_known(values)) <= MOST_DOTS else {}
    return line(variant, experiment.colours[variant]) | days | dots


def _known(values: list[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def _figure(experiment: ExperimentView, traces: list[Spec], shares: Spec) -> Spec:
    first, step = str(experiment.days[0]), math.ceil(len(experiment.days) / 4) * DAY
    layout = {
        "hovermode": "x unified",
        "xaxis": {"type": "date", "tick0": first, "dtick": step, "tickformat": "%-d %b"},
        "yaxis": {"tickformat": ".0%", "hoverformat": ".1%"} | shares,
        "shapes": [rule("x", str(day), "dot") for day in experiment.allocations],
    }
    return {"data": traces, "layout": layout}
