"""Which experiments a run computes, and up to which day."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from abtransforms.config import Project
from abtransforms.config.base import MAX_DAYS, require_known
from abtransforms.errors import InputError
from abtransforms.schemas.history import GRACE
from abtransforms.sources.failures import at
from abtransforms.store import Store


class Published(NamedTuple):
    """An experiment's row in the results."""

    last_day: date | None
    newest_day: date
    definition_hash: str

    def is_frozen(self, through: date) -> bool:
        return self.newest_day == self.last_day and through > self.newest_day + GRACE


@dataclass(frozen=True)
class Scope:
    project: Project  # with only the experiments to compute
    through: date
    hashes: Mapping[str, str]  # of their definitions
    published: Mapping[str, Published]  # those among them whose published days must not be lost
    afresh: bool  # whether to ignore the cache
    last_inputs: str | None  # the previous run's inputs_hash
    notes: tuple[str, ...]


def choose_scope(
    project: Project, store: Store, through: date | None, rebuild: Collection[str] | None
) -> Scope:
    named = set(rebuild or ())
    for name in named:
        with at("cannot rebuild"):
            require_known("experiment", name, project.experiments)
    _, rows = store.query("select experiment, last_day, newest_day, definition_hash from experiments")
    published = {name: Published(*row) for name, *row in rows if name not in named}
    _, [(newest, last_inputs)] = store.query(
        "select max(last_day), arg_max(inputs_hash, finished_at) from runs"
    )
    # Days already published are never taken back, and stay in step with the ones before them.
    through = max(_requested_day(project, through), newest or date.min)

    hashes, names, notes = project.definition_hashes(), [], []
    for name, experiment in project.experiments.items():
        if name in published and published[name].is_frozen(through):
            if published[name].definition_hash != hashes[name]:
                notes.append(
                    f"Skipped {name}: it is frozen, though its definition has changed. "
                    f"`abtransforms run --rebuild {name}` computes it again from the rows that remain."
                )
        elif (project.newest_day(name, through) - experiment.start).days >= MAX_DAYS:
            raise InputError(
                f"experiments.{name}: from {experiment.start} to {through} is over the limit of "
                f"{MAX_DAYS:,} days: check `start`, or give it an `end`"
            )
        elif experiment.start <= through:
            names.append(name)
        else:
            notes.append(f"{name} has no results yet: it starts on {experiment.start}.")
    return Scope(
        project.only(names),
        through,
        hashes={name: hashes[name] for name in names},
        published={name: published[name] for name in names if name in published},
        afresh=rebuild is not None,
        last_inputs=last_inputs,
        notes=tuple(notes),
    )


def _requested_day(project: Project, through: date | None) -> date:
    today = datetime.now(project.zone).date()
    if through and through > today:
        raise InputError(f"cannot run through {through}: it is only {today} in {project.timezone}")
    return through or today - timedelta(1)
