"""From a test's files to the same rows on a server."""

import copy

from polars.testing import assert_frame_equal

from abtransforms.schemas.results import COMPUTED
from tests.logs import Warehouse


def on_server(warehouse, server):
    """A project like `warehouse`, whose sources are tables. On Postgres it may only select."""
    warehouse.write()
    moved = Warehouse(warehouse.folder / type(server).__name__)
    moved.config = copy.deepcopy(warehouse.config) | {"warehouse": server.reader_url}
    for name, source in moved.config["sources"].items():
        server.load(name, warehouse.folder / source.pop("path"))
        source["table"] = name
    return moved


def assert_same_tables(found, expected):
    for table in COMPUTED:
        frames = (
            warehouse.table(table.name).sort(c.name for c in table.key) for warehouse in (found, expected)
        )
        assert_frame_equal(*frames, rel_tol=1e-9, abs_tol=1e-9)
