"""Postgres, through ADBC."""

from abtransforms.config import Project
from abtransforms.engines.address import Address
from abtransforms.engines.postgres.destination import PostgresDestination
from abtransforms.engines.postgres.session import PostgresSession
from abtransforms.engines.postgres.warehouse import SETTINGS, PostgresWarehouse
from abtransforms.errors import InputError


def as_warehouse(address: Address, project: Project) -> PostgresWarehouse:
    session = PostgresSession(address, project.engine.timeout, SETTINGS | project.engine.settings)
    return PostgresWarehouse(session, project)


def as_destination(address: Address, project: Project) -> PostgresDestination:
    if "." in project.publish_schema:
        raise InputError("publish_schema: give the schema alone, since the URL names the database")
    session = PostgresSession(address, project.engine.timeout, {"lock_timeout": "1min"})
    return PostgresDestination(session, project.publish_schema)
