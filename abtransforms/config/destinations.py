"""Where alerts are sent."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from abtransforms.config.base import Model

MAX_URLS = 50


@contextmanager
def muted_apprise() -> Iterator[None]:
    """Apprise and the HTTP library under it log the URLs that they are given, tokens included."""
    loggers = {logger: logger.level for logger in map(logging.getLogger, ("apprise", "urllib3"))}
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in loggers.items():
            logger.setLevel(level)


def _check_url(url: SecretStr) -> SecretStr:
    from apprise import Apprise  # takes half a second, which a project without URLs is spared

    text = url.get_secret_value().strip()
    with muted_apprise():
        if Apprise.instantiate(text) is None:
            raise ValueError(
                "expected an Apprise URL, such as slack://A/B/C, or jsons://host/path for a webhook"
            )
    return SecretStr(text)


class Alerts(Model):
    urls: Annotated[
        tuple[Annotated[SecretStr, AfterValidator(_check_url)], ...],
        BeforeValidator(lambda urls: [urls] if isinstance(urls, str) else urls or ()),
        Field(max_length=MAX_URLS),
    ] = ()

    @cached_property
    def destinations(self) -> dict[str, SecretStr]:
        """Each URL by a name that is safe to show and to store."""
        return {_name(url.get_secret_value()): url for url in self.urls}


def _name(url: str) -> str:
    # A slow hash, since the rest of a URL is easy to guess and its password may be weak.
    digest = hashlib.scrypt(url.encode(), salt=b"abtransforms", n=2**11, r=8, p=1, dklen=4)
    return f"{url.partition(':')[0].lower()}-{digest.hex()}"
