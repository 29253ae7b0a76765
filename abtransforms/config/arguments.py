"""Check a function's arguments with a settings model."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from abtransforms.errors import InputError

Settings = TypeVar("Settings", bound=BaseModel)


def validated(model: type[Settings], arguments: Mapping[str, Any]) -> Settings:
    """The model of these arguments, or an InputError that names the first bad one and its value."""
    try:
        return model.model_validate(arguments)
    except ValidationError as error:
        first = error.errors()[0]
        place, problem = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise InputError(f"{place} is {first['input']!r}: {problem}" if place else problem) from None
