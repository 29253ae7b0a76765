"""Where a stream of exposures or events is found, and which column plays which role."""

from typing import Literal, Self

from pydantic import Field, SecretStr, field_validator, model_validator

from abtransforms.config.base import Model, TimeZone, require_known

ROLES = ("unit_id", "timestamp", "experiment", "variant", "event", "value", "event_id")


class Storage(Model):
    """How to reach S3-compatible storage. What is left out comes from the usual AWS settings."""

    endpoint: SecretStr | None = None
    region: str | None = None
    access_key: SecretStr | None = None
    secret_key: SecretStr | None = None
    session_token: SecretStr | None = None
    timeout: float = Field(30, gt=0, le=3600)  # seconds

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if (self.access_key is None) != (self.secret_key is None):
            raise ValueError("give both access_key and secret_key, or neither")
        return self


class Source(Model):
    path: str | None = None
    table: str | None = None
    query: str | None = None
    columns: dict[str, str | None] = {}
    where: str | None = None
    timezone: TimeZone = "UTC"
    storage: Storage | None = None

    # These settle what a file leaves ambiguous.
    format: Literal["parquet", "csv", "json"] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    decimal: Literal[".", ","] | None = None
    delimiter: str | None = Field(None, pattern=r"^[\t -!#-~]$")
    encoding: str | None = None

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "utf-8")
        except (LookupError, ValueError):
            raise ValueError("expected an encoding such as utf-8, cp1252 or utf-16") from None
        return encoding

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
        if self.storage and not (self.path or "").startswith("s3://"):
            raise ValueError("`storage` goes with a `path` that begins with s3://")
        return self

    def column(self, role: str) -> str | None:
        """The column that plays a role. Only `event_id` has none by default."""
        return self.columns.get(role, None if role == "event_id" else role)
