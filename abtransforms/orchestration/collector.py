"""Keeps Python's garbage collector from searching imported modules, a fifth of a morning's job."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_settled: set[str] = set()


@contextmanager
def settling(phase: str) -> Iterator[None]:
    """A block that loads libraries. The first time only, all that is then alive is taken to stay for good."""
    if phase in _settled or not gc.isenabled():
        yield
        return
    _settled.add(phase)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
