"""The only ways in which text that is not the project owner's SQL enters a query."""

from collections.abc import Iterable


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def literals(texts: Iterable[str | None]) -> str:
    return "[" + ", ".join("null" if text is None else literal(text) for text in texts) + "]"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
