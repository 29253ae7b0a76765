"""Where Postgres needs other words than sqlglot's to mean what DuckDB means."""

from sqlglot import exp

from abtransforms.engines.casts import ServerCasts
from abtransforms.engines.dialect import SPACES, Dialect
from abtransforms.sources.quoting import identifier, literal

# lower() follows the collation, and under "C" it knows only ASCII. The first of these that the server has
# knows all letters. The earlier ones map them one by one, as DuckDB does.
UNICODE_COLLATIONS = ("pg_c_utf8", "C.utf8", "en_US.utf8", "und-x-icu", "default")


def postgres(collation: str = "default") -> Dialect:
    def lower(text: str) -> str:
        return f'(lower({text} collate {identifier(collation)}) collate "C")'

    return Dialect(
        "postgres",
        {
            exp.IntDiv: "({} / {})".format,  # div() would compute in NUMERIC
            exp.Trim: lambda text: f"btrim({text}, {literal(SPACES)})",
            exp.Lower: lower,
        },
    )


class PostgresCasts(ServerCasts):
    def text(self, value: str) -> str:
        return f'(cast({value} as text) collate "C")'

    def micros(self, instant: str) -> str:
        # extract() computes in NUMERIC, which is far slower. A double keeps microseconds apart until 2106.
        seconds = f"pg_catalog.date_part('epoch', {instant})"
        return f"case when pg_catalog.isfinite({instant}) then cast({seconds} * 1000000 as bigint) end"

    def in_zone(self, naive: str, zone: str) -> str:
        # The colon keeps a name such as CET from being read as an abbreviation, without summer time.
        return f"({naive} at time zone {literal(':' + zone)})"
