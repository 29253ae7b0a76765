"""Fields inside JSON objects, such as properties.plan, as columns of their own."""

import re
from collections.abc import Iterable

from abtransforms.quoting import identifier
from abtransforms.sources.columns import fold

WORD = r'(?:[^\W\d]\w*|"[^"]+")'
STEP = rf"\.{WORD}(?![\w(])|\['[^']+'\]"
# Quoted text and comments are matched only to be passed over.
REFERENCE = re.compile(rf"'(?:[^']|'')*'|--.*|(?<![\w.])({WORD})((?:{STEP})*)")


def paths(clause: str) -> list[str]:
    """The dotted name of each field that a clause may refer to."""
    return [_path(match) for match in REFERENCE.finditer(clause) if match[1]]


def flattened(clause: str, names: Iterable[str]) -> str:
    """A clause in which `tags['plan']` and `tags.plan` are the column "tags.plan", if `names` has it."""
    known = set(map(fold, names))
    return REFERENCE.sub(
        lambda match: identifier(_path(match)) if match[2] and fold(_path(match)) in known else match[0],
        clause,
    )


def _path(match: re.Match[str]) -> str:
    return ".".join(step.strip(".[]'\"") for step in [match[1], *re.findall(STEP, match[2])])
