"""The reported error and the intervals hold on new rows."""

import numpy as np
import pytest
from scipy.signal import lfilter

from approxlab.data.tables import Column, Table, read_table
from tests.tables import FEW_FOLDS, SHARED, autofit, named, needs_shared, rms


def covered(model, x, y):
    found = model.foresee(x, 0.95)
    return ((found.lower <= y) & (y <= found.upper))[0]


def test_the_error_and_the_intervals_follow_noise_that_grows():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, (1, 4600))
    y = 5 * x[0] ** 2 + rng.normal(0, 0.05 + 0.5 * x[0])
    model, _ = autofit(named(x[:, :600], y=y[:600]))
    new = 600 + x[0, 600:].argsort()
    target = model.report["targets"][0]
    assert abs(rms(model.predict(x[:, new])[0] - y[new]) - target["rmse"]) < 3 * target["rmse_se"]
    assert target["rmse_se"] < 0.1 * target["rmse"]
    for third in np.array_split(covered(model, x[:, new], y[new]), 3):
        assert 0.91 < third.mean() < 0.985


def test_duplicated_rows_cannot_pass_noise_off_as_signal():
    rng = np.random.default_rng(1)
    x, y = np.tile(rng.normal(size=(4, 30)), 4), np.tile(rng.normal(size=30), 4)
    model, _ = autofit(named(x, y=y))
    assert model.targets[0].rmse > 0.95 * y.std()


def drifting(rows=300):
    """Inputs and a target that wander in time, with nothing to do with each other."""
    walks = lfilter([1], [1, -0.97], np.random.default_rng(3).normal(size=(3, rows)))
    return named(walks[:2], y=walks[2])


def test_a_time_series_is_noticed_and_judged_on_later_rows():
    honest, _ = autofit(drifting())
    flattered, _ = autofit(drifting(), split=FEW_FOLDS | {"by": "random"})
    assert honest.report["split"]["by"] == "time"
    assert "time series" in honest.report["split"]["description"]
    assert "later rows" in honest.report["summary"]
    assert honest.targets[0].rmse > 0.9 * drifting()["y"].std() > flattered.targets[0].rmse


def test_a_shuffled_series_is_put_in_order_by_its_dates():
    columns = drifting(200) | {"day": np.datetime64("2024-01-01") + np.arange(200)}
    order = np.random.default_rng(0).permutation(200)
    model, _ = autofit({name: values[order] for name, values in columns.items()})
    assert "by 'day'" in model.report["split"]["description"]
    assert [each.name for each in model.inputs] == ["x1", "x2"]


def test_repeated_specimens_are_offered_as_groups_with_both_errors():
    rng = np.random.default_rng(2)
    mixes, own = rng.uniform(size=(3, 20)).repeat(5, axis=1), rng.normal(size=20).repeat(5)
    age = np.tile(np.arange(5.0), 20)
    columns = named(mixes, age=age, y=age / 4 + own + rng.normal(0, 0.02, 100))
    model, _ = autofit(columns)
    other = model.report["other_split"]
    assert other["split"] == {"by": "group", "group": ["x1", "x2", "x3"]}
    assert model.targets[0].rmse < 0.3 < 0.7 < other["rmse"][0]
    grouped, _ = autofit(columns, split=other["split"])
    assert grouped.targets[0].rmse > 0.7
    assert grouped.report["other_split"]["split"] == {"by": "random"}


def test_an_input_that_gives_the_target_away_is_pointed_out():
    rng = np.random.default_rng(4)
    y = rng.uniform(1, 2, 80)
    model, _ = autofit(
        {"other": rng.normal(size=80), "in_inches": y / 2.54, "y": y}, split=FEW_FOLDS
    )
    assert [w.split(" alone")[0] for w in model.report["warnings"]] == ["'in_inches'"]


def test_a_stray_value_is_named():
    x = np.linspace(0, 1, 30)
    model, _ = autofit({"x": x, "y": np.r_[x[:-1], -9999]}, split=FEW_FOLDS)
    assert any(w.startswith("In 'y', -9999 is far") for w in model.report["warnings"])


@needs_shared
def test_the_buoys_later_rows_do_not_contradict_its_report():
    table = read_table(SHARED / "wild" / "46097.txt")
    inputs, cut = ["WSPD", "PRES", "ATMP", "WTMP"], 4 * table.rows // 5
    earlier = Table([Column(c.name, c.kind, c.unit, c.values[:cut]) for c in table.columns])
    model, _ = autofit(earlier, ["WVHT"], inputs=inputs)
    later = np.array([table[name].values[cut:] for name in (*inputs, "WVHT")])
    *x, y = later[:, ~np.isnan(later).any(axis=0)]
    target = model.report["targets"][0]
    assert model.report["split"]["by"] == "time"
    assert rms(model.predict(np.array(x))[0] - y) == pytest.approx(
        target["rmse"], abs=3 * target["rmse_se"]
    )
    assert covered(model, np.array(x), y).mean() > 0.9
