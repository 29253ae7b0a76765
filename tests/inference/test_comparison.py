import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from abtransforms import InputError, compare


def totals(units, total, **columns):
    names = [f"v{number}" for number in range(len(units))]
    return pl.DataFrame({"variant": names, "units": units, "total": total} | columns, strict=False)


TEXTBOOK = totals([200, 200], [23, 32])
UNEQUAL = totals([1172, 222, 1363, 1052, 1], [461, 27, 63, 0, 0])


def test_two_variants():
    control, challenger = compare(TEXTBOOK).rows(named=True)
    assert challenger["p_best"] == pytest.approx(0.9027355878, abs=1e-10)
    assert challenger["p_beats_control"] == pytest.approx(0.9027355878, abs=1e-10)
    lifts = [challenger[name] for name in ("lift", "lift_low", "lift_high")]
    assert lifts == pytest.approx([0.37983451, -0.15098352, 1.28147101], abs=1e-8)
    assert (control["is_control"], control["mean"], control["lift"]) == (True, 0.115, None)
    assert control["variance"] == pytest.approx(pl.Series([1] * 23 + [0] * 177).var())


@pytest.mark.parametrize(("units", "total", "variants"), [(1_000_000, 30_000, 3), (1_000, 0, 2), (0, 0, 50)])
def test_equal_variants_share_the_probability(units, total, variants):
    result = compare(totals([units] * variants, [total] * variants))
    assert result["p_best"].to_list() == pytest.approx([1 / variants] * variants, abs=1e-12)
    assert result["p_beats_control"][1] == pytest.approx(0.5, abs=1e-10)


@pytest.mark.parametrize(("prior", "first"), [(None, 0.631987), ({"alpha": 0.5, "beta": 0.5}, 0.742463)])
def test_very_unequal_variants_in_either_order(prior, first):
    expected = pytest.approx([first, 0, 0, 0, 1 - first], abs=1e-6)
    assert compare(UNEQUAL, prior=prior)["p_best"].to_list() == expected
    assert compare(UNEQUAL.reverse(), prior=prior)["p_best"].reverse().to_list() == expected


def test_one_unit_each_gives_means_and_no_probabilities():
    result = compare(totals([1, 1], [5, 7], variance=[None, None]), "continuous")
    assert result.select("mean", "p_best", "lift").rows() == [(5, None, None), (7, None, None)]


def test_a_smaller_loss_is_a_positive_lift():
    result = compare(totals([10**6] * 2, [-1e7, -8e6], variance=[4, 4]), "continuous")
    assert result["lift"][1] == pytest.approx(0.2)


def test_a_large_offset_changes_no_probability():
    near, far = (compare(totals([3, 3], [x + 6, x + 9], variance=[1, 1]), "continuous") for x in (0, 3e9))
    assert_frame_equal(*(r.select("p_best", "expected_loss") for r in (near, far)), abs_tol=1e-12, rel_tol=0)


def test_minimizing_an_event_is_maximizing_its_absence():
    lowest = compare(UNEQUAL, goal="minimize")
    mirrored = compare(UNEQUAL.with_columns(total=pl.col("units") - pl.col("total")))
    columns = "p_best", "p_beats_control", "expected_loss"
    assert_frame_equal(lowest.select(columns), mirrored.select(columns), abs_tol=1e-10, rel_tol=0)
    assert lowest["lift"].equals(compare(UNEQUAL)["lift"])


def test_the_control_is_named_or_marked():
    named = compare(TEXTBOOK, control=" V1")
    assert named["p_beats_control"].to_list() == pytest.approx([0.0972644122, None])
    assert_frame_equal(compare(named), named, check_column_order=False)


@pytest.mark.parametrize("goal", ["maximize", "minimize"])
@pytest.mark.parametrize("kind", ["conversion", "count", "continuous"])
def test_sampling_is_seeded_and_close_to_exact(kind, goal):
    frame = totals([900, 800, 700], [90, 90, 80], variance=[0.2, 0.2, 0.2])
    estimate = compare(frame, kind, goal=goal, method="sample")
    assert_frame_equal(estimate, compare(frame, kind, goal=goal), abs_tol=0.004, rel_tol=0.01)
    few = [compare(frame, kind, method="sample", draws=500, seed=seed) for seed in (1, 1, 2)]
    assert few[0].equals(few[1])
    assert not few[0].equals(few[2])


