"""The field types and the base class that every part of the configuration shares."""

import difflib
import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from abtransforms.errors import InputError

MAX_DAYS = 5_000
UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class Model(BaseModel):
    """An immutable block of settings that refuses keys it does not know."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, block: Any) -> Any:
        if isinstance(block, dict):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in block:
                require_known("key", key, known)
        return block


def label(text: str) -> str:
    """The form in which labels and column names are compared."""
    return text.strip(" ").lower()


def require_known(what: str, name: str, known: Iterable[str]) -> None:
    """Raise an error that offers the nearest name, unless `name` is one of `known`."""
    known = list(known)
    if name not in known:
        nearest = difflib.get_close_matches(str(name), known, n=1, cutoff=0)
        hint = f"did you mean '{nearest[0]}'?" if nearest else "none is defined"
        raise InputError(f"unknown {what} '{name}': {hint}")


def require_distinct(what: str, names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if label(name) in seen:
            raise ValueError(f"{what} '{seen[label(name)]}' and '{name}' are the same label")
        seen[label(name)] = name


def _duration(text: Any) -> Any:
    if isinstance(text, timedelta):
        return text
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) *([smhdw])", label(str(text)))
    if not match:
        raise ValueError("expected a duration such as 30m, 72h or 7d")
    return timedelta(**{UNITS[match[2]]: min(float(match[1]), 1e8)})


def _day(text: Any) -> Any:
    # Left to pydantic, a bare number would pass as seconds since 1970.
    try:
        return text if isinstance(text, date) else date.fromisoformat(str(text))
    except ValueError:
        raise ValueError("expected a date such as 2026-03-01") from None


def _timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        require_known("time zone", name, available_timezones())
    return name


Duration = Annotated[timedelta, BeforeValidator(_duration), Field(gt=timedelta(0), le=timedelta(730))]
Day = Annotated[date, BeforeValidator(_day), Field(ge=date(1980, 1, 1), le=date(2200, 1, 1))]
TimeZone = Annotated[str, AfterValidator(_timezone)]
Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f]*[^\x00-\x20][^\x00-\x1f]*$")]
Positive = Annotated[float, Field(gt=0)]
