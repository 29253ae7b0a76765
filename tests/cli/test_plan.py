import json

import click
import pytest
from click.testing import CliRunner

from abtransforms.cli.plan import plan


def run(arguments, **options):
    return CliRunner().invoke(plan, ["--baseline", "0.1", *arguments.split()], **options)


def answer(arguments):
    return json.loads(run(f"{arguments} --format json").output)


def test_one_answer_is_one_object():
    assert answer("--lift 0.02 --units 2000")["power"] == pytest.approx(0.6473, abs=5e-5)
    assert answer("--lift 0.2 --relative --units 2e3")["power"] == pytest.approx(0.6473, abs=5e-5)


def test_units_and_days_for_a_wanted_power():
    found = answer("--lift 0.02 --power 0.6473 --daily-units 450")
    assert found["units"] == found["challenger_units"] == pytest.approx(2000, abs=2)
    assert found["days"] == 9


def test_the_smallest_detectable_lift():
    assert answer("--units 500 --power 0.7734")["lift"] == pytest.approx(0.05, abs=1e-5)


def test_a_split_and_a_prior():
    found = answer("--lift 0.05 --units 900 --split 90/10 --prior alpha=100,beta=900")
    assert found["challenger_units"] == 100
    assert found["power"] < answer("--lift 0.05 --units 900 --split 90/10")["power"] / 2


def test_a_grid_has_a_line_for_each_size():
    grid = "--lift 0,0.05 --units 20,2000"
    table, heat_map = run(grid).output, run(f"{grid} --heat-map", color=True).output
    assert table.splitlines()[-1].split() == ["2,000", "2,000", "0.0500", "0.9992"]
    assert heat_map.count("\x1b[48;2;") == 4
    assert click.unstyle(heat_map).split()[-8:] == table.split()[-8:]
    assert len(answer(grid)) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give --lift, --units or both"),
        ("--lift 2%", "'2%' is not plain numbers"),
        ("--lift 0.02 --units 10,000", "without thousands separators"),
        ("--lift 0.02 --units 1,500", "without thousands separators"),
        ("--lift 0.02 --units 100 --power 0.8", "Leave out one"),
        ("--lift 0.02 --heat-map", "--heat-map needs"),
    ],
)
def test_misuse_is_explained(arguments, message):
    result = run(arguments)
    assert result.exit_code == 2
    assert message in result.output
