"""Where alerts are sent."""

from pydantic import SecretStr

from abtransforms.config.base import Model


class Alerts(Model):
    urls: tuple[SecretStr, ...] = ()
