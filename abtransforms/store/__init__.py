"""results.duckdb: read at any time, and replaced whole."""

from abtransforms.store.draft import Draft
from abtransforms.store.store import Store

__all__ = ["Draft", "Store"]
