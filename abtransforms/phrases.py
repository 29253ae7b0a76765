"""Numbers as people read them, alike in reasons, alerts, the terminal and the report."""

from collections.abc import Mapping
from typing import Any


def chance(value: float) -> str:
    """A probability, which never rounds to certainty."""
    return "99.9%+" if value > 0.999 else "<0.1%" if value < 0.001 else f"{value:.1%}"


def lift(value: float) -> str:
    return f"{value:+z,.0%}" if abs(value) >= 1 else f"{value:+z.1%}"


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def progress(decision: Mapping[str, Any]) -> str:
    """Which day of its experiment a decision is for: "12", or "12 of 28"."""
    planned = decision["planned_days"]
    return f"{decision['day_number']} of {planned}" if planned else str(decision["day_number"])


def undated_reason(decision: Mapping[str, Any]) -> str:
    """A decision's reason without the day that opens it, for places that show the day anyway."""
    return str(decision["reason"]).removeprefix(f"Day {progress(decision)}: ")
