"""What a team would do without abtransforms: one day's totals in one query, printed as JSON.

    python plain_sql.py FOLDER DAY [--tea-tasting]

With --tea-tasting the query stops at one row per unit, and that library analyses each experiment.
"""

import json
import sys
from pathlib import Path
from typing import Any

import duckdb
import yaml

PER_UNIT = """
select entered.experiment, entered.variant, {columns}
from (
    select experiment, unit_id, any_value(variant) as variant, min(timestamp) as entered_at
    from exposures where timestamp < $midnight group by all having min(variant) = max(variant)
) as entered
left join (from events where timestamp < $midnight) as later
    on later.unit_id = entered.unit_id and later.timestamp >= entered_at
group by entered.experiment, entered.unit_id, entered.variant, entered_at
"""
TOTALS = """
select experiment, metric, variant, count(*), sum(value), var_samp(value)
from (unpivot ({per_unit}) on columns(* exclude (experiment, variant)) into name metric value value)
group by all order by all
"""


def column(name: str, metric: dict[str, str]) -> str:
    closes = f"entered_at + interval '{metric.get('window')}'"
    matches = f"event = '{metric['event']}'" + (f" and timestamp < {closes}" if "window" in metric else "")
    aggregate = {"conversion": "max(1)", "count": "count(*)", "continuous": "sum(value)"}[metric["type"]]
    value = f"coalesce({aggregate} filter ({matches}), 0)::double"
    return (f"if({closes} <= $midnight, {value}, null)" if "window" in metric else value) + f" as {name}"


def with_tea_tasting(per_unit: duckdb.DuckDBPyRelation, metrics: list[str]) -> list[Any]:
    import polars as pl
    import tea_tasting as tt

    rows = []
    for (experiment,), units in pl.DataFrame(per_unit).partition_by("experiment", as_dict=True).items():
        for name in metrics:
            counted = units.select("variant", name).drop_nulls()
            results = tt.Experiment({name: tt.Mean(name)}).analyze(counted, all_variants=True)
            rows += [
                [experiment, name, variant, result[name].treatment]
                for (_, variant), result in results.items()
            ]
    return rows


def main(folder: Path, day: str, *flags: str) -> None:
    project = yaml.load((folder / "experiments.yaml").read_bytes(), yaml.CSafeLoader)
    connection = (
        duckdb.connect(folder / project["warehouse"], read_only=True)
        if "warehouse" in project
        else duckdb.connect()
    )
    connection.sql("set enable_progress_bar = false")
    for name, source in project["sources"].items():
        if "path" in source:
            connection.sql(f"create view {name} as from '{folder / source['path']}'")
    columns = ", ".join(column(*item) for item in project["metrics"].items())
    per_unit = PER_UNIT.format(columns=columns).replace("$midnight", f"(timestamp '{day}' + interval 1 day)")
    if "--tea-tasting" in flags:
        rows = with_tea_tasting(connection.sql(per_unit), list(project["metrics"]))
    else:
        rows = connection.sql(TOTALS.format(per_unit=per_unit)).fetchall()
    json.dump(rows, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
