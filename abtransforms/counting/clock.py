"""Days and instants as the integers that the SQL computes with."""

from datetime import UTC, date, datetime, timedelta

from abtransforms.config import Project

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
DAY_LENGTH = 86_400_000_000
NEVER = 1_000_000  # a day after every real one
EVER = 2**60  # a span longer than every real one


def micros(span: timedelta) -> int:
    return span // timedelta.resolution


def number(day: date | None) -> int:
    return NEVER if day is None else (day - EPOCH.date()).days


def as_date(day: int) -> date:
    return EPOCH.date() + timedelta(day)


def start_of(project: Project, day: int) -> int:
    """The first instant of a day."""
    return EVER if day >= NEVER else micros(project.midnight(as_date(day)) - EPOCH)


def day_at(project: Project, instant: int) -> int:
    return number((EPOCH + timedelta(microseconds=instant)).astimezone(project.zone).date())


def utc_offsets(project: Project, first_day: int) -> list[tuple[int, int]]:
    """From when on to add what to an instant, so that it divides into its day. The newest comes first.

    The list covers whole years, from before `first_day` to after today, so it is the same from run to run.
    """
    first_year = as_date(first_day).year - 1
    offsets: list[tuple[int, int]] = []
    for day in range(number(date(first_year, 1, 1)), number(date(datetime.now(UTC).year + 2, 1, 1))):
        start = start_of(project, day)
        if not offsets or offsets[-1][1] != day * DAY_LENGTH - start:
            # Only midnights matter, so any moment well inside the day before will do for the change.
            offsets.append((start - DAY_LENGTH // 2, day * DAY_LENGTH - start))
    return offsets[::-1]
