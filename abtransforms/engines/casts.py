"""A server's typed columns as ids, labels, values and instants, in SQL that its dialect then carries."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from abtransforms.errors import InputError
from abtransforms.sources.casts import may_be_blank
from abtransforms.sources.columns import Column

IN_QUERY = "Set `columns`, or convert it in a `query`."


@dataclass(frozen=True)
class ServerCasts(ABC):
    source_zone: str  # of times without an offset
    project_zone: str  # of dates without a time

    @abstractmethod
    def text(self, value: str) -> str:
        """A value as text that compares byte by byte, whatever its column's collation."""

    @abstractmethod
    def micros(self, time: str, *, is_naive: bool = False) -> str:
        """Microseconds since 1970. A naive time is one in UTC."""

    @abstractmethod
    def in_zone(self, naive: str, zone: str) -> str:
        """The instant at which a zone's clocks showed a time: the later one, if they did twice."""

    def identifier(self, column: Column) -> str:
        if column.kind in ("float", "double"):
            raise InputError(f"the column {column.name!r} holds floating-point numbers, not ids. {IN_QUERY}")
        label = self.label(column)
        return f"nullif(trim({label}), '')" if column.kind == "text" else label

    def is_blank(self, column: Column) -> str:
        is_null = f"{self.identifier(column)} is null"
        return f"{may_be_blank(self.label(column))} and {is_null}" if column.kind == "text" else is_null

    def label(self, column: Column) -> str:
        text = self.text(column.sql)
        if column.kind in ("decimal", "float", "double"):
            return rf"nullif(regexp_replace({text}, '\.0+$', ''), 'NaN')"
        return text

    def number(self, column: Column) -> str:
        match column.kind:
            case "text":
                value = f"nullif(trim({self.text(column.sql)}), '')"
            case "boolean":
                value = f"cast({column.sql} as integer)"
            case "integer" | "decimal" | "float" | "double" | "null":
                value = column.sql
            case _:
                raise InputError(f"the column {column.name!r} holds no numbers. {IN_QUERY}")
        return f"nullif(cast({value} as double), cast('NaN' as double))"

    def stamped(self, rows: str, column: Column) -> str:
        match column.kind:
            case "instant":
                stamp = self.micros(column.sql)
            case "naive":
                stamp = self._micros_in(column.sql, self.source_zone)
            case "date":
                # Where clocks go back over midnight, the day begins at the first one.
                midnight = f"cast({column.sql} as timestamp)"
                before = self._micros_in(f"({midnight} - interval '1 microsecond')", self.project_zone)
                stamp = f"least({self._micros_in(midnight, self.project_zone)}, {before} + 1)"
            case _:
                raise InputError(f"the column {column.name!r} is not of a timestamp or date type. {IN_QUERY}")
        return (
            f"select *, {stamp} as abt_stamp, {column.kind == 'date'} as abt_is_dated from ({rows}) as typed"
        )

    def wall_time(self) -> str:
        raise NotImplementedError("only a timestamp stored as text has one, and `stamped` refuses those")

    def _micros_in(self, naive: str, zone: str) -> str:
        return self.micros(naive, is_naive=True) if zone == "UTC" else self.micros(self.in_zone(naive, zone))
