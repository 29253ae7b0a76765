"""How to use a Postgres or Spark server."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from abtransforms.config.base import Duration, Model


def _check_schema(name: str) -> str:
    # A name that needs no quotes means the same to every engine, and to every analyst who types it.
    if not re.fullmatch(r"([a-z_][a-z0-9_]*\.)?[a-z_][a-z0-9_]{0,62}", name):
        raise ValueError("expected a name of lower-case letters, digits and _, such as ab_tests")
    return name


SchemaName = Annotated[str, AfterValidator(_check_schema)]


class EngineOptions(Model):
    timeout: Duration | None = None  # of one statement
    connections: int = Field(2, ge=1, le=64)  # to Postgres, each counting a share of the units
    settings: dict[str, str] = {}  # of the session that counts, by the warehouse's own names
