"""From results and health checks to what to do: frames in, frames out."""

from abtransforms.decision.tables import decide

__all__ = ["decide"]
