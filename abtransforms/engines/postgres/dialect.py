"""Where Postgres needs other words than sqlglot's to mean what DuckDB means."""

from dataclasses import dataclass

from sqlglot import exp

from abtransforms.engines.casts import ServerCasts
from abtransforms.engines.dialect import SPACES, Dialect
from abtransforms.quoting import identifier, literal

# lower() follows the collation, and under "C" it knows only ASCII. The first of these that the server has
# knows all letters. The earlier ones map them one by one, as DuckDB does.
UNICODE_COLLATIONS = ("pg_c_utf8", "C.utf8", "en_US.utf8", "und-x-icu", "default")


@dataclass(frozen=True)
class PostgresDialect(Dialect):
    name = "postgres"
    collation: str = "default"

    def respell(self, node: exp.Expr) -> str | None:
        match node:
            case exp.IntDiv():  # div() would compute in NUMERIC
                return f"({self.carry(node.left)} / {self.carry(node.right)})"
            case exp.Trim():
                return _trimmed(self.carry(node.this), "{}", "{}")
            case exp.Lower(this=exp.Trim()):
                unicode = f'lower({{}} collate {identifier(self.collation)}) collate "C"'
                return _trimmed(self.carry(node.this.this), 'lower({} collate "C")', unicode)
        return None


def _trimmed(text: str, of_plain: str, of_other: str) -> str:
    """Most text is ASCII without padding, and testing for that is several times cheaper than trimming."""
    # The length of a bpchar leaves out trailing spaces, so one pass finds those and any wide character.
    is_plain = f"octet_length({text}) = length({text}::bpchar) and ascii({text}) > 32"
    other = of_other.format(f"btrim({text}, {literal(SPACES)})")
    return f"(case when {is_plain} then {of_plain.format(text)} else {other} end)"


class PostgresCasts(ServerCasts):
    def text(self, value: str) -> str:
        return f'(cast({value} as text) collate "C")'

    def micros(self, time: str, *, is_naive: bool = False) -> str:
        # The range types' subtraction is many times as fast as extract(). It keeps microseconds until 2106.
        seconds = f"pg_catalog.{'ts' if is_naive else 'tstz'}range_subdiff({time}, 'epoch')"
        return f"case when pg_catalog.isfinite({time}) then cast({seconds} * 1000000 as bigint) end"

    def in_zone(self, naive: str, zone: str) -> str:
        # The colon keeps a name such as CET from being read as an abbreviation, without summer time.
        return f"({naive} at time zone {literal(':' + zone)})"
