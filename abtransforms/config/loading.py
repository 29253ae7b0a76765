"""From YAML text to a Project, or to one message that lists what is wrong with it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from abtransforms.config.project import Project, redact
from abtransforms.config.text_yaml import TextReader
from abtransforms.errors import InputError

MAX_BYTES = 5_000_000
SECRET_KEYS = ("warehouse", "publish_to", "alerts", "storage")


def load(path: str | os.PathLike[str]) -> Project:
    """Read and validate an experiments.yaml."""
    path = Path(path)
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
    return parse(document, path.absolute().parent, name=str(path))


def parse(document: Any, folder: Path, name: str = "experiments.yaml") -> Project:
    """Validate a configuration given as plain dicts and lists. Its paths are relative to `folder`."""
    environment: dict[str, str] = {}

    def lookup(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise InputError(f"{name}: the environment variable {match[1]} is not set")
        return environment.setdefault(match[1], os.environ[match[1]])

    def expand(node: Any) -> Any:
        if isinstance(node, Mapping):
            return {key: expand(value) for key, value in node.items()}
        if isinstance(node, list | tuple):
            return [expand(value) for value in node]
        return re.sub(r"\$\{(\w+)\}", lookup, node) if isinstance(node, str) else node

    if not isinstance(document, Mapping):
        raise InputError(f"{name}: expected the keys sources, metrics and experiments")
    try:
        return Project.model_validate(
            expand(document), context={"folder": folder, "environment": environment}
        )
    except ValidationError as error:
        problems = "\n".join(f"{name}: {_describe(problem)}" for problem in error.errors()[:10])
        raise InputError(redact(problems, environment)) from None


def _describe(problem: ErrorDetails) -> str:
    text = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "missing":
        text = "this key is required"
    elif problem["type"] in ("model_type", "dict_type"):
        text = "expected a block of `key: value` settings"
    elif problem["type"] == "tuple_type":
        text = "expected a list"
    elif problem["type"] == "string_pattern_mismatch":
        text = "a name is one line of text, and not blank"
    if isinstance(problem["input"], str) and not set(problem["loc"]) & set(SECRET_KEYS):
        text += f" (got {problem['input']!r})"
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {text}" if place else text
