"""What Dagster's pages show of each stage."""

import re
import string
from collections.abc import Iterable, Sequence
from typing import Any

import dagster as dg

from abtransforms.schemas.history import PUBLISHED
from abtransforms.schemas.table import Table
from abtransforms.steps.stage import Stage
from abtransforms.store import Store

MAX_ROWS = 100
PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")

LATEST = f"""
select experiment, day, decision, leader, reason
from latest_decisions
order by day desc, experiment
limit {MAX_ROWS}
"""


def of_table(table: Table) -> dict[str, Any]:
    columns = [dg.TableColumn(column.name, column.type, column.comment) for column in table.columns]
    name = {"dagster/table_name": table.name} if table in PUBLISHED else {}
    return {"dagster/column_schema": dg.TableSchema(columns), **name}


def of_stage(stage: Stage, store: Store) -> dict[str, Any]:
    shown: dict[str, Any] = dict(stage.figures)
    if stage.notes:
        shown["notes"] = "\n".join(stage.notes)
    if "rows" in shown:
        shown["dagster/row_count"] = shown.pop("rows")
    if stage.name == "decisions":
        shown["dagster/row_count"] = store.query("select count(*) from daily_decisions")[1][0][0]
        shown["latest decisions"] = markdown_table(*store.query(LATEST))
        shown["path"] = dg.MetadataValue.path(store.path)
    if stage.name == "alerts":
        shown["dagster/row_count"] = store.query("select count(*) from alerts")[1][0][0]
    return shown


def markdown_table(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> dg.MarkdownMetadataValue:
    lines = [[_text(cell) for cell in row] for row in (names, *rows)][: MAX_ROWS + 1]
    lines.insert(1, ["---"] * len(names))
    return dg.MetadataValue.md("\n".join(f"| {' | '.join(line)} |" for line in lines))


def _text(cell: Any) -> str:
    """A value on one line, with nothing left that Markdown would obey."""
    return "" if cell is None else PUNCTUATION.sub(r"\\\g<0>", " ".join(str(cell).split()))
