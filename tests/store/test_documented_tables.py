import re
from pathlib import Path

from abtransforms.schemas.history import PUBLISHED, VIEWS
from tests.published import run, select, tables

PAGE = (Path(__file__).parents[2] / "docs" / "tables.md").read_text()


def test_every_ready_query_gives_rows(tmp_path):
    run(tmp_path, tables(failed=["sample_ratio"]))
    queries = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
    assert queries
    for sql in queries:
        assert select(tmp_path, sql), sql


def test_every_table_is_listed_with_its_grain():
    listed = dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", PAGE, re.MULTILINE))
    assert set(listed) == {table.name for table in (*PUBLISHED, *VIEWS)}
    for table in PUBLISHED:
        assert listed[table.name] == ", ".join(column.name for column in table.key)
