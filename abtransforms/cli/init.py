from pathlib import Path

import click


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
def init(paths: tuple[Path, ...]) -> None:
    """Write a starting experiments.yaml from a look at files, folders or DuckDB databases."""
    from abtransforms.errors import InputError
    from abtransforms.sources.discovery import discover
    from abtransforms.sources.drafting import TEMPLATE, draft

    target = Path("experiments.yaml")
    if target.exists() or target.is_symlink():
        raise InputError(f"{target} exists already: move it away to start afresh")
    found = discover(
        paths or [Path()], Path.cwd(), lambda problem: click.echo(f"Skipped {problem}", err=True)
    )
    text = draft(list(found))
    with target.open("x", encoding="utf-8") as file:
        file.write(text or TEMPLATE)
    if text:
        click.echo(f"Wrote {target}. Confirm its weights and primary metrics, then run `abtransforms run`.")
    else:
        click.echo(f"Found no exposures and events, so {target} is a template. Fill it in.")
