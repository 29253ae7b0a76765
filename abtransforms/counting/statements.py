"""The templates in sql/, rendered into DuckDB's dialect."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from abtransforms.counting.clock import DAY_LENGTH, NEVER
from abtransforms.quoting import literal
from abtransforms.sources.casts import trimmed

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the folder inside the package, and a checkout beside it.
_FOLDER = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"


def ref(name: str) -> str:
    """A working relation's name, which must not hide a table that the user's `query` reads."""
    return f"abt_{name}"


def render(name: str, context: Mapping[str, Any]) -> str:
    return _templates().get_template(name).render(context)


def union(selects: Iterable[str]) -> str:
    return "\nunion all\n".join(f"select * from ({select}) as part" for select in selects)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_source),
        undefined=jinja2.StrictUndefined,
        bytecode_cache=jinja2.FileSystemBytecodeCache(),  # compiling them all takes longer than a small run
    )
    environment.globals.update(ref=ref, literal=literal, trimmed=trimmed)
    environment.globals.update(never=NEVER, day_length=DAY_LENGTH, value_limit=1e50)
    return environment


def _source(name: str) -> str:
    return "".join((_FOLDER / file).read_text(encoding="utf-8") for file in ("macros.jinja", f"{name}.sql"))
