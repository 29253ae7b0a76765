"""DuckDB SQL that reads dates and times as people and programs write them."""

from abtransforms.sources.columns import Column
from abtransforms.sources.quoting import literals
from abtransforms.sources.spelling import refuse

# Abbreviations such as CST and IST are left out: each stands for several zones.
ZONE = r"(?:Z|[-+]\d\d(?::?\d\d)?| UTC| [A-Z][a-z]+/[A-Za-z_/]+)"
ISO = rf"\d{{4}}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?{ZONE}?)?"
CLOCK = r"(?i)[T ,]+(\d{1,2}):(\d\d)(?::(\d\d)([.,]\d+)?)?[ \x{202f}]*(?:([ap])\.?m\.?)? *(.*)$"
EITHER_ORDER = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)\b"
NAMED_DAYS = [
    day.replace("%b", month).replace("%Y", year)
    for year in ("%y", "%Y")
    for month in ("%b", "%B")
    for day in ("%d-%b-%Y", "%b-%d-%Y")
]
AMBIGUOUS = "which may have its day or its month first. Set `date_order` to dmy or mdy"


def common_time(column: Column, order: str | None) -> str:
    """The timestamp of the commonest forms without an offset, or null. Many times as fast as `to_iso`."""
    text = column.sql
    has_zone = " or ".join(f"{text} like '%:%{mark}%'" for mark in "+-Z ")
    slashed = f"replace({text}, '.', '/')"
    branches = [
        rf"when regexp_full_match({text}, '\d\d?[/.]\d\d?[/.]\d{{4}}{clock}') "
        f"then {_ordered(slashed, [f'%d/%m/%Y{form}'], column, order)}"
        for clock, form in (("", ""), (r" \d\d?:\d\d", " %H:%M"), (r" \d\d?:\d\d:\d\d", " %H:%M:%S"))
    ]
    return f"""case
        when {text} like '____-__-_____:__:__%' then if({has_zone}, null, try_cast({text} as timestamp))
        {" ".join(branches)} end"""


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
    """A query for each abt_file's order of day and month: null unless its dates allow exactly one."""
    first, second = (f"try_cast(regexp_extract(start, '{EITHER_ORDER}', {n}) as int)" for n in (1, 2))
    return f"""select abt_file, case
        when max({first}) > 12 and max({second}) <= 12 then 'dmy'
        when max({second}) > 12 and max({first}) <= 12 then 'mdy' end
        from (select distinct abt_file, split_part({column.sql}, ' ', 1) as start from ({rows}))
        group by abt_file"""


def _day(day: str, column: Column, order: str | None) -> str:
    numbered = _ordered(day, ["%d-%m-%y", "%d-%m-%Y"], column, order)
    named = f"regexp_replace({day}, '^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*-', '')"
    return rf"""case
        when regexp_matches({day}, '{EITHER_ORDER}') then {numbered}
        when regexp_matches({day}, '^\d{{4}}-') then try_strptime({day}, '%Y-%m-%d')
        else try_strptime({named}, {literals(NAMED_DAYS)}) end"""


def _ordered(text: str, forms: list[str], column: Column, order: str | None) -> str:
    """`forms` have the day first. With no order given, a date must be valid in one order only."""
    day_first = f"try_strptime({text}, {literals(forms)})"
    month_first = f"try_strptime({text}, {literals(f'%m{form[2]}%d{form[5:]}' for form in forms)})"
    either = (
        f"if({day_first} <> {month_first}, {refuse(column, AMBIGUOUS)}, coalesce({day_first}, {month_first}))"
    )
    return {"dmy": day_first, "mdy": month_first, None: either}[order]
