"""The backward pass and JᵀJ against finite differences of the forward pass."""

import numpy as np
import pytest

from approxlab.models.curvature import add_blocks, curvature, unit_bends
from approxlab.models.network import Network, Pass
from approxlab.models.objective import Objective
from approxlab.models.steps import run
from tests.local import differences, objective, random_rows

SMOOTH = ["logistic", "tanh", "linear", "relu"]
MODELS = [
    {"hidden": hidden, "activation": activation, "output": output, "beta": 1.7}
    for hidden in ([], [4], [4, 3], [3, 2, 4])
    for activation in (SMOOTH if hidden else ["linear"])
    for output in SMOOTH
]
MODELS += [
    {"kind": "rbf", "hidden": [3], "covariance": c} for c in ("spherical", "diagonal", "full")
]
MODELS += [
    {"kind": "basis", "family": f, "order": 3}
    for f in ("power", "trigonometric", "bspline", "gaussian")
]
MODELS += [{"kind": "adaline"}]


def name(model):
    return "-".join(str(value) for value in model.values())


def shaken(model, rows, outputs):
    data = random_rows(rows, 3, outputs)
    found = objective(data=data, model=model)
    found.move(np.random.default_rng(1).normal(0.1, 0.6, found.weights.size))
    x, targets = np.array(data["x"]).T, np.array(data["y"]).T
    return found, lambda w: (targets - found.network.predict(w, x)).ravel()


@pytest.mark.parametrize("model", MODELS, ids=name)
def test_the_gradient_matches_finite_differences(model):
    found, errors = shaken(model, 40, 2)
    expected = -differences(lambda w: np.sum(errors(w) ** 2) / 2, found.weights)
    np.testing.assert_allclose(found.descent(), expected, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("model", MODELS, ids=name)
@pytest.mark.parametrize(("rows", "outputs"), [(90, 1), (90, 3), (3, 2), (20, 30)])
def test_jtj_and_its_damped_solve_match_finite_differences(model, rows, outputs):
    found, errors = shaken(model, rows, outputs)
    jacobian = differences(errors, found.weights)
    expected, size = jacobian @ jacobian.T, found.weights.size
    before = found.descent().copy()
    for ridge in (0.5, np.linspace(0.1, 2, size)):
        solve = curvature(found).solver(ridge)
        inverse = np.array([solve(unit) for unit in np.eye(size)])
        recovered = np.linalg.inv(inverse) - ridge * np.eye(size)
        np.testing.assert_allclose(recovered, expected, atol=1e-6 * max(1, expected.max()))
    pulled = curvature(found).pull(found.errors())
    np.testing.assert_allclose(pulled, before, atol=1e-10 * np.abs(before).max())
    np.testing.assert_array_equal(found.descent(), before)


@pytest.mark.parametrize("activation", ["logistic", "tanh"])
def test_jtj_with_the_units_bends_is_the_hessian_of_the_hidden_weights(activation):
    model = {"hidden": [4], "activation": activation, "output": "linear", "beta": 1.7}
    found, _ = shaken(model, 90, 2)
    weights, bends = found.weights.copy(), unit_bends(found)
    add_blocks(newton := curvature(found).matrix(), bends)

    def gradient(at):
        found.move(at)
        return -found.descent()

    hidden = found.network.spans[0]
    expected = differences(gradient, weights)[hidden, hidden]
    np.testing.assert_allclose(np.tril(newton[hidden, hidden]), np.tril(expected), atol=1e-5)


@pytest.mark.parametrize("model", [MODELS[7], MODELS[9], MODELS[26], MODELS[-6]], ids=name)
def test_blocks_of_rows_add_up_to_the_whole(model, monkeypatch):
    whole, _ = shaken(model, 700, 2)
    expected = curvature(whole).solver(1.0)(whole.descent())
    monkeypatch.setattr("approxlab.models.network.BLOCK_VALUES", 64)
    monkeypatch.setattr("approxlab.models.objective.RESIDENT_VALUES", 64)
    monkeypatch.setattr("approxlab.models.curvature.PANEL", 500)
    small = Network(whole.network.layers, whole.network.basis)
    pieces = Objective(small, whole.table, whole.weights.copy())
    assert whole.resident
    assert not pieces.resident
    np.testing.assert_allclose(pieces.sse(), whole.sse(), rtol=1e-12)
    np.testing.assert_allclose(pieces.descent(), whole.descent(), rtol=1e-10, atol=1e-10)
    found = curvature(pieces).solver(1.0)(whole.descent())
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("model", [{}, {"kind": "rbf", "covariance": "full"}], ids=["mlp", "rbf"])
def test_a_stack_of_networks_goes_through_the_same_pass(model):
    singles = [objective(model=model, seed=seed) for seed in range(3)]
    stack = Pass(singles[0].network, np.array([each.weights for each in singles]), 256)
    stack.table[...] = singles[0].table
    run(stack.forward + stack.backward)
    np.testing.assert_allclose(stack.descent, [each.descent() for each in singles], atol=1e-12)
