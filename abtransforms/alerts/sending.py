"""Messages to Apprise URLs, with no markup going out and no secret coming back."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pydantic import SecretStr

from abtransforms.config.destinations import muted_apprise

TIMEOUT_SECONDS = 20

# Chat services differ in what they parse and how it is escaped, so these become their full-width twins.
MARKUP = re.compile(r"[<>@*~\[\]|\\&#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
FULL_WIDTH = 0xFEE0


def plain(text: str) -> str:
    """`text` without anything that a chat service reads as formatting, a link or a mention."""
    return MARKUP.sub(lambda match: chr(ord(match[0]) + FULL_WIDTH), text.replace("`", "'"))


@contextmanager
def sender() -> Iterator[Callable[[SecretStr, str, str, str], bool]]:
    """A function that sends a title and a body, at one of Apprise's levels, and says if they arrived."""
    from apprise import Apprise, NotifyFormat

    def send(url: SecretStr, title: str, body: str, level: str) -> bool:
        service = Apprise(Apprise.instantiate(url.get_secret_value()))
        return bool(
            service.notify(plain(body), plain(title), level, NotifyFormat.TEXT, timeout=TIMEOUT_SECONDS)
        )

    with muted_apprise():
        yield send
