"""The plugin as a Component, for a defs.yaml."""

import dagster as dg
from pydantic import Field

from abtransforms.orchestration.definitions import EVERY_MORNING, build_definitions


class ExperimentsComponent(dg.Component, dg.Model, dg.Resolvable):
    """Daily A/B decision tables, alerts and a report, from an experiments.yaml."""

    config: str = Field("experiments.yaml", description="The configuration, relative to this defs.yaml.")
    key_prefix: str = Field("", description="Goes before every asset key and name.")
    deps: list[str] = Field(
        [], description="The keys of the assets that make the sources, such as dbt/orders."
    )
    schedule: str | None = Field(
        EVERY_MORNING, description="A cron string in the project's time zone, or null."
    )
    report_dir: str | None = Field(None, description="The report's folder, relative to the configuration.")

    def build_defs(self, context: dg.ComponentLoadContext) -> dg.Definitions:
        return build_definitions(
            context.path / self.config,
            key_prefix=self.key_prefix,
            deps=[dg.AssetKey.from_user_string(key) for key in self.deps],
            schedule=self.schedule,
            report_dir=self.report_dir,
        )
