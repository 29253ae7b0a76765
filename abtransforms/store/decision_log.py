"""The statement that logs the decisions of some experiments that differ from what was last reported."""

from abtransforms.schemas.results import DAILY_DECISIONS
from abtransforms.schemas.table import Column

WOBBLE = 1e-9  # the order of a parallel sum moves a recomputed number by far less


def _differs(column: Column) -> str:
    new, old = f"daily.{column.name}", f"logged.{column.name}"
    differs = f"{new} is distinct from {old}"
    if column.type == "double":
        return f"coalesce(abs({new} - {old}) > {WOBBLE} * greatest(1, abs({old})), {differs})"
    return f"({differs})"


APPEND = f"""
insert into decision_log by name
with logged as (
    from decision_log
    where experiment in (select unnest($experiments::text[]))
    qualify row_number() over (partition by experiment, day order by logged_at desc) = 1
)
select {", ".join(f"daily.{column.name}" for column in DAILY_DECISIONS.columns)},
    $run_id as run_id, $now as logged_at
from daily_decisions as daily
left join logged on daily.experiment = logged.experiment and daily.day = logged.day
where daily.experiment in (select unnest($experiments::text[]))
    and ({" or ".join(map(_differs, DAILY_DECISIONS.values))})
order by daily.experiment, daily.day
"""
