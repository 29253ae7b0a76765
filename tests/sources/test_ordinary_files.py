"""Files as people save them give the rows of a clean Parquet file, or a message that names the setting."""

import gzip
from datetime import UTC, datetime, timedelta, timezone

import polars as pl
import pytest

from abtransforms.errors import InputError
from tests.sources.feeds import HEADER, NOON, read

ROWS = [
    ("007", datetime(2026, 3, 4, 23, 30), "café", 19.99),
    ("7", datetime(2026, 3, 25, 0, 5), "sign up", None),
    ("u3", datetime(2026, 4, 2, 12, 0), "a, b", -1234.5),
]
FRAME = pl.DataFrame(ROWS, schema=["unit_id", "timestamp", "event", "value"], orient="row")


def csv(frame=FRAME, datetime_format="%F %T", **options):
    return frame.write_csv(datetime_format=datetime_format, **options)


def timed(spell):
    return csv(FRAME.with_columns(timestamp=pl.Series([spell(row[1].replace(tzinfo=UTC)) for row in ROWS])))


SAVED = {
    "plain.csv": csv(),
    "semicolons.csv": csv(separator=";"),
    "tabs.tsv": csv(separator="\t"),
    "tabs.txt": csv(separator="\t"),
    "bars.csv": csv(separator="|"),
    "decimal-commas.csv": csv(separator=";", decimal_comma=True),
    "quoted-decimal-commas.csv": csv(decimal_comma=True),
    "currency.csv": csv().replace("19.99", "$19.99").replace("-1234.5", '"(1,234.50)"'),
    "quoted.csv": csv(quote_style="always"),
    "bom.csv": csv().encode("utf-8-sig"),
    "excel-unicode.txt": csv(separator="\t").encode("utf-16"),
    "crlf.csv": csv(line_terminator="\r\n"),
    "mixed-line-ends.csv": csv().replace("\n", "\r\n", 2),
    "blank-rows.csv": csv().replace("\n", "\n\n,,,\n"),
    "title.csv": "Events, March\n\n" + csv(),
    "header-again.csv": csv(FRAME[:1]) + csv(FRAME[1:]),
    "capitals.csv": csv(FRAME.rename(lambda name: f" {name.upper()} ")),
    "zipped.csv.gz": gzip.compress(csv().encode()),
    "utc.csv": csv(datetime_format="%FT%T%.3fZ"),
    "offset.csv": timed(lambda time: time.astimezone(timezone(timedelta(hours=-7))).isoformat()),
    "seconds.csv": timed(lambda time: int(time.timestamp())),
    "milliseconds.csv": timed(lambda time: int(time.timestamp()) * 1000),
    "day-first.csv": csv(datetime_format="%d/%m/%Y %H:%M"),
    "dots.csv": csv(datetime_format="%d.%m.%Y %T"),
    "month-first.csv": csv(datetime_format="%-m/%-d/%Y %-I:%M:%S %p"),
    "short-years.csv": csv(datetime_format="%-m/%-d/%y %-H:%M"),
    "lines.jsonl": FRAME.write_ndjson(),
    "array.json": FRAME.write_json(),
    "zipped.jsonl.gz": gzip.compress(FRAME.write_ndjson().encode()),
}


def events(folder, path, **source):
    return read(
        folder, "unit_id, make_timestamp(stamp), event, value", ("event", "value"), path=path, **source
    )


def test_the_clean_file(tmp_path):
    FRAME.write_parquet(tmp_path / "e.parquet")
    assert events(tmp_path, "e.parquet") == ROWS


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(tmp_path, name):
    content = SAVED[name]
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    assert events(tmp_path, name) == ROWS


def test_a_glob_of_reordered_empty_and_header_only_files(tmp_path):
    files = ["", csv(FRAME[:0]), csv(FRAME[:1]), csv(FRAME[1:, ::-1], separator=";"), "\n"]
    for index, text in enumerate(files):
        (tmp_path / f"{index}.csv").write_text(text)
    (tmp_path / "5.jsonl").touch()
    FRAME[:0].write_parquet(tmp_path / "6.parquet")
    assert events(tmp_path, "*", where="coalesce(value, 0) < 100 and event <> 'x'") == ROWS


