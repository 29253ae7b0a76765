"""Renders the index, a page for each experiment, and the two files that they share."""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined

from abtransforms.report import charts, formats
from abtransforms.report.agenda import agenda
from abtransforms.report.folder import INDEX, page_path, replace_site
from abtransforms.report.intervals import Scale
from abtransforms.report.reading import read_results
from abtransforms.store import Store


def write_report(store: Store, out: Path) -> Path:
    """Write a site that opens from disk into the folder `out`, and return the path of its index.html."""
    replace_site(out, dict(_render(store)))
    return out / INDEX


def _render(store: Store) -> Iterator[tuple[str, str]]:
    today, experiments = read_results(store)
    templates = _templates()
    yield "assets/report.css", templates.get_template("report.css").render()
    # Figures are plain dicts, so all that is needed of Plotly is its script, and not its slow import.
    plotly = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    yield "assets/plotly.min.js", Path(str(plotly)).read_text(encoding="utf-8")
    page = templates.get_template("experiment.html")
    for experiment in experiments:
        yield page_path(experiment.name), page.render(experiment=experiment, today=today)
    yield INDEX, templates.get_template("index.html").render(agenda=agenda(experiments, today), today=today)


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=FileSystemBytecodeCache(),
    )
    templates.filters |= formats.FILTERS
    templates.globals |= {"charts": charts, "Scale": Scale, "page_path": page_path}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates
