"""A model gives the same answers however many rows it is asked at once, and by whom."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from approxlab import Fitted, Refused
from approxlab.results.explore import Profile
from approxlab.results.model import Model


def sigmoids(inputs):
    """A model file written by hand, and its function."""
    rng = np.random.default_rng(inputs)
    first, second = rng.normal(size=(5, inputs + 1)) / inputs**0.5, rng.normal(size=(1, 6))
    layers = [
        {"activation": "tanh", "weights": first.tolist()},
        {"activation": "linear", "weights": second.tolist()},
    ]
    span = {"low": -1, "high": 1}
    file = {
        "inputs": [{"name": f"x{k + 1}", "typical": 0.25, **span} for k in range(inputs)],
        "targets": [{"name": "y", **span}],
        "encodings": [[{"input": k} for k in range(inputs)]],
        "members": [
            {"encoding": 0, "inputs": inputs, "layers": layers, "outputs": [{"target": 0}]}
        ],
    }

    def truth(rows):
        return np.tanh(rows @ first[:, :-1].T + first[:, -1]) @ second[0, :-1] + second[0, -1]

    return Model.model_validate(file), truth


def test_single_rows_are_right_in_copies_and_across_threads():
    (model, truth), rows = sigmoids(3), np.random.default_rng(0).uniform(-1, 1, (2000, 3))
    fitted = Fitted(model)
    fitted.predict(rows[0])
    for each in (fitted, copy.deepcopy(fitted), pickle.loads(pickle.dumps(fitted))):
        with ThreadPoolExecutor(4) as threads:
            found = np.concatenate(list(threads.map(each.predict, rows)))
        np.testing.assert_allclose(found, truth(rows), atol=1e-12)


def test_a_changed_copy_keeps_nothing_that_the_original_worked_out():
    model, truth = sigmoids(3)
    model.predict(np.ones((3, 1)))
    halved = [each.model_copy(update={"spread": 2.0}) for each in model.encodings[0]]
    found = model.model_copy(update={"encodings": [halved]}).predict(np.ones((3, 1)))
    assert found.item() == pytest.approx(truth(np.full(3, 0.5)))


@pytest.mark.parametrize("form", [np.array, list])
def test_arrays_and_lists_are_checked_as_tables_are(form):
    fitted = Fitted(sigmoids(2)[0])
    with pytest.raises(Refused, match="Row 30, x2: it is blank"):
        fitted.predict(form([[0.5, 0.5]] * 30 + [[0.5, np.nan]]))
    with pytest.raises(Refused, match="3 value"):
        fitted.predict(form([[1, 2, 3]]))
    assert Fitted(sigmoids(1)[0]).predict(form([0.1, 0.2, 0.3])).shape == (3,)


def test_each_curve_of_a_wide_profile_moves_its_own_input():
    model, truth = sigmoids(150)
    curves = Profile().answer(model)["curves"]
    assert len(curves) == 150
    for place, curve in enumerate(curves):
        rows = np.full((41, 150), 0.25)
        rows[:, place] = np.linspace(-1, 1, 41)
        np.testing.assert_allclose(np.ravel(curve["outputs"]), truth(rows), atol=1e-12)
