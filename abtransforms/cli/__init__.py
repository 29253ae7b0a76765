"""The `abtransforms` command. Each command imports what it needs when it runs, so that all start quickly."""

import gc
import os
import sys
from typing import Any

import click

from abtransforms.cli.check import check
from abtransforms.cli.compare import compare
from abtransforms.cli.demo import demo
from abtransforms.cli.init import init
from abtransforms.cli.plan import plan
from abtransforms.cli.reading import query, report, status
from abtransforms.cli.run import run
from abtransforms.errors import AbtransformsError, InputError
from abtransforms.version import __version__


def _tune_process() -> None:
    """Savings that suit a short process of our own, and that a library must not impose on its host."""
    gc.disable()  # nearly all objects are imported modules, not worth searching for garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and its idle threads spin
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # finding them reads every installed package
    sys.setswitchinterval(0.0005)  # else each short query waits 5 ms for the thread that imports SciPy


class _Commands(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        _tune_process()
        try:
            return super().__call__(*args, **kwargs)
        finally:
            gc.freeze()

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (AbtransformsError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)


@click.group(
    cls=_Commands,
    commands=[demo, init, check, run, status, query, report, compare, plan],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="abtransforms")
def main() -> None:
    """Turn raw exposure and metric events into exact Bayesian A/B decisions.

    Try `abtransforms demo`, then `abtransforms init` on your own data.
    """
