"""One project's place in a Dagster deployment."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import dagster as dg

from abtransforms.config import Project, load
from abtransforms.errors import AbtransformsError

FRESHNESS = dg.FreshnessPolicy.time_window(warn_window=timedelta(hours=26), fail_window=timedelta(hours=50))


@dataclass(frozen=True)
class Location:
    config: Path
    prefix: tuple[str, ...]

    def name(self, name: str) -> str:
        """The name of a job, schedule, sensor, op or group, which two projects must not share."""
        return "_".join([*self.prefix, name]).replace("-", "_")

    def key(self, name: str) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, name])

    @contextmanager
    def project(self) -> Iterator[Project]:
        """The configuration as it is now. Errors meant for users fail the step with their message."""
        try:
            yield load(self.config)
        except AbtransformsError as error:
            raise dg.Failure(str(error)) from None
