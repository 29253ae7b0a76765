"""Nothing is judged from a sample: what a sniffer would misread is read rightly, or named in a message."""

import gzip
from datetime import datetime

import duckdb
import pytest

from abtransforms.errors import InputError
from tests.sources.feeds import HEADER, NOON, read, write

PAST_THE_SAMPLE = 30_000
PLAIN = f"1,{NOON},1\n"


@pytest.mark.parametrize("name", ["e.csv", "e.jsonl"])
def test_what_comes_after_a_sniffers_sample_is_kept(tmp_path, name):
    first = {"unit_id": "1", "timestamp": str(NOON), "variant": "1.1", "value": "1"}
    last = {"unit_id": "007", "timestamp": "2026-03-25 12:00:00+02:00", "variant": "1.10", "value": "19.99"}
    write(tmp_path / name, [first] * PAST_THE_SAMPLE + [last])
    columns = "distinct unit_id, make_timestamp(stamp), variant, value"
    assert read(tmp_path, columns, ("variant", "value"), path=name) == [
        ("007", datetime(2026, 3, 25, 10), "1.10", 19.99),
        ("1", NOON, "1.1", 1),
    ]


def test_a_json_field_that_first_appears_late(tmp_path):
    row = '{"unit_id": 1, "timestamp": 0}\n'
    (tmp_path / "a.jsonl").write_text(row)
    (tmp_path / "b.jsonl").write_text(row * PAST_THE_SAMPLE + row.replace("}", ', "Value": 2.5}'))
    assert read(tmp_path, "count(*), sum(value)", path="*.jsonl") == [(PAST_THE_SAMPLE + 2, 2.5)]


def test_rows_that_look_like_comments_are_rows(tmp_path):
    (tmp_path / "e.csv").write_text(f"{HEADER}#{PLAIN}{PLAIN}")
    assert read(tmp_path, "unit_id", path="e.csv") == [("#1",), ("1",)]


def test_a_long_last_row_and_a_quoted_line_break(tmp_path):
    (tmp_path / "e.csv").write_text(f'note,{HEADER}"a\nb",{PLAIN}{"x" * 1_500_000},{PLAIN}')
    assert read(tmp_path, path="e.csv") == [("1", NOON, 1)] * 2


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"1,{NOON},x", "'value' holds 'x'"),
        ("1,soon,1", "'timestamp' holds 'soon'"),
        ("1,2026-02-30 10:00:00,1", "'timestamp' holds '2026-02-30 10:00:00'"),
        ("1,2026-03-01 10:00:00 CST,1", "'timestamp' holds '2026-03-01 10:00:00 CST'"),
        ("1,1.7724E+09,1", r"'timestamp' holds '1\.7724E\+09'"),
        (f"9.00720E+15,{NOON},1", r"'unit_id' holds '9\.00720E\+15', an id that was rounded"),
        (f'1,{NOON},"1', "line 30002: a quote"),
        (f"1,{NOON},1,2,3", "line 30002: .* has 5 cells"),
        ("1,2026-03-2", "line 30002: .* has 2 cells"),
        pytest.param("x" * 2_000_001, "limit of 2,000,000 bytes", id="long"),
    ],
)
def test_a_bad_row_late_in_one_of_several_files_is_named(tmp_path, row, message):
    for index in range(3):
        (tmp_path / f"{index}.csv").write_text(
            HEADER + (PLAIN * PAST_THE_SAMPLE + row if index == 1 else PLAIN)
        )
    with pytest.raises(InputError, match=rf"sources\.e: 1\.csv: .*{message}"):
        read(tmp_path, path="*.csv")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bad.parquet", b""),
        ("bad.parquet", b"PAR1 cut short"),
        ("bad.csv.gz", gzip.compress((HEADER + PLAIN * 99).encode())[:-9]),
        ("bad.csv", b"\x89PNG\r\n\x1a\n\x00"),
        ("bad.jsonl", b'{"unit_id": 1, "timestamp": 0}\n{"unit_id": 2, "time'),
        ("bad.jsonl.gz", gzip.compress(b'{"unit_id": 1, "timestamp": 0}\n{"unit_id": 2, "time')),
        ("bad.jsonl", b'{"unit_id": 1, "timestamp": 0, "value": [1]}'),
        ("bad.jsonl", b"[1, 2]\n"),
        ("bad.jsonl", b'{"unit_id": 1.2345678901234567e18, "timestamp": 0}'),
        ("bad.xlsx", b"PK"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_a_corrupt_file_is_named(tmp_path, name, content):
    (tmp_path / "a.csv").write_text(HEADER + PLAIN)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=rf"sources\.e: {name}: ") as caught:
        read(tmp_path, path="*")
    assert ".scratch" not in str(caught.value)


def test_a_parquet_file_with_a_damaged_page_is_named(tmp_path):
    for name in "ab":
        rows = duckdb.sql("select range unit_id, 0 as timestamp, 1 as value from range(1000)")
        rows.write_parquet(str(tmp_path / f"{name}.parquet"))
    with (tmp_path / "b.parquet").open("r+b") as file:
        file.seek(4)
        file.write(b"\xff" * 64)
    with pytest.raises(InputError, match=r"sources\.e: b\.parquet: "):
        read(tmp_path, path="*.parquet")


@pytest.mark.parametrize("name", ["e.csv", "e.jsonl"])
@pytest.mark.parametrize(
    ("where", "unit"),
    [
        ("items > 9", "b"),
        ("value between 10 and 20", "b"),
        ("items * value < 100", "a"),
        ("version = '1.10'", "b"),
        ("not is_bot", "a"),
        ("timestamp >= '2026-03-25 13:00'", "b"),
    ],
)
def test_where_sees_numbers_as_numbers(tmp_path, name, where, unit):
    keys = ["unit_id", "timestamp", "value", "items", "version", "is_bot"]
    rows = [["a", str(NOON), "9.5", "9", "1.1", False], ["b", "26/03/2026", "10.5", "10", "1.10", True]]
    write(tmp_path / name, [dict(zip(keys, row, strict=True)) for row in rows])
    assert read(tmp_path, "unit_id", path=name, where=where) == [(unit,)]


@pytest.mark.parametrize("where", ["tags['size'] > 9", "tags.plan = 'pro'"])
def test_where_sees_nested_fields(tmp_path, where):
    (tmp_path / "e.jsonl").write_text(
        '{"unit_id": 1, "timestamp": 0, "tags": {"size": 2}}\n'
        '{"unit_id": 2, "timestamp": 0, "tags": {"size": 10, "plan": "pro"}}'
    )
    assert read(tmp_path, "unit_id", (), path="e.jsonl", where=where) == [("2",)]


def test_a_mistake_in_where_lists_the_columns(tmp_path):
    (tmp_path / "e.csv").write_text(HEADER + PLAIN)
    with pytest.raises(InputError, match=r"where 'valeu > 1'.*'unit_id', 'timestamp', 'value'"):
        read(tmp_path, path="e.csv", where="valeu > 1")
