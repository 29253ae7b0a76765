import numpy as np
import plotly.graph_objects as go
import pytest

from abtransforms.report.charts import THEME
from abtransforms.schemas.results import DAILY_RESULTS
from tests.report.shops import figures, page


def results(store, experiment, column):
    return (
        store.read(DAILY_RESULTS).filter(experiment=experiment, variant="b", role="primary")[column].to_list()
    )


def values(trace):
    return trace["x0"] + trace["dx"] * np.arange(len(trace["y"]))


def test_plotly_knows_every_setting(site):
    for figure in figures(page(site, "winner")).values():
        assert go.Figure(figure["data"], figure["layout"] | {"template": THEME}).data  # raises on a wrong key


@pytest.mark.parametrize("name", ["level", "fewer_errors", "control_leads"])
def test_the_shaded_area_is_the_chance_to_beat_the_control(site, store, name):
    whole, shaded = (np.trapezoid(trace["y"]) for trace in figures(page(site, name))["differences"]["data"])
    assert shaded / whole == pytest.approx(results(store, name, "p_beats_control")[-1], abs=0.003)


def test_densities_sit_on_the_rates_and_narrow_with_the_root_of_the_units(site):
    drawn = figures(page(site, "winner"))
    peaks = {
        trace["name"]: np.average(values(trace), weights=trace["y"]) for trace in drawn["posteriors"]["data"]
    }
    assert peaks == pytest.approx({"a": 10, "b": 20}, abs=0.1)
    steps = [trace["dx"] for trace in drawn["tightening"]["data"] if trace["name"] == "b"]
    assert np.array(steps) / steps[-1] == pytest.approx(np.sqrt(20 / np.array([3, 5, 10, 20])), rel=0.02)


def test_the_days_are_the_tables_with_the_threshold_the_alert_and_the_new_split_marked(site, store):
    drawn = figures(page(site, "winner"))
    _, challenger, alerts = drawn["p_best"]["data"]
    assert challenger["x0"] == "2026-03-01"
    assert challenger["y"] == pytest.approx(results(store, "winner", "p_best"), abs=1e-4)
    assert alerts["x"] == ["2026-03-20"]
    split, threshold = drawn["p_best"]["layout"]["shapes"]
    assert (split["x0"], threshold["y0"]) == ("2026-03-11", 0.95)
    for trace, column in zip(drawn["lift"]["data"], ("lift_low", "lift_high", "lift"), strict=True):
        assert trace["y"] == pytest.approx(results(store, "winner", column), abs=1e-4)


def test_traffic_shows_the_plan_beside_what_came(site):
    shares = {trace["name"]: set(trace["y"]) for trace in figures(page(site, "broken"))["traffic"]["data"]}
    assert shares == {"a, planned": {0.8}, "a": {0.5}, "b, planned": {0.2}, "b": {0.5}}
