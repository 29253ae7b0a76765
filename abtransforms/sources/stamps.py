"""DuckDB SQL that reads every kind of timestamp as microseconds since 1970 in UTC."""

from dataclasses import dataclass

from abtransforms.errors import InputError
from abtransforms.quoting import literal
from abtransforms.sources.columns import Column
from abtransforms.sources.dates import ZONE, common_instant, common_time, to_iso
from abtransforms.sources.spelling import is_missing, refuse

UNREADABLE = "which is not a timestamp such as 2026-03-01 09:30:00, 2026-03-01T09:30:00+01:00 or 1772357400"


@dataclass(frozen=True)
class Stamps:
    source_zone: str  # of times without an offset
    project_zone: str  # of dates without a time
    date_order: str | None

    def stamped(self, rows: str, column: Column) -> str:
        """The query `rows` with two more columns, abt_stamp and abt_is_dated."""
        value, is_dated = column.sql, "false"
        match column.kind:
            case "instant":
                stamp = f"epoch_us({value})"
            case "naive":
                stamp = _in_zone(value, self.source_zone)
            case "date":
                stamp, is_dated = self._midnight(value), "true"
            case "null":
                stamp = "cast(null as bigint)"
            case "integer" | "decimal" | "double":
                value = f"nullif({value}, 'nan')" if column.kind == "double" else value
                stamp, is_dated = self._from_number(value, column), _is_day_number(value)
            case "text":
                return self._from_text(rows, column)
            case _:
                raise InputError(f"the column {column.name!r} holds no timestamps. Set `columns.timestamp`.")
        return f"select *, {stamp} as abt_stamp, {is_dated} as abt_is_dated from ({rows})"

    def wall_time(self) -> str:
        zone = f"if(abt_is_dated, {literal(self.project_zone)}, {literal(self.source_zone)})"
        if self.source_zone == self.project_zone == "UTC":
            return "make_timestamp(abt_stamp)"
        return f"timezone({zone}, make_timestamptz(abt_stamp))"

    def _midnight(self, date: str) -> str:
        midnight = f"cast({date} as timestamp)"
        if self.project_zone == "UTC":
            return f"epoch_us({midnight})"
        # Where clocks go back over midnight, the day begins at the first one. DuckDB would pick the second.
        before = _in_zone(f"{midnight} - interval 1 microsecond", self.project_zone)
        return f"least({_in_zone(midnight, self.project_zone)}, {before} + 1)"

    def _from_number(self, value: str, column: Column) -> str:
        """A number's size tells its unit: each range holds the years 1980 to 2200 in one unit only."""
        digits = f"cast(cast({value} as bigint) as text)"
        serial = f"make_timestamp(cast(round((cast({value} as double) - 25569) * 864e5) as bigint) * 1000)"
        day = f"try_strptime({digits}, '%Y%m%d')"
        compact = f"try_strptime({digits}, '%Y%m%d%H%M%S')"
        return f"""case
            when {value} is null then null
            when {value} between 1e8 and 1e11 or {value} = 0 then cast(1000000::bigint * {value} as bigint)
            when {value} between 1e11 and 1e13 then cast(1000::bigint * {value} as bigint)
            when {value} between 1e14 and 1e16 then cast({value} as bigint)
            when {value} between 1e17 and 9e18 then cast({value} as bigint) // 1000
            else coalesce(case
                when {value} between 1.9e13 and 2.3e13 then {_in_zone(compact, self.source_zone)}
                when {value} between 1.9e7 and 2.3e7 then {self._midnight(day)}
                when {_is_day_number(value)} then {self._midnight(serial)}
                when {value} between 29221 and 109575 then {_in_zone(serial, self.source_zone)}
            end, {refuse(column, UNREADABLE)}) end"""

    def _from_text(self, rows: str, column: Column) -> str:
        """Each step reads only the rows that the cheaper ones before it have left."""
        text = column.sql
        clock_time, midnight = _in_zone("abt_time", self.source_zone), self._midnight("abt_time")
        local = f"if(contains({text}, ':'), {clock_time}, {midnight})"
        if self.source_zone == self.project_zone == "UTC":
            local = "epoch_us(abt_time)"
        steps = {
            "abt_time": common_time(text, self.date_order),
            "abt_common": f"if(abt_time is null, {common_instant(text)}, {local})",
            "abt_iso": f"case when abt_common is null then {to_iso(column, self.date_order)} end",
        }
        for name, step in steps.items():
            rows = f"select *, {step} as {name} from ({rows})"

        instant = "epoch_us(try_cast(abt_iso as timestamptz))"
        if self.source_zone != "UTC":
            naive = _in_zone("try_cast(abt_iso as timestamp)", self.source_zone)
            instant = f"if(regexp_matches(abt_iso, ':.*{ZONE}$'), {instant}, {naive})"
        whole, fraction = f"cast({text} as bigint)", f"cast(replace({text}, ',', '.') as double)"
        problem = UNREADABLE + (
            f", nor a date in the `date_order` {self.date_order}" if self.date_order else ""
        )
        stamp = f"""coalesce(abt_common, case
                when strlen(abt_iso) > 10 then {instant}
                when strlen(abt_iso) = 10 then {self._midnight("try_cast(abt_iso as date)")}
                when abt_iso = 'whole' then {self._from_number(whole, column)}
                when abt_iso = 'fraction' then {self._from_number(fraction, column)}
            end, if({is_missing(text)}, null, {refuse(column, problem)}))"""
        is_dated = f"""case
            when abt_iso is null then abt_time is not null and not contains({text}, ':')
            when abt_iso = 'whole' then {_is_day_number(whole)}
            else strlen(abt_iso) = 10 end"""
        return f"select *, {stamp} as abt_stamp, {is_dated} as abt_is_dated from ({rows})"


def _in_zone(naive: str, zone: str) -> str:
    if zone == "UTC":
        return f"epoch_us({naive})"
    return f"epoch_us(timezone({literal(zone)}, make_timestamp(epoch_us({naive}))))"


def _is_day_number(value: str) -> str:
    """Whether a number is a date: 20260301, or a spreadsheet's count of days."""
    is_serial = f"{value} between 29221 and 109575 and {value} % 1 = 0"
    return f"coalesce({value} between 1.9e7 and 2.3e7 or ({is_serial}), false)"
