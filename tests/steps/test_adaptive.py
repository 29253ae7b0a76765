"""An adaptive experiment is checked against the weights that it was really served."""

import pytest

from tests.logs import day


@pytest.fixture
def adaptive(warehouse):
    warehouse.experiment.update(sticky=True, adaptive={}, min_days=0, secondary=[])
    return warehouse


def serve(warehouse, number, weights):
    units = {variant: round(1000 * weight) for variant, weight in weights.items()}
    warehouse.traffic(number, a=(units["a"] // 10, units["a"]), b=(units["b"] // 8, units["b"]))


def test_the_weights_that_were_published_are_the_plan(adaptive):
    weights = {"a": 0.5, "b": 0.5}
    for number in (1, 2, 3):
        serve(adaptive, number, weights)
        latest = adaptive.run(day(number))
        weights = dict(adaptive.table("next_allocation").select("variant", "weight").rows())
    assert weights["b"] > 0.75
    assert latest["srm_p_value"].item() > 0.9


def test_the_weights_can_come_from_the_flag_service(adaptive):
    adaptive.experiment["adaptive"] = {"source": "flags"}
    adaptive.config["sources"]["flags"] = {
        "path": "flags.csv",
        "columns": {"value": "weight", "timestamp": "day"},
    }
    serve(adaptive, 1, {"a": 0.5, "b": 0.5})
    serve(adaptive, 2, {"a": 0.2, "b": 0.8})
    failed = []
    for weights in ((50, 50), (20, 80)):
        rows = [f"Test,{variant},{day(2)},{weight}" for variant, weight in zip("AB", weights, strict=True)]
        (adaptive.folder / "flags.csv").write_text("\n".join(["experiment,variant,day,weight", *rows]))
        failed.append(adaptive.run(day(2))["srm_failed"].item())
    assert failed == [True, False]
