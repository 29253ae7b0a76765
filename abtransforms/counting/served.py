"""The weights that a feature-flag service says it served to adaptive experiments."""

from collections.abc import Iterator, Mapping

import polars as pl

from abtransforms.config import Project
from abtransforms.config.base import label
from abtransforms.counting.clock import number, utc_offsets
from abtransforms.counting.engine import Engine
from abtransforms.counting.needs import served_needs
from abtransforms.counting.statements import render
from abtransforms.errors import InputError
from abtransforms.schemas.counts import SERVED
from abtransforms.sources.feed import Feed


def served_weights(engine: Engine, project: Project, feeds: Mapping[str, Feed]) -> Iterator[pl.DataFrame]:
    """One frame of SERVED for each source that holds weights."""
    for source, needs in served_needs(project).items():
        experiments = {
            name: e for name, e in project.experiments.items() if e.adaptive and e.adaptive.source == source
        }
        declared = pl.DataFrame(
            [
                (name, variant, label(name), label(variant))
                for name, e in experiments.items()
                for variant in e.variant_names
            ],
            schema=["experiment", "variant", "experiment_label", "variant_label"],
            orient="row",
        )
        engine.define_feed("feed", feeds[source])
        offsets = utc_offsets(project, min(number(e.start) for e in experiments.values()))
        [found] = engine.fetch(render("served", {"utc_offsets": offsets}))
        labels = ["experiment_label", "variant_label"] if "experiment" in needs.roles else ["variant_label"]
        weights = SERVED.conform(found.join(declared, on=labels))
        for row in weights.filter(pl.col("weight").fill_null(-1) < 0).head(1).to_dicts():
            raise InputError(
                f"sources.{source}: the weight of {row['experiment']}'s variant {row['variant']} "
                f"on {row['day']} is {row['weight']}: expected a number of 0 or more"
            )
        yield weights
