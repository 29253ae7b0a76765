"""Probabilities and lifts as people read them, alike in reasons, alerts, the terminal and the report."""


def chance(value: float) -> str:
    """A probability, which never rounds to certainty."""
    return "99.9%+" if value > 0.999 else "<0.1%" if value < 0.001 else f"{value:.1%}"


def lift(value: float) -> str:
    return f"{value:+z,.0%}" if abs(value) >= 1 else f"{value:+z.1%}"
