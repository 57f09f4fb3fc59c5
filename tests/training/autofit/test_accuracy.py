"""Auto-fit finds what is there, and nothing that is not."""

import numpy as np
import pytest

from approxlab.schema import Refused
from tests.tables import FEW_FOLDS, SHARED, autofit, named, needs_shared, rms


@pytest.mark.parametrize("slopes", [[0, 0, 0], [1, -2, 0.5]], ids=["noise", "linear"])
def test_on_noise_or_a_line_it_is_as_good_as_a_linear_fit(slopes):
    rng = np.random.default_rng(5)
    x = rng.normal(size=(3, 5060))
    y = slopes @ x + rng.normal(size=5060)
    model, _ = autofit(named(x[:, :60], y=y[:60]))
    design = np.vstack([x, np.ones(5060)]).T
    line = design @ np.linalg.lstsq(design[:60], y[:60])[0]
    assert rms((model.predict(x)[0] - y)[60:]) < 1.03 * rms((line - y)[60:])
    assert any("no better than its mean" in w for w in model.report["warnings"]) != any(slopes)


@pytest.mark.parametrize(("end", "period"), [(1000, 1000 / 3), (60, 2 * np.pi)])
def test_it_learns_a_sine_over_a_long_range(end, period):
    x = np.linspace(0, end, 200)
    model, _ = autofit({"x": x, "y": np.sin(2 * np.pi * x / period)})
    between = (x[1:] + x[:-1])[None] / 2
    truth = np.sin(2 * np.pi * between / period)
    assert rms(model.predict(between) - truth) < 0.02
    assert model.report["targets"][0]["r2"] > 0.99
    assert model.report["split"]["by"] == "random"  # sorted by its input, but no time series


def test_a_square_learnt_on_one_to_six_is_flagged_at_seven():
    model, _ = autofit({"x": [1, 2, 3, 4, 5, 6], "y": [1, 4, 9, 16, 25, 36]})
    found = model.foresee(np.array([[3.5, 7]]), 0.95)
    assert found.outputs[0, 0] == pytest.approx(12.25, abs=0.01)
    assert found.extrapolated.tolist() == [False, True]


def test_a_short_step_that_parts_tied_inputs_is_flagged():
    x = np.random.default_rng(0).uniform(size=(5, 60))
    x[4] = 1 - x[0]
    model, _ = autofit(named(x, y=x[:4].sum(axis=0)), split=FEW_FOLDS)
    rows = np.array([[0.5, 0.5, 0.5, 0.5, 0.5], [0.5, 0.5, 0.5, 0.5, 0.65]]).T
    assert model.foresee(rows, None).extrapolated.tolist() == [False, True]
    assert not model.foresee(x, None).extrapolated.any()


def test_a_positive_quantity_is_tried_and_can_be_kept_on_a_log_scale():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 8, 40)
    columns = {"x": x, "y": np.exp(-x + rng.normal(0, 0.2, 40))}
    _, study = autofit(columns, split=FEW_FOLDS)
    assert any("log target" in row["name"] for row in study.progress()["leaderboard"])
    model, _ = autofit(columns, log_target=True, split=FEW_FOLDS)
    assert model.predict(np.linspace(-5, 30, 200)[None]).min() > 0
    with pytest.raises(Refused, match="positive targets, but 'y'"):
        autofit({"x": x, "y": x - 4}, log_target=True)


def test_several_targets_each_use_the_rows_that_have_them():
    x = np.linspace(-1, 1, 40)
    first, second = np.where(np.arange(40) % 5, x**2, np.nan), 1000 * np.sin(2 * x)
    model, _ = autofit({"x": x, "a": first, "b": second}, targets=["a", "b"])
    np.testing.assert_allclose(model.predict(np.array([[0.3]]))[:, 0], [0.09, 564.64], rtol=1e-3)
    assert [target["rows"] for target in model.report["targets"]] == [32, 40]


def test_far_more_inputs_than_rows_still_finds_the_one_that_matters():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(60, 530))
    y = 2 * x[0] + rng.normal(0, 0.1, 530)
    model, _ = autofit(named(x[:, :30], y=y[:30]))
    assert rms((model.predict(x)[0] - y)[30:]) < 0.5
    assert model.report["targets"][0]["importance"][0]["input"] == "x1"


@pytest.mark.parametrize("rows", [1, 2, 3, 4, 10])
def test_a_handful_of_rows_on_a_line_gives_that_line(rows):
    x = np.arange(rows) * 1.5
    model, _ = autofit({"x": x, "y": 2 * x + 1}, split={"validation": 0.15, "test": 0.15})
    np.testing.assert_allclose(model.predict(x[None])[0], 2 * x + 1, atol=1e-6)
    assert (model.targets[0].rmse is None) == (rows < 3)


def test_numbers_whose_squares_would_vanish_are_refused():
    with pytest.raises(Refused, match="'y' varies by less than 1e-100"):
        autofit({"x": [1, 2, 4], "y": [1e-170, 2e-170, 4e-170]})


def test_constant_columns_are_fitted_and_named():
    model, _ = autofit({"a": [2.0] * 100, "y": [7.0] * 100})
    assert model.predict(np.array([[2.0]]))[0, 0] == pytest.approx(7)
    assert [sentence.split()[1] for sentence in model.report["warnings"]] == ["'a'", "'y'"]


def test_the_same_seed_gives_the_same_file_in_whatever_order_the_calls_end():
    x = np.random.default_rng(0).uniform(-1, 1, (2, 25))
    columns = named(x, y=np.sin(3 * x[0]) * x[1])
    first, again = (
        autofit(columns, order=order, split=FEW_FOLDS)[1].parts for order in (iter, reversed)
    )
    assert first == again
    assert autofit(columns, seed=1, split=FEW_FOLDS)[1].parts[0] != first[0]


@needs_shared
@pytest.mark.parametrize(("name", "certified"), [("Thurber", 13.71), ("Hahn1", 0.0818)])
def test_it_comes_near_nists_certified_residuals(name, certified):
    y, x = np.loadtxt(SHARED / "nist" / f"{name}.dat", skiprows=60).T
    model, _ = autofit({"x": x, "y": y})
    assert rms(model.predict(x[None])[0] - y) < 1.25 * certified
    assert model.targets[0].rmse < 1.5 * certified  # so it is no mere interpolation
