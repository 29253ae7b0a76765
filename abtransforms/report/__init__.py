"""The static site that shows the published results."""

from abtransforms.report.site import write_report

__all__ = ["write_report"]
