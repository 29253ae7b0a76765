"""The engine and the sources of one run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from abtransforms.config import Project
from abtransforms.counting.cache import discard
from abtransforms.counting.engine import Engine
from abtransforms.counting.needs import needs_of, served_needs, telling_files
from abtransforms.counting.workspace import Workspace
from abtransforms.engines import remote_warehouse
from abtransforms.hashing import digest
from abtransforms.sources.feed import Feed
from abtransforms.steps.scope import Scope
from abtransforms.version import __version__


@dataclass(frozen=True)
class Inputs:
    engine: Engine
    feeds: Mapping[str, Feed]
    hash: str | None  # of all that the results depend on; None if only reading the rows can tell


def cache_folder(project: Project) -> Path:
    return project.results_path.parent / ".abtransforms" / "cache" / project.results_path.name


@contextmanager
def open_inputs(scope: Scope) -> Iterator[Inputs]:
    project, folder = scope.project, cache_folder(scope.project)
    remote = remote_warehouse(project)
    if scope.afresh or remote or not project.experiments:
        discard(folder)
    needs = served_needs(project) | needs_of(project)
    with remote or Workspace(project, folder / "sources") as engine:
        feeds = {name: engine.feed(name, need) for name, need in needs.items()}
        files = [telling_files(project, name, needs[name], feed) for name, feed in feeds.items()]
        state = None if None in files else digest(__version__, scope.through, scope.hashes, files)
        yield Inputs(engine, feeds, state)
