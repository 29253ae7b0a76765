"""What one run leaves for the next."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import polars as pl

from abtransforms.counting.cache import Cache
from abtransforms.counting.needs import Stream
from abtransforms.counting.unit_log import Part
from abtransforms.schemas.changes import Changes

Key = TypeVar("Key", bound=Hashable)


@dataclass
class Memory:
    through: int = -1
    definition_ids: dict[str, int] = field(default_factory=dict)  # by each experiment's definition hash
    stream_ids: dict[Stream, int] = field(default_factory=dict)
    next_id: int = 0
    census: dict[str, pl.DataFrame] = field(default_factory=dict)
    census_hashes: dict[str, str] = field(default_factory=dict)  # of what each census was asked
    changes: Changes | None = None
    parts: list[Part] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, cache: Cache, layout: str) -> "Memory":
        state = cache.load(layout)
        if state is None:
            return cls()
        state["stream_ids"] = {Stream(*stream): id_ for stream, id_ in state["stream_ids"]}
        state["census"] = {source: cache.read(name) for source, name in state["census"].items()}
        state["changes"] = Changes(*map(cache.read, state["changes"]))
        state["parts"] = [Part(*part) for part in state["parts"]]
        return cls(**state)

    def save(self, cache: Cache, layout: str) -> None:
        census = {source: cache.write(frame) for source, frame in self.census.items()}
        changes = [cache.write(frame) for frame in self.changes or () if frame is not None]
        parts = [name for part in self.parts for name in (part.exposures, part.events)]
        state = vars(self) | {
            "stream_ids": list(self.stream_ids.items()),
            "census": census,
            "changes": changes,
        }
        cache.commit(layout, state, [*self.keys, *parts, *census.values(), *changes])

    def renumber(self, keys: Iterable[Key], known: Mapping[Key, int]) -> dict[Key, int]:
        """An id for each key: the one that its cached rows carry, or one never used."""
        ids = {}
        for key in keys:
            ids[key] = known.get(key, self.next_id)
            self.next_id += key not in known
        return ids
