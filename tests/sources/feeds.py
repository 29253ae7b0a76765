"""A source's rows as the counting SQL sees them."""

import re
from datetime import datetime

import polars as pl

from abtransforms.config import parse
from abtransforms.sources.embedded import Embedded
from abtransforms.sources.feed import Needs

HEADER = "unit_id,timestamp,value\n"
NOON = datetime(2026, 3, 25, 12)


def read(folder, outputs="unit_id, make_timestamp(stamp), value", roles=("value",), project=(), **source):
    config = {"sources": {"e": source}, "metrics": {}, "experiments": {}, **dict(project)}
    with Embedded(parse(config, folder), folder / ".scratch") as engine, engine.reading():
        select = engine.feed("e", Needs(frozenset(roles))).sql()
        return engine.connection.sql(f"select {outputs} from ({select}) order by all").fetchall()


def write(path, rows):
    """Rows of text as a CSV or JSON Lines file, in which numbers stand bare."""
    frame = pl.DataFrame(rows, infer_schema_length=None)
    if path.suffix == ".csv":
        return frame.write_csv(path)
    text = frame.write_ndjson()
    return path.write_text(re.sub(r'"(-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?)"', r"\1", text))
