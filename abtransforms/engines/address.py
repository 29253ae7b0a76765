"""A server's URL, and how to speak of it without its secrets."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from pydantic import SecretStr

SECRETS = re.compile(r"(?i)://[^:@/]*:([^@]+)@|(?:password|token|secret|authorization)[\w-]*=([^&;]+)")


@dataclass(frozen=True)
class Address:
    key: str  # the setting that holds it
    secret: SecretStr | None

    @property
    def url(self) -> str:
        return self.secret.get_secret_value().strip() if self.secret else ""

    @property
    def scheme(self) -> str:
        return self.url.partition("://")[0]

    @property
    def is_remote(self) -> bool:
        """Whether it is meant for a server. What is taken for a file's name is shown in messages."""
        return bool(re.search(r"://|password\s*=", self.url))

    def scrub(self, text: str) -> str:
        """`text` without the URL's passwords and tokens, which drivers like to quote."""
        found = {secret for pair in SECRETS.findall(self.url) for secret in pair if secret}
        for secret in sorted({self.url, *found, *map(unquote, found)}, key=len, reverse=True):
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", text)
        return text
