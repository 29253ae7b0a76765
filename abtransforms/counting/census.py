"""A cheap first pass over a source: its rows by file, day and label, and a mark that changes with them."""

from collections.abc import Mapping

import polars as pl

from abtransforms.counting.engine import Engine
from abtransforms.counting.statements import render
from abtransforms.sources.feed import Feed, Needs

SCHEMA = pl.Schema(
    {
        "file": pl.String,
        "signature": pl.String,
        "day": pl.Int32,
        "experiment": pl.String,
        "variant": pl.String,
        "event": pl.String,
        "row_count": pl.Int64,
        "rows_without_id": pl.Int64,
        "unusable_values": pl.Int64,
        "largest_value": pl.Float64,
        "has_dates": pl.Boolean,
        "fingerprint": pl.String,
    }
)


def take_census(
    engine: Engine,
    feed: Feed,
    needs: Needs,
    utc_offsets: list[tuple[int, int]],
    *,
    files: Mapping[str, str] | None = None,
    fingerprints: bool = False,
) -> pl.DataFrame:
    """The census of some of a feed's files, or of all of it without regard to files."""
    engine.define_feed("feed", feed, files)
    context = {"utc_offsets": utc_offsets, "needs": needs, "fingerprints": fingerprints}
    [found] = engine.fetch(render("census", context))
    listed = _listed(files or {}).with_row_index("position")
    found = found.with_columns(position=pl.col("file").cast(pl.UInt32)).drop("file")
    return found.join(listed, on="position", how="left").select(SCHEMA.names()).cast(SCHEMA)


def _listed(files: Mapping[str, str]) -> pl.DataFrame:
    return pl.DataFrame(
        list(files.items()), schema=dict.fromkeys(["file", "signature"], pl.String), orient="row"
    )


def update_census(
    engine: Engine,
    feed: Feed,
    needs: Needs,
    utc_offsets: list[tuple[int, int]],
    *,
    files: Mapping[str, str] | None,
    earlier: pl.DataFrame,
) -> pl.DataFrame:
    """A feed's census, reading only the files that `earlier` does not describe.

    Among many files, a changed one points at its few days. One file, or a table, needs fingerprints for that.
    """
    if files is None:
        return take_census(engine, feed, needs, utc_offsets, fingerprints=True)
    kept = earlier.join(_listed(files), on=["file", "signature"], how="semi")
    known = set(kept["file"])
    unknown = {name: signature for name, signature in files.items() if name not in known}
    if not unknown:
        return kept
    return pl.concat(
        [kept, take_census(engine, feed, needs, utc_offsets, files=unknown, fingerprints=len(files) == 1)]
    )


def changed_days(earlier: pl.DataFrame, census: pl.DataFrame) -> set[int]:
    mark = pl.coalesce("fingerprint", pl.col("file") + pl.col("signature"))
    before, after = (frame.select("day", mark).unique() for frame in (earlier, census))
    both = pl.concat([before, after])
    return set(both.filter(both.is_unique())["day"].drop_nulls())


def files_since(census: pl.DataFrame, since: int, through: int) -> list[str] | None:
    """The files with rows on these days, or None where the census does not go by files."""
    if census["file"].is_null().all():
        return None
    # With no such file any other will do, since its rows are filtered out, and the query keeps its shape.
    return sorted(set(census.filter(pl.col("day").is_between(since, through))["file"])) or [census["file"][0]]
