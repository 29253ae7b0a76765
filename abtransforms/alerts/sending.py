"""Messages to Apprise URLs, with no markup going out and no secret coming back."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from pydantic import SecretStr

from abtransforms.errors import InputError

TIMEOUT_SECONDS = 20

# Chat services differ in what they parse and how it is escaped, so these become their full-width twins.
MARKUP = re.compile(r"[<>@*~\[\]|\\&#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
FULL_WIDTH = 0xFEE0


def plain(text: str) -> str:
    """`text` without anything that a chat service reads as formatting, a link or a mention."""
    return MARKUP.sub(lambda match: chr(ord(match[0]) + FULL_WIDTH), text.replace("`", "'"))


@contextmanager
def _muted() -> Iterator[None]:
    """Apprise and the HTTP library under it log the URLs that they are given, tokens included."""
    loggers = {logger: logger.level for logger in map(logging.getLogger, ("apprise", "urllib3"))}
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in loggers.items():
            logger.setLevel(level)


def require_usable(urls: Iterable[SecretStr]) -> None:
    from apprise import Apprise

    with _muted():
        for index, url in enumerate(urls):
            if Apprise.instantiate(url.get_secret_value()) is None:
                raise InputError(
                    f"alerts.urls.{index}: expected an Apprise URL, "
                    "such as slack://A/B/C, or jsons://host/path for a webhook"
                )


@contextmanager
def sender() -> Iterator[Callable[[SecretStr, str, str, str], bool]]:
    """A function that sends a title and a body, at one of Apprise's levels, and says if they arrived."""
    from apprise import Apprise, NotifyFormat

    def send(url: SecretStr, title: str, body: str, level: str) -> bool:
        service = Apprise(Apprise.instantiate(url.get_secret_value()))
        return bool(
            service.notify(plain(body), plain(title), level, NotifyFormat.TEXT, timeout=TIMEOUT_SECONDS)
        )

    with _muted():
        yield send
