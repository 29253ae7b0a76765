"""The whole of experiments.yaml, with every name in it checked against what it refers to."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo

from pydantic import ByteSize, Field, PrivateAttr, SecretStr, model_validator

from abtransforms.config.base import Model, Name, TimeZone, label, require_distinct, require_known
from abtransforms.config.destinations import Alerts
from abtransforms.config.document import DEFAULT_RESULTS
from abtransforms.config.engine import EngineOptions, SchemaName
from abtransforms.config.experiment import Experiment, Rules
from abtransforms.config.metrics import AnyMetric, Term
from abtransforms.config.source import Source
from abtransforms.hashing import digest

MAX_EXPERIMENTS = 10_000
MAX_METRICS = 1_000


class Project(Model):
    timezone: TimeZone = "UTC"
    results: str = DEFAULT_RESULTS
    warehouse: SecretStr | None = None
    engine: EngineOptions = EngineOptions()
    memory_limit: ByteSize = Field(ByteSize(4 * 10**9), ge=10**8)
    publish_to: SecretStr | None = None
    publish_schema: SchemaName = "abtransforms"
    sources: dict[Name, Source]
    metrics: dict[Name, AnyMetric] = Field(max_length=MAX_METRICS)
    defaults: Rules = Rules()
    experiments: dict[Name, Experiment] = Field(max_length=MAX_EXPERIMENTS)
    alerts: Alerts = Alerts()

    _folder: Path = PrivateAttr()
    _environment: dict[str, str] = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        self._folder, self._environment = context["folder"], context["environment"]

    @model_validator(mode="after")
    def _apply_defaults(self) -> Self:
        for name, experiment in self.experiments.items():
            inherited = self.defaults.model_dump(exclude=experiment.model_fields_set)
            self.experiments[name] = experiment.model_copy(update=inherited)
        return self

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for name, metric in self.metrics.items():
            with _at(f"metrics.{name}"):
                for term in metric.terms(self.metrics):
                    require_known("source", term.source, self.sources)
        require_distinct("the experiments", self.experiments)
        for name, experiment in self.experiments.items():
            with _at(f"experiments.{name}"):
                self._check_experiment(experiment)
        return self

    @model_validator(mode="after")
    def _excuse_weights_from_ids(self) -> Self:
        """A source of served weights has no units, so its variants stand in for them."""
        for name in {
            e.adaptive.source for e in self.experiments.values() if e.adaptive and e.adaptive.source
        }:
            source = self.sources[name]
            columns = {"unit_id": source.column("variant")} | source.columns
            self.sources[name] = source.model_copy(update={"columns": columns})
        return self

    def _check_experiment(self, experiment: Experiment) -> None:
        for metric in experiment.roles:
            require_known("metric", metric, self.metrics)
        for part in (experiment, experiment.activation, experiment.adaptive):
            if part and part.source:
                require_known("source", part.source, self.sources)
        unit_id = self.sources[experiment.source].column("unit_id")
        if {label(unit_id or ""), "unit_id"} & set(map(label, experiment.segments)):
            raise ValueError("the unit id cannot be a segment")

    @property
    def folder(self) -> Path:
        """The folder that relative paths start from."""
        return self._folder

    @property
    def results_path(self) -> Path:
        return self.folder / Path(self.results).expanduser()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @cached_property
    def terms(self) -> dict[str, tuple[Term, ...]]:
        return {name: metric.terms(self.metrics) for name, metric in self.metrics.items()}

    def sources_of(self, name: str) -> list[str]:
        """The sources of an experiment's exposures and events, exposures first."""
        experiment = self.experiments[name]
        sources = [term.source for metric in experiment.roles for term in self.terms[metric]]
        activation = [experiment.activation.source] if experiment.activation else []
        return list(dict.fromkeys([experiment.source, *sources, *activation]))

    def wait(self, metric: str) -> timedelta:
        """How long after exposure a unit joins a metric: until its windows have closed."""
        return max(term.closes or timedelta(0) for term in self.terms[metric])

    def wait_micros(self, metric: str) -> int:
        """From exposure to the last microsecond of a metric's windows, on whose day a unit joins it."""
        return max(self.wait(metric) // timedelta.resolution - 1, 0)

    def midnight(self, day: date) -> datetime:
        """The instant, in UTC, at which a day begins."""
        return datetime.combine(day, time(), self.zone).astimezone(UTC)

    def last_day(self, name: str) -> date | None:
        """An experiment's `end`, or the day on which its longest window closes."""
        experiment = self.experiments[name]
        if experiment.end is None:
            return None
        closed = self.midnight(experiment.end + timedelta(1)) + max(map(self.wait, experiment.roles))
        return (closed - timedelta.resolution).astimezone(self.zone).date()

    def newest_day(self, name: str, through: date) -> date:
        """The last day that an experiment has rows for, in a run that goes up to `through`."""
        return min(self.last_day(name) or through, through)

    def source_hash(self, name: str) -> str:
        return digest(self.sources[name].model_dump_json(exclude_defaults=True, exclude={"storage"}))

    def definition_hashes(self) -> dict[str, str]:
        """For each experiment, a hash of everything in the configuration that its results depend on."""
        sources = {name: self.source_hash(name) for name in self.sources}
        metrics = {
            name: digest(
                name, metric.model_dump(exclude_defaults=True), type(metric).__name__, self.terms[name]
            )
            for name, metric in self.metrics.items()
        }
        return {
            name: digest(
                name,
                self.timezone,
                experiment.model_dump_json(exclude_defaults=True),
                [metrics[metric] for metric in experiment.roles],
                [sources[source] for source in self.sources_of(name)],
            )
            for name, experiment in self.experiments.items()
        }

    def only(self, names: Iterable[str]) -> Self:
        """The same project with some of its experiments."""
        return self.model_copy(update={"experiments": {name: self.experiments[name] for name in names}})

    def redact(self, text: str) -> str:
        """`text` with whatever was read from the environment put back as ${NAME}."""
        return redact(text, self._environment)


def redact(text: str, environment: dict[str, str]) -> str:
    for name, value in sorted(environment.items(), key=lambda item: -len(item[1])):
        if len(value) > 3:  # anything shorter is no secret, and would match all over the text
            text = text.replace(value, f"${{{name}}}")
    return text


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None
