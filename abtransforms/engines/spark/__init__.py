"""Spark, through Spark Connect or in a local session."""

from abtransforms.config import Project
from abtransforms.engines.address import Address
from abtransforms.engines.spark.destination import SparkDestination
from abtransforms.engines.spark.session import LOCAL, SparkSession
from abtransforms.engines.spark.warehouse import SETTINGS, SparkWarehouse
from abtransforms.errors import InputError


def as_warehouse(address: Address, project: Project) -> SparkWarehouse:
    session = SparkSession(address, project.engine.timeout, SETTINGS | project.engine.settings)
    return SparkWarehouse(session, project)


def as_destination(address: Address, project: Project) -> SparkDestination:
    if address.url == LOCAL:
        raise InputError(
            f"publish_to: the catalog of {LOCAL} ends with the run: name a server, as sc://host:port"
        )
    return SparkDestination(SparkSession(address, project.engine.timeout), project.publish_schema)
