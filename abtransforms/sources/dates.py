"""DuckDB SQL that reads dates and times as people and programs write them."""

from collections.abc import Mapping

from abtransforms.errors import InputError
from abtransforms.quoting import literals
from abtransforms.sources.columns import Column
from abtransforms.sources.spelling import refuse

# Abbreviations such as CST and IST are left out: each stands for several zones.
ZONE = r"(?:Z|[-+]\d\d(?::?\d\d)?| UTC| [A-Z][a-z]+/[A-Za-z_/]+)"
ISO = rf"\d{{4}}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?{ZONE}?)?"
ISO_START = "____-__-_____:__:__"
CLOCK = r"(?i)[T ,]+(\d{1,2}):(\d\d)(?::(\d\d)([.,]\d+)?)?[ \x{202f}]*(?:([ap])\.?m\.?)? *(.*)$"
EITHER_ORDER = r"^ *(\d\d?)[-/., ]+(\d\d?)[-/., ]+\d"
NAMED_DAYS = [
    day.replace("%b", month).replace("%Y", year)
    for year in ("%y", "%Y")
    for month in ("%b", "%B")
    for day in ("%d-%b-%Y", "%b-%d-%Y")
]
# By the pattern that tells each from those after it.
CLOCKS = {" %:%:%M": " %I:%M:%S %p", " %M": " %I:%M %p", " %:%:%": " %H:%M:%S", " %:%": " %H:%M", "": ""}
UNSETTLED = "and nothing settles whether the day or the month comes first. Set `date_order` to dmy or mdy"


def common_time(text: str, order: str | None) -> str:
    """The timestamp of the commonest forms without an offset, or null. Many times as fast as `to_iso`."""
    has_zone = " or ".join(f"{text} like '%:%{mark}%'" for mark in "Z+- ")
    branches = [
        f"""when {text} like '{ISO_START}%' then
            case when strlen({text}) = 19 or not ({has_zone}) then try_cast({text} as timestamp) end""",
        f"when {text} like '____-__-__' then try_cast({text} as timestamp)",
    ]
    for mark in "/." if order else "":
        start = f"%d{mark}%m{mark}" if order == "dmy" else f"%m{mark}%d{mark}"
        for year, digits in (("%y", "__"), ("%Y", "20__")):  # %Y alone would take 26 for the year 26
            for like, clock in CLOCKS.items():
                time = f"try_strptime({text}, '{start}{year}{clock}')"
                branches.append(f"when {text} like '%{mark}%{mark}{digits}{like}' then {time}")
    return f"case {' '.join(branches)} end"


def common_instant(text: str) -> str:
    """Likewise, the microseconds of an ISO time with an offset, or of seconds or milliseconds since 1970."""
    has_offset = " or ".join(f"{text} like '%{end}'" for end in ("Z", "+00", "+__:__", "-__:__"))
    number = f"try_cast({text} as bigint)"
    return f"""case
        when {text} like '{ISO_START}%' then
            case when {has_offset} then epoch_us(try_cast({text} as timestamptz)) end
        when contains({text}, '.') then null
        when strlen({text}) = 13 and {number} between 1e12::bigint and 1e13::bigint then {number} * 1000
        when strlen({text}) = 10 and {number} between 1e9::bigint and 1e10::bigint then {number} * 1000000
        end"""


def to_iso(column: Column, order: str | None) -> str:
    """Text rewritten in ISO form, or the word for the kind of number that it is, or null."""
    text = column.sql
    clock = f"regexp_extract(trim({text}), '{CLOCK}', ['h', 'm', 's', 'fraction', 'half', 'zone'])"
    day = f"regexp_replace(regexp_replace(trim({text}), '{CLOCK}', ''), '[-/., ]+', '-', 'g')"
    hour = """case lower(t.clock.half) when 'a' then t.clock.h::int % 12
        when 'p' then t.clock.h::int % 12 + 12 else t.clock.h::int end"""
    zone = r"regexp_replace(regexp_replace(t.clock.zone, '(?i)^(UTC|GMT|Z) ?', ''), '^(\pL)', ' \1')"
    zone = f"if(t.clock.zone <> '' and {zone} = '', 'Z', {zone})"
    time = f"""' ' || lpad(({hour})::text, 2, '0') || ':' || t.clock.m || ':' || lpad(t.clock.s, 2, '0')
        || replace(t.clock.fraction, ',', '.') || {zone}"""
    iso = f"strftime({_day('t.day', column, order)}, '%Y-%m-%d') || if(t.clock.h = '', '', {time})"
    # A list of one item lets the parts be named once, and only for the rows that need them.
    rebuilt = f"list_transform([{{'day': {day}, 'clock': {clock}}}], lambda t: {iso})[1]"
    return rf"""case
        when regexp_full_match({text}, '{ISO}') then {text}
        when regexp_full_match({text}, ' *(\d{{1,18}}|[1-8]\d{{18}}) *') then 'whole'
        when regexp_full_match({text}, ' *\d{{1,16}}[.,]\d+ *') then 'fraction'
        else nullif(regexp_extract({rebuilt}, '^{ISO}$'), '') end"""


def date_orders(rows: str, column: Column) -> str:
    """A query for each abt_file whose dates need an order: the one that they show, or null."""
    first, second = (f"try_cast(regexp_extract(start, '{EITHER_ORDER}', {n}) as int)" for n in (1, 2))
    return f"""select abt_file, case
        when max({first}) > 12 and max({second}) <= 12 then 'dmy'
        when max({second}) > 12 and max({first}) <= 12 then 'mdy' end
        from (select distinct abt_file, left({column.sql}, 9) as start from ({rows}))
        group by abt_file having bool_or({first} <> {second})"""


def one_order(orders: Mapping[str, str | None]) -> str | None:
    """The order of day and month that some files show, by their names. They must not differ."""
    files = {order: name for name, order in orders.items() if order}
    if len(files) > 1:
        raise InputError(
            f"dates have the day first in {files['dmy']} and the month first in {files['mdy']}. "
            "Save all the files in one order: `date_order` cannot suit both."
        )
    return next(iter(files), None)


def _day(day: str, column: Column, order: str | None) -> str:
    day_first, month_first = (
        f"try_strptime({day}, ['{start}-%y', '{start}-%Y'])" for start in ("%d-%m", "%m-%d")
    )
    either = f"if({day_first} is distinct from {month_first}, {refuse(column, UNSETTLED)}, {day_first})"
    numbered = {"dmy": day_first, "mdy": month_first, None: either}[order]
    named = f"regexp_replace({day}, '^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*-', '')"
    return rf"""case
        when regexp_full_match({day}, '\d\d?-\d\d?-(\d\d){{1,2}}') then {numbered}
        when regexp_matches({day}, '^\d{{4}}-') then try_strptime({day}, '%Y-%m-%d')
        else try_strptime({named}, {literals(NAMED_DAYS)}) end"""
