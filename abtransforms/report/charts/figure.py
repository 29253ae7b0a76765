"""What the charts share: their look, and a trace in a variant's colour."""

import html
from typing import Any

Spec = dict[str, Any]

LONGEST_NAME = 40
INK, MUTED, GRID = "#1c2430", "#5b6573", "#e9ecf0"
FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif"
AXIS = {
    "fixedrange": True,  # so that a finger scrolls the page and not the chart
    "automargin": True,
    "zeroline": False,
    "gridcolor": GRID,
    "ticklabelstandoff": 6,
    "title": {"font": {"size": 12}, "standoff": 10},
}
THEME = {
    "layout": {
        "font": {"family": FONT, "size": 12, "color": MUTED},
        "margin": {"l": 8, "r": 16, "t": 8, "b": 8},
        "showlegend": False,  # the page has its own, which wraps on a phone
        "dragmode": False,
        "hovermode": False,
        "hoverlabel": {"bgcolor": "white", "bordercolor": GRID, "font": {"color": INK}, "namelength": -1},
        "xaxis": AXIS | {"showgrid": False, "ticks": "outside", "tickcolor": "#c9cfd8", "tickangle": 0},
        "yaxis": AXIS,
    }
}
CONFIG = {"displayModeBar": False, "responsive": True, "typesetMath": False}


def line(variant: str, colour: str, **style: Any) -> Spec:
    name = variant if len(variant) <= LONGEST_NAME else variant[:LONGEST_NAME] + "…"
    # Plotly reads tags and entities in a name, such as links.
    return {"name": html.escape(name, quote=False), "mode": "lines", "line": {"color": colour, **style}}


def tint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def rule(axis: str, at: float | str, dash: str = "solid") -> Spec:
    """A line right across the chart, where the axis `x` or `y` has the value `at`."""
    other = "y" if axis == "x" else "x"
    ends = {f"{axis}0": at, f"{axis}1": at, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
    return {"type": "line", "line": {"color": MUTED, "width": 1, "dash": dash}, **ends}
