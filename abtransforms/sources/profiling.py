"""A guess at what a file or a table holds: which column plays which role, and which labels occur."""

import re
from dataclasses import dataclass, field
from datetime import date

from abtransforms.sources.browsing import View
from abtransforms.sources.columns import Column, fold
from abtransforms.sources.dates import date_orders
from abtransforms.sources.reader import Reader
from abtransforms.sources.stamps import Stamps

# For each role, the names that it usually goes by, the likeliest first.
NAMES = {
    "timestamp": ["time_?stamp|ts", ".*(_at|_ts|time|timestamp)", "date|day|dt|.*_date"],
    "variant": ["varia(nt|tion)(_.*)?", ".*(group|arm|bucket|treatment|policy|version)", "experiment"],
    "experiment": ["(experiment|test|flag)(_?(id|name|key))?"],
    "event": ["event(_?(name|type))?", "action|type"],
    "value": ["value", "revenue|amount", "price|total"],
    "unit_id": ["(unit|user|visitor|customer|anonymous|device)(_?id)?", "id|uid", ".*id"],
}


@dataclass
class Profile:
    place: dict[str, str]  # the source's `path` or `table`, and its settings
    columns: dict[str, str]
    experiments: dict[str, tuple[date, dict[str, int]]] = field(default_factory=dict)  # start, units
    events: dict[str, bool] = field(default_factory=dict)  # whether each has values
    flags: list[str] = field(default_factory=list)  # other columns of 0 and 1


def profile(reader: Reader, view: View, place: dict[str, str]) -> Profile | None:
    """None unless there is an id and a timestamp."""
    roles = _roles(view)
    if not {"unit_id", "timestamp"} <= roles.keys():
        return None
    found = Profile(place, {role: column.name for role, column in roles.items()})
    casts, time = reader.casts, roles["timestamp"]

    def ask(sql: str) -> list:  # type: ignore[type-arg]
        return reader.connection.execute(sql).fetchall()

    def label(role: str) -> str:
        return f"lower(trim({casts.label(roles[role])}))" if role in roles else "'experiment'"

    if time.kind == "text":
        for _, order in ask(date_orders(f"select *, 0 as abt_file from ({view.sql})", time)):
            place.update({"date_order": order} if order else {})
    if "variant" in roles:
        rows = Stamps("UTC", "UTC", place.get("date_order")).stamped(view.sql, time)
        for name, variant, start, units in ask(f"""
            select {label("experiment")} as e, {label("variant")} as v,
                make_timestamp(min(abt_stamp))::date as start, count(distinct {roles["unit_id"].sql})
            from ({rows}) where e <> '' and v <> '' and abt_stamp > 4e14
            group by e, v order by e, v limit 10000"""):
            earliest, variants = found.experiments.get(name, (start, {}))
            found.experiments[name] = (min(start, earliest), variants | {variant: units})
    if "event" in roles:
        valued = (
            f"try_cast({roles['value'].sql} as double) is distinct from 0" if "value" in roles else "false"
        )
        valued += f" and {roles['value'].sql} is not null" if "value" in roles else ""
        found.events = dict(
            ask(f"""
            select {label("event")} as e, bool_or({valued}) from ({view.sql}) where e <> ''
            group by e order by count(*), e limit 20""")
        )
    elif "variant" in roles:
        for column in view.columns:
            is_flag = f"bool_and(lower({column.sql}::text) in ('0', '1', 'true', 'false'))"
            if column not in roles.values() and ask(f"select {is_flag} from ({view.sql})")[0][0]:
                found.flags.append(column.name)
    return found


def _roles(view: View) -> dict[str, Column]:
    roles: dict[str, Column] = {}
    for role, patterns in NAMES.items():
        for pattern in patterns:
            for column in view.columns:
                if column not in roles.values() and re.fullmatch(
                    pattern, fold(column.name).replace(" ", "_")
                ):
                    roles.setdefault(role, column)
    return roles
