"""The servers that can count in DuckDB's place, or receive the results. Each is imported only when used."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, cast

from abtransforms.config import Project
from abtransforms.engines.address import Address
from abtransforms.errors import InputError

if TYPE_CHECKING:
    from abtransforms.engines.destination import Destination
    from abtransforms.engines.warehouse import Warehouse

# Each package's URL schemes. It is named after its extra, and has `as_warehouse` and `as_destination`.
ENGINES = {
    "postgres": ("postgresql", "postgres"),
    "spark": ("sc", "spark"),
}


def remote_warehouse(project: Project) -> "Warehouse | None":
    """The engine that `warehouse` names, not yet connected. None stands for the embedded one."""
    address = Address("warehouse", project.warehouse)
    if not address.is_remote:
        return None
    return cast("Warehouse", _package(address).as_warehouse(address, project))


def remote_destination(project: Project) -> "Destination | None":
    """The place that `publish_to` names, not yet connected."""
    address = Address("publish_to", project.publish_to)
    return cast("Destination", _package(address).as_destination(address, project)) if address.url else None


def _package(address: Address) -> ModuleType:
    for name, schemes in ENGINES.items():
        if address.scheme in schemes:
            try:
                return import_module(f"{__name__}.{name}")
            except ImportError:
                raise InputError(
                    f"{address.key}: {address.scheme}:// needs an extra: pip install 'abtransforms[{name}]'"
                ) from None
    expected = " or ".join(f"{schemes[0]}://" for schemes in ENGINES.values())
    raise InputError(f"{address.key}: expected a URL that begins with {expected}")
