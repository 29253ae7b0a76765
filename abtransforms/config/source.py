"""Where a stream of exposures or events is found, and which column plays which role."""

from typing import Self

from pydantic import field_validator, model_validator

from abtransforms.config.base import Model, TimeZone, require_known

ROLES = ("unit_id", "timestamp", "experiment", "variant", "event", "value", "event_id")


class Source(Model):
    path: str | None = None
    table: str | None = None
    query: str | None = None
    columns: dict[str, str | None] = {}
    where: str | None = None
    timezone: TimeZone = "UTC"

    @field_validator("columns")
    @classmethod
    def _check_roles(cls, columns: dict[str, str | None]) -> dict[str, str | None]:
        for role, column in columns.items():
            require_known("role", role, ROLES)
            if column is None and role not in ("experiment", "event_id"):
                raise ValueError(f"the role '{role}' needs a column name")
        return columns

    @model_validator(mode="after")
    def _check_location(self) -> Self:
        if sum(place is not None for place in (self.path, self.table, self.query)) != 1:
            raise ValueError("give exactly one of path, table and query")
        return self

    def column(self, role: str) -> str | None:
        """The column that plays a role. Only `event_id` has none by default."""
        return self.columns.get(role, None if role == "event_id" else role)
