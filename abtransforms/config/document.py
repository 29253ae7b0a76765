"""The configuration file as plain dicts and lists, before it is validated."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from abtransforms.config.text_yaml import TextReader
from abtransforms.errors import InputError

MAX_BYTES = 5_000_000
DEFAULT_RESULTS = "results.duckdb"


def read_document(path: Path) -> Mapping[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. `abtransforms init` writes a starting file.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: the file is over the limit of {MAX_BYTES:,} bytes")
    try:
        document = TextReader().read(content)
    except yaml.MarkedYAMLError as error:
        # PyYAML's own message quotes the line, which may hold a secret.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: {error.problem}") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: this is not text in UTF-8") from None
    if not isinstance(document, Mapping):
        raise InputError(f"{path}: expected one YAML document with the keys sources, metrics and experiments")
    return document


def expand(node: Any, environment: dict[str, str], name: str) -> Any:
    """`node` with each ${NAME} replaced from the process's environment, and noted in `environment`."""

    def lookup(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise InputError(f"{name}: the environment variable {match[1]} is not set")
        return environment.setdefault(match[1], os.environ[match[1]])

    if isinstance(node, Mapping):
        return {key: expand(value, environment, name) for key, value in node.items()}
    if isinstance(node, list | tuple):
        return [expand(value, environment, name) for value in node]
    return re.sub(r"\$\{(\w+)\}", lookup, node) if isinstance(node, str) else node


def results_path(config: Path) -> Path:
    """Where a project's results are. Those who only read them need none of its secrets."""
    results = expand(read_document(config).get("results", DEFAULT_RESULTS), {}, str(config))
    return config.parent / Path(str(results)).expanduser()
