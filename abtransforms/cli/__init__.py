"""The `abtransforms` command. Each command imports what it needs when it runs, so that all start quickly."""

import gc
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


class _Commands(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Nearly all objects of this short process are imported modules, not worth searching for garbage.
        gc.disable()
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
