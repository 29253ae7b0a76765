import hashlib
import json
from typing import Any


def digest(*parts: Any) -> str:
    """A hash of plain data that is the same in every process."""
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]
