"""Where alerts are sent."""

import hashlib
from functools import cached_property
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from abtransforms.config.base import Model

MAX_URLS = 50


class Alerts(Model):
    urls: Annotated[
        tuple[
            Annotated[SecretStr, AfterValidator(lambda url: SecretStr(url.get_secret_value().strip()))], ...
        ],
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
