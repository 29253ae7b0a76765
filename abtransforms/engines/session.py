"""What every server's connection offers, and how its failures reach the user."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import ClassVar

import polars as pl

from abtransforms.engines.address import Address
from abtransforms.errors import AbtransformsError, InputError

# The classes of SQLSTATE that a fix to the configuration, the grants or the data cures.
INPUT_STATES = ("0A", "21", "22", "25", "28", "3D", "3F", "42")


@dataclass
class Session(ABC):
    address: Address
    timeout: timedelta | None
    settings: dict[str, str] = field(default_factory=dict)

    failures: ClassVar[tuple[type[Exception], ...]]  # what the driver raises

    def __post_init__(self) -> None:
        self.check_url()

    @abstractmethod
    def check_url(self) -> None:
        """Refuse a URL in which the driver could mistake a secret for something that it may quote."""

    @abstractmethod
    def connected(self) -> AbstractContextManager[object]:
        """The block in which the other methods work."""

    @abstractmethod
    def execute(self, statement: str) -> None: ...

    @abstractmethod
    def query(self, select: str) -> pl.DataFrame: ...

    @abstractmethod
    def diagnose(self, error: Exception) -> tuple[str, str]:
        """A failure's SQLSTATE, and the server's words for it without the SQL that it quotes."""

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Turn a driver's failure into a message without secrets. It names `place` if that is at fault."""
        try:
            yield
        except self.failures as error:
            state, words = self.diagnose(error)
            words = " ".join(self.address.scrub(words).split())[:1000]
            if state.startswith(INPUT_STATES):
                raise InputError(f"{place}: {words}") from None
            raise AbtransformsError(f"{self.address.key}: {words}") from None
