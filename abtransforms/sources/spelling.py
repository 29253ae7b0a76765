"""DuckDB SQL that reads numbers as people write them, and stops at what it cannot read."""

from abtransforms.quoting import literal
from abtransforms.sources.columns import Column

MISSING = "('', 'null', 'na', 'n/a', '#n/a', 'nan', 'nat', 'none', '\\n', '-')"
NO_ID = "('NULL', 'null', 'NA', '#N/A', 'NaN', 'nan', 'None')"  # as databases, R, Excel and Python write it
ROUNDED_ID = r"\d([.,]\d+)?[eE]\+\d+|\d\.\d+e\d\d|-?(9\d{15}|\d{17,})\.0"  # a float with over 53 bits
MINUS = "\u2212"
SPACES = " \u00a0\u202f"
CURRENCY = f"[$€£¥₹{SPACES}]*"


def is_missing(text: str) -> str:
    return f"({text} is null or lower(trim({text})) in {MISSING})"


def refuse(column: Column, problem: str, value: str | None = None) -> str:
    """An expression that fails the query with a message that names the column and its value."""
    shown = f"left(cast({value or column.sql} as text), 80)"
    before = literal(f"the column {column.name.strip()!r} holds '")
    return f"""error({before} || {shown} || {literal(f"', {problem}")})"""


def number_pattern(decimal: str) -> str:
    """What a number looks like, given its decimal mark: thousands may be grouped, and a currency shown."""
    groups = f"[{',' if decimal == '.' else '.'}'\u2019{SPACES}]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({groups}\d{{2,3}})*{groups}\d{{3}})"
    digits = rf"({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?"
    amount = f"{CURRENCY}{digits}{CURRENCY}"
    return literal(rf"{CURRENCY}([-+{MINUS}]?{amount}|\({amount}\)|{amount}-)")


def number(column: Column, decimal: str | None) -> str:
    """Text as a double. Until the decimal mark is known, only a plain number is read."""
    text = column.sql
    problem = "which is not a number"
    problem += (
        f" with the decimal mark '{decimal}'" if decimal else ". If it is one, set `decimal` to ',' or '.'"
    )
    rest = f"case when {is_missing(text)} then null else {refuse(column, problem)} end"
    readings = [] if decimal == "," else [f"try_cast({text} as double)"]
    if decimal:
        signed = rf"regexp_replace(replace({text}, '{MINUS}', '-'), '^(.*)[-)]$', '-\1')"
        bare = f"regexp_replace({signed}, '[^-+0-9eE{decimal}]', '', 'g')"
        fits = f"regexp_full_match({text}, {number_pattern(decimal)})"
        readings.append(f"case when {fits} then cast(replace({bare}, ',', '.') as double) end")
    return f"case when {text} is not null then coalesce({', '.join(readings)}, {rest}) end"


def spelled_id(column: Column) -> str:
    """An id from a text file. A column of ids with blanks in it is often saved as floats, so 7.0 is 7."""
    text = column.sql
    rounded = refuse(column, "an id that was rounded when it was saved. Export the ids as text")
    return rf"""case
        when not contains({text}, '.') and not contains({text}, '+') then if({text} in {NO_ID}, null, {text})
        when regexp_full_match({text}, '{ROUNDED_ID}') then {rounded}
        else regexp_replace({text}, '^(-?(?:0|[1-9]\d*))\.0+$', '\1') end"""
