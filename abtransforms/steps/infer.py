"""From totals to posteriors, computing only those that the last run did not."""

from abtransforms.counting.cache import Cache
from abtransforms.inference import experiments
from abtransforms.schemas.counts import Counts
from abtransforms.steps.inputs import cache_folder
from abtransforms.steps.scope import Scope
from abtransforms.version import __version__


def infer(scope: Scope, counts: Counts) -> experiments.Inference:
    cache = Cache(cache_folder(scope.project) / "posteriors")
    memos = {name: cache.read(file) for name, file in (cache.load(__version__) or {}).items()}
    inferred = experiments.infer(scope.project, counts, memos=memos)
    files = {name: cache.write(frame) for name, frame in inferred.memos.items()}
    cache.commit(__version__, files, list(files.values()))
    return inferred
