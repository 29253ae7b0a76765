"""A guess at what a file or a table holds: which column plays which role, and which labels occur."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from abtransforms.sources.browsing import View
from abtransforms.sources.columns import Column, fold
from abtransforms.sources.dates import date_orders
from abtransforms.sources.reader import Reader

ARM = "(group|arm|bucket|treatment|policy|version|varia(nt|tion))"
# For each role, the names that it usually goes by, the likeliest first.
NAMES = {
    "timestamp": ["time_?stamp|ts", ".*(_at|_ts|time|timestamp)", "date|day|dt|.*_date"],
    "variant": [f"((ab|test|exp|experiment|treatment|assigned)_?)*{ARM}(_?(id|name|key))?", "experiment"],
    "experiment": ["(experiment|test|flag)(_?(id|name|key))?"],
    "event": ["event(_?(name|type))?", "action|type"],
    "value": ["value", "revenue|amount", "price|total"],
    "unit_id": ["(unit|user|visitor|customer|anonymous|device)(_?id)?", "id|uid", ".*id"],
}


@dataclass
class Enrolment:
    first_day: date
    last_day: date
    units: dict[str, int]  # by variant


@dataclass
class Profile:
    place: dict[str, str]  # the source's `path` or `table`, and its settings
    columns: dict[str, str]
    is_order_guessed: bool = False  # of its `date_order`
    experiments: dict[str, Enrolment] = field(default_factory=dict)
    events: dict[str, bool] = field(default_factory=dict)  # whether each has values
    flags: list[str] = field(default_factory=list)  # other columns of 0 and 1


def profile(reader: Reader, view: View, place: dict[str, str]) -> Iterator[Profile]:
    """One profile if there is an id and a timestamp, and otherwise none."""
    roles = _roles(view)
    if not {"unit_id", "timestamp"} <= roles.keys():
        return
    found = Profile(place, {role: column.name for role, column in roles.items()})
    time = roles["timestamp"]

    def ask(sql: str) -> list[Any]:
        return reader.connection.execute(sql).fetchall()

    def label(role: str) -> str:
        return f"lower(trim({reader.casts.label(roles[role])}))" if role in roles else "'experiment'"

    def stamped(order: str | None) -> str:
        return replace(reader.casts, date_order=order).stamped(view.sql, time)

    def span(order: str) -> Any:
        return ask(f"select max(abt_stamp) - min(abt_stamp) from ({stamped(order)})")

    if time.kind == "text":
        for _, order in ask(date_orders(f"select *, 0 as abt_file from ({view.sql})", time)):
            # Days in a row are likelier than the same day of several months.
            place["date_order"] = order or min("mdy", "dmy", key=span)
            found.is_order_guessed = not order
    if "variant" in roles:
        for name, variant, first, last, units in ask(f"""
            select {label("experiment")} as e, {label("variant")} as v,
                make_timestamp(min(abt_stamp))::date, make_timestamp(max(abt_stamp))::date,
                count(distinct {roles["unit_id"].sql})
            from ({stamped(place.get("date_order"))}) where e <> '' and v <> '' and abt_stamp > 4e14
            group by e, v order by e, v limit 10000"""):
            seen = found.experiments.get(name, Enrolment(first, last, {}))
            found.experiments[name] = Enrolment(
                min(first, seen.first_day), max(last, seen.last_day), seen.units | {variant: units}
            )
    if "event" in roles:
        value = roles["value"].sql if "value" in roles else "null"
        found.events = dict(
            ask(f"""
            select {label("event")} as e,
                bool_or({value} is not null and try_cast({value} as double) is distinct from 0)
            from ({view.sql}) where e <> '' group by e order by count(*), e limit 20""")
        )
    elif "variant" in roles:
        for column in view.columns:
            is_flag = f"bool_and(lower({column.sql}::text) in ('0', '1', 'true', 'false'))"
            if column not in roles.values() and ask(f"select {is_flag} from ({view.sql})")[0][0]:
                found.flags.append(column.name)
    yield found


def _roles(view: View) -> dict[str, Column]:
    roles: dict[str, Column] = {}
    for role, patterns in NAMES.items():
        for pattern in patterns:
            for column in view.columns:
                name = fold(column.name).replace(" ", "_")
                if column not in roles.values() and re.fullmatch(pattern, name):
                    roles.setdefault(role, column)
    return roles
