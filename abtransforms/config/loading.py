"""From a configuration file to a Project, or to one message that lists what is wrong with it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from abtransforms.config.document import expand, read_document
from abtransforms.config.project import Project, redact
from abtransforms.errors import InputError

SECRET_KEYS = ("warehouse", "publish_to", "alerts", "storage")


def load(path: str | os.PathLike[str]) -> Project:
    """Read and validate an experiments.yaml."""
    return parse(read_document(Path(path)), Path(path).absolute().parent, name=str(path))


def parse(document: Mapping[str, Any], folder: Path, name: str = "experiments.yaml") -> Project:
    """Validate a configuration given as plain dicts and lists. Its paths are relative to `folder`."""
    environment: dict[str, str] = {}
    expanded = expand(document, environment, name)
    try:
        return Project.model_validate(expanded, context={"folder": folder, "environment": environment})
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
