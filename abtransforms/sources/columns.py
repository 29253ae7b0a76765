"""A source's columns as any engine reports them, and how a name in the configuration finds one."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from abtransforms.config.source import ROLES, Source
from abtransforms.errors import InputError
from abtransforms.sources.feed import Needs

Kind = Literal[
    "text", "integer", "decimal", "float", "double", "boolean", "date", "naive", "instant", "null", "other"
]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind  # a timestamp is "naive" without a time zone and "instant" with one
    sql: str
    typed: "Column | None" = None  # for text from an untyped file: the number or time that it spells


def fold(name: str) -> str:
    """The form in which column names are compared."""
    return name.strip().lower()


def find(columns: Sequence[Column], name: str) -> Column | None:
    matches = [column for column in columns if fold(column.name) == fold(name)]
    if len(matches) > 1:
        raise InputError(f"{len(matches)} columns are named {name!r}: rename all but one")
    return matches[0] if matches else None


def missing(name: str, key: str, names: Sequence[str]) -> InputError:
    """The error for a column that the setting `key` asks for and that is not among `names`."""
    nearest = difflib.get_close_matches(fold(name), [fold(other) for other in names], n=1, cutoff=0.5)
    hint = f"did you mean {nearest[0][:80]!r}? " if nearest else ""
    remedy = ", or to null if it holds one experiment only" if key == "columns.experiment" else ""
    return InputError(
        f"there is no column {name!r}: {hint}The columns are {listed(names)}. Set `{key}`{remedy}."
    )


def listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:80]) for name in names[:30]) or "none"


def role_columns(source: Source, needs: Needs) -> dict[str, str]:
    """The name of the column that plays each needed role."""
    roles = needs.roles | {"unit_id", "timestamp"}
    return {role: name for role in ROLES if role in roles and (name := source.column(role))}


def clauses(source: Source, needs: Needs) -> list[str]:
    return [clause for clause in (source.where, *needs.conditions) if clause]


def visible(source: Source, names: Iterable[str], sql: Iterable[str]) -> dict[str, str]:
    """The columns that some SQL may refer to, by the word it would use: their own name, or else a role."""
    text = "\n".join(sql).lower().replace('""', '"')
    own = {fold(name): fold(name) for name in names}
    roles = {role: fold(name) for role in ROLES if (name := source.column(role)) and fold(name) in own}
    return {
        word: name
        for word, name in (roles | own).items()
        if word and word in text and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text)
    }