@pytest.mark.parametrize(
    ("content", "setting", "row"),
    [
        (f"{HEADER}é,{NOON},1".encode("cp1252"), {"encoding": "cp1252"}, ("é", NOON, 1)),
        (f"{HEADER}1,03/04/2026,1".encode(), {"date_order": "dmy"}, ("1", datetime(2026, 4, 3), 1)),
        (f"{HEADER}1,03/04/2026,1".encode(), {"date_order": "mdy"}, ("1", datetime(2026, 3, 4), 1)),
        (f'{HEADER}1,{NOON},"1,234"'.encode(), {"decimal": ","}, ("1", NOON, 1.234)),
        (f'{HEADER}1,{NOON},"1,234"'.encode(), {"decimal": "."}, ("1", NOON, 1234)),
        (f"{HEADER}1,{NOON},1.234".replace(",", ";").encode(), {"decimal": ","}, ("1", NOON, 1234)),
        (f"{HEADER}1,{NOON},1.234".replace(",", "\t").encode(), {"decimal": "."}, ("1", NOON, 1.234)),
    ],
)
def test_an_ambiguous_file_names_the_setting_that_settles_it(tmp_path, content, setting, row):
    (tmp_path / "e.csv").write_bytes(content)
    with pytest.raises(InputError, match=rf"e\.csv: .*`{next(iter(setting))}`"):
        read(tmp_path, path="e.csv")
    assert read(tmp_path, path="e.csv", **setting) == [row]


def test_a_decimal_comma_in_one_column_casts_doubt_on_a_point_in_another(tmp_path):
    (tmp_path / "e.csv").write_text(f'unit_id,timestamp,value,rate\n1,{NOON},1.500,"0,5"\n')
    with pytest.raises(InputError, match=r"'1\.500'.*`decimal`"):
        read(tmp_path, path="e.csv", where="rate < 1")


def days(folder, *files):
    for index, dates in enumerate(files):
        if not (path := folder / f"{index}.csv").exists():
            path.write_text(HEADER + "".join(f"1,{day},1\n" for day in dates))
    return [day for (day,) in read(folder, "strftime(make_timestamp(stamp), '%b %-d')", path="*.csv")]


def test_each_file_settles_its_own_order_of_day_and_month(tmp_path):
    files = [["25/03/2026", "01/04/2026"], ["04/04/2026"], ["2026-04-05"]]
    assert days(tmp_path, *files) == ["Apr 1", "Apr 4", "Apr 5", "Mar 25"]
    with pytest.raises(InputError, match=r"3\.csv: .*'03/04/2026'.*`date_order`"):
        days(tmp_path, *files, ["03/04/2026"])


@pytest.mark.parametrize("is_first_cached", [False, True])
def test_files_in_opposite_orders_are_refused(tmp_path, is_first_cached):
    if is_first_cached:
        days(tmp_path, ["25/03/2026"])
    with pytest.raises(InputError, match=r"day first in 0\.csv and the month first in 1\.csv"):
        days(tmp_path, ["25/03/2026"], ["03/26/2026"])


def test_one_file_in_two_orders_is_refused(tmp_path):
    with pytest.raises(InputError, match="date_order"):
        days(tmp_path, ["25/03/2026", "03/26/2026"])
    with pytest.raises(InputError, match=r"'03/26/2026'.*`date_order` dmy"):
        read(tmp_path, path="*.csv", date_order="dmy")


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_names_with_quotes_and_glob_characters(tmp_path, suffix):
    folder = tmp_path / "o'neil [2026]"
    folder.mkdir()
    frame = FRAME.rename({"unit_id": 'user\'s "id" *', "value": 'net/"gross" [€]'})
    names = ["it's [1].", "it's 1.", 'a"?*{b}.']
    for index, name in enumerate(names):
        with (folder / (name + suffix)).open("wb") as file:
            getattr(frame[index], f"write_{suffix.replace('jsonl', 'ndjson')}")(file)
    columns = {"unit_id": frame.columns[0], "value": frame.columns[3]}
    assert events(folder, f"*.{suffix}", columns=columns) == ROWS
    assert events(folder, names[0] + suffix, columns=columns, where='"net/""gross"" [€]" > 5') == ROWS[:1]
