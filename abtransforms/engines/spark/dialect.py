"""Where Spark needs other words than sqlglot's to mean what DuckDB means."""

from sqlglot import exp

from abtransforms.engines.casts import ServerCasts
from abtransforms.engines.dialect import SPACES, Dialect
from abtransforms.quoting import literal


class SparkDialect(Dialect):
    name = "spark"

    def respell(self, node: exp.Expr) -> str | None:
        match node:
            case exp.Trim():
                # Trimming other characters than the space is slow, and only text beyond ASCII needs it.
                text = self.carry(node.this)
                is_ascii = f"octet_length({text}) = length({text})"
                return f"if({is_ascii}, trim({text}), btrim({text}, {literal(SPACES)}))"
            case exp.Floor():
                # Spark's is a bigint, which a large double overflows. From 2^52 on, a double is whole.
                return "if(abs({0}) < 4.6e15, cast(floor({0}) as double), {0})".format(self.carry(node.this))
        return None


SPARK = SparkDialect()


class SparkCasts(ServerCasts):
    def text(self, value: str) -> str:
        return f"cast({value} as text)"

    def micros(self, time: str, *, is_naive: bool = False) -> str:
        return f"unix_micros(cast({time} as timestamptz))"

    def in_zone(self, naive: str, zone: str) -> str:
        # Spark would pick the earlier of two. Three hours on, the clocks have finished going back.
        name, hours = literal(zone), "interval '3 hours'"
        later = f"convert_timezone({name}, 'UTC', {naive} + {hours}) - {hours}"
        return (
            f"case when convert_timezone('UTC', {name}, {later}) = {naive} "
            f"then {later} else convert_timezone({name}, 'UTC', {naive}) end"
        )
