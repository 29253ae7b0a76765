import pytest

from abtransforms.report.formats import FILTERS
from abtransforms.report.intervals import Scale

RATE, PLAIN = {"prior_alpha": 1}, {"prior_alpha": None}


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("amount", [1234567], "1,234,567"),
        ("amount", [19.989], "19.99"),
        ("mean", [0.1234, RATE], "12.34%"),
        ("mean", [0.0000123, RATE], "0.00123%"),
        ("mean", [-1234.5678, PLAIN], "\N{MINUS SIGN}1,235"),
        ("mean", [None, PLAIN], "\N{EN DASH}"),
        ("chance", [0.99999], "99.9%+"),
        ("chance", [1e-30], "<0.1%"),
        ("lift", [-0.00001], "+0.0%"),
        ("lift", [12.345], "+1,234%"),
        ("points", [-0.031], "\N{MINUS SIGN}3.1 points"),
        ("share", [0.975], "97.5%"),
    ],
)
def test_numbers_read_as_people_write_them(name, arguments, expected):
    assert FILTERS[name](*arguments) == expected


def test_one_huge_interval_runs_off_the_axis_and_leaves_the_rest_readable():
    rows = [{"lift_low": -end, "lift": 0, "lift_high": end} for end in (0.02, 0.03, 40)]
    scale = Scale(rows)
    assert [scale.place(lift) for lift in (-40, 0, 0.03, 40)] == [0, 50, 65, 100]
