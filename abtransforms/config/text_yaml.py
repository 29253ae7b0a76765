"""YAML in which every scalar is text or null, keys are unique, and aliases cannot blow up in size."""

from typing import Any

import yaml

MAX_VALUES = 1_000_000
MAX_DEPTH = 20


class TextReader:
    """Builds dicts, lists and text from YAML's events, so that `on`, `010` and `1.10` stay as typed."""

    def __init__(self) -> None:
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = 0

    def read(self, content: bytes) -> Any:
        self.events = yaml.parse(content, Loader=yaml.CBaseLoader)
        documents = [
            self._value(next(self.events), 0)
            for event in self.events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        return documents[0] if len(documents) == 1 else None

    def _value(self, event: Any, depth: int) -> Any:
        before = self.values
        value: Any
        if isinstance(event, yaml.AliasEvent):
            _require(event.anchor in self.anchors, event, f"the anchor '{event.anchor}' is not defined")
            value, size = self.anchors[event.anchor or ""]
            self.values += size
        elif isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in ("", "~", "null") else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            _require(depth < MAX_DEPTH, event, "lists are nested too deeply")
            value = [self._value(item, depth + 1) for item in self._until_end()]
        else:
            _require(depth < MAX_DEPTH, event, "blocks are nested too deeply")
            value = self._mapping(depth + 1)
        self.values += 1
        _require(self.values < MAX_VALUES, event, f"the file holds over {MAX_VALUES:,} values")
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self.anchors[event.anchor] = (value, self.values - before)
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        block: dict[str, Any] = {}
        for key in self._until_end():
            _require(isinstance(key, yaml.ScalarEvent), key, "a key must be plain text")
            _require(key.value not in block, key, f"the key '{key.value}' appears twice")
            block[key.value] = self._value(next(self.events), depth)
        merged = block.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            _require(isinstance(other, dict), key, "`<<` takes a block of settings")
            block = other | block
        return block

    def _until_end(self) -> Any:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event


def _require(holds: bool, event: Any, problem: str) -> None:
    if not holds:
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