@given(st.lists(st.tuples(st.integers(0, 10**9), st.floats(0, 1)), min_size=2, max_size=5))
def test_any_conversions_give_finite_consistent_numbers(variants):
    result = compare(
        totals([units for units, _ in variants], [int(units * rate) for units, rate in variants])
    )
    assert result["p_best"].sum() == pytest.approx(1)
    assert (result["expected_loss"] + result["posterior_mean"]).std() < 1e-12
    for row in result[1:].iter_rows(named=True):
        assert 0 <= row["p_best"] <= row["p_beats_control"] + 1e-9
        assert -1 <= row["lift_low"] <= row["lift"] <= row["lift_high"]
        if abs(row["p_beats_control"] - 0.975) > 1e-6 and abs(row["lift_low"]) > 1e-9:
            assert (row["p_beats_control"] > 0.975) == (row["lift_low"] > 0)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (totals([10, 10], [3, 11]), {}, "total is 11 for variant 'v1'"),
        (totals([10, 10], [0.3, 0.4]), {}, "total is 0.3 .* whole number"),
        (totals([-10, 10], [3, 1]), {}, "units is -10 for variant 'v0'"),
        (totals([10, None], [3, 1]), {}, "units is missing"),
        (totals([10, 10], [float("nan"), 1]), {}, "total is nan"),
        (totals([10, 0], [3, 1]), {"type": "count"}, "since there are no units"),
        (totals([10, 10], [3, -1]), {"type": "count"}, "total is -1"),
        (totals(["1,000", "900"], [3, 1]), {}, "column 'units' holds String, such as '1,000'"),
        (totals([10, 10], [3, 1], variant=["a", "A"]), {}, "variant 'A' has more than one row"),
        (totals([10, 10], [3, 1], variant=["a", None]), {}, "variant is missing in row 2"),
        (totals([9] * 51, [1] * 51, test=["t"] * 51), {"by": "test"}, "test 't' has 51 variants"),
        (totals([9, 9], [1, 1], variance=[1, None]), {"type": "continuous"}, "variance is missing"),
        (totals([9, 9], [1, 1], variance=[1, -1]), {"type": "continuous"}, "variance is -1"),
        (totals([9, 9], [1, 1], is_control=[True, True]), {}, "exactly one row"),
        (TEXTBOOK, {"type": "continuous"}, "need a column 'variance'"),
        (TEXTBOOK, {"by": ["test"]}, "need a column 'test'"),
        (TEXTBOOK, {"control": "a"}, "named 'a' .* v0, v1"),
        (TEXTBOOK, {"type": "counts"}, "did you mean 'count'"),
        (TEXTBOOK, {"goal": "min"}, "goal is 'min'"),
        (TEXTBOOK, {"method": "samples"}, "did you mean 'sample'"),
        (TEXTBOOK, {"method": "sample", "draws": 0}, "draws is 0"),
        (TEXTBOOK, {"prior": {"alpha": 0}}, "prior.alpha is 0"),
        (TEXTBOOK, {"prior": {"shape": 1}}, "unknown key 'shape'"),
        (TEXTBOOK.clear(), {}, "no rows"),
        (TEXTBOOK.lazy(), {}, "pass a polars.DataFrame"),
    ],
)
def test_bad_input_is_named(frame, options, message):
    with pytest.raises(InputError, match=message):
        compare(frame, **options)


def test_reference_values(shared):
    for line in (shared / "yardstick" / "exact_values.jsonl").read_text().splitlines():
        case = json.loads(line)
        result = compare(
            totals(**{key: case.get(key) for key in ("units", "total", "variance")}), case["type"]
        )
        for name in ("p_best", "expected_loss"):
            assert result[name].to_list() == pytest.approx(case[name], abs=1e-9, rel=0), line


def test_upworthy_has_655_clear_winners(shared):
    result = compare(pl.read_parquet(shared / "data" / "upworthy.parquet"), by=["test"])
    assert (result["p_best"] > 0.95).sum() == 655
    assert result["lift_high"].null_count() == result["is_control"].sum() == 4_873
