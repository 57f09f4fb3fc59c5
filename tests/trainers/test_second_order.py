"""What Levenberg-Marquardt and Bayesian regularisation do beyond a plain damped step."""

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.optimize import minimize

from approxlab.models.curvature import curvature, solver
from approxlab.trainers.metric import Metric
from approxlab.training.session import Session
from approxlab.training.snapshot import Snapshot
from tests.local import objective, rows, session, trained

LARGE = {"formula": ["sin(2*x1)*x2"], "domain": [[-1, 1]] * 2, "samples": 6000, "split": None}


@pytest.mark.parametrize("kind", ["lm", "bayes"])
def test_a_large_table_starts_on_few_rows_and_ends_on_all_at_the_noise(kind):
    spec = {"data": LARGE | {"noise": 0.05}, "model": {"hidden": [6]}, "trainer": {"kind": kind}}
    assert trained(1, **spec).snapshot.details["rows"] < 1500
    run = trained(60, **spec)
    assert run.snapshot.details["rows"] == 6000
    outputs = run.task.predict(run.snapshot.weights, run.task.examples.x)
    sse = np.sum((outputs - run.task.examples.y) ** 2)
    assert run.snapshot.errors[0] == pytest.approx(sse, rel=1e-9)
    assert np.sqrt(sse / 6000) == pytest.approx(0.05, rel=0.04)


@pytest.mark.parametrize("kind", ["lm", "bayes"])
@pytest.mark.parametrize("noise", [0, 0.05])
def test_coarse_epochs_go_on_from_a_stored_snapshot_bit_for_bit(kind, noise):
    spec = {"data": LARGE | {"noise": noise}, "model": {"hidden": [6]}, "trainer": {"kind": kind}}
    whole, run = trained(40, **spec), session(**spec)
    for epoch in range(1, whole.snapshot.epoch + 1):
        run = Session(run.task, run.seed, run.timeline, Snapshot.unpack(run.snapshot.pack()))
        run.replay(epoch)
    assert run.snapshot.weights.tobytes() == whole.snapshot.weights.tobytes()


def test_lm_never_raises_the_error_on_all_the_rows():
    run = session(data=LARGE | {"noise": 0.2}, model={"hidden": [8]}, trainer={"kind": "lm"})
    errors = np.concatenate([run.snapshot.errors, run.advance(50).ravel()])
    assert len(errors) > 10
    assert (np.diff(errors) < 0).all()


def test_bayes_finds_the_noise_and_does_not_overfit_where_lm_does():
    data = {"problem": "sine", "samples": 120, "noise": 0.2, "split": {"test": 0.5}}
    spec = {"data": data, "model": {"hidden": [20]}}
    bayes, lm = (trained(300, **spec, trainer={"kind": k}).snapshot for k in ("bayes", "lm"))
    task = session(**spec).task
    drawn = (task.examples.y - task.examples.truth(task.examples.x))[0, task.roles["train"]]
    assert bayes.details["noise"] == pytest.approx(drawn.std(), rel=0.1)
    assert 3 < bayes.details["effective_weights"] < 12
    assert np.sqrt(bayes.errors[1] / 60) < 0.26
    assert lm.errors[1] > 1.5 * bayes.errors[1]


def test_bayes_switches_off_inputs_that_do_not_matter():
    data = {"formula": ["sin(3*x1)"], "domain": [[-1, 1]] * 4, "samples": 300, "noise": 0.05}
    run = trained(150, data=data, model={"hidden": [6]})
    sizes = np.linalg.norm(run.task.network.matrices(run.snapshot.weights)[0], axis=0)
    assert sizes[1:4].max() < 0.03 * sizes[0]


def test_bayes_on_a_linear_model_maximises_the_marginal_likelihood():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(25, 2))
    x -= x.mean(axis=0)
    y = x @ [1.0, -0.4] + rng.normal(0, 0.5, 25)
    data = {"x": x.tolist(), "y": y[:, None].tolist(), "split": None, "scale": False}
    run = trained(200, data=data, model={"kind": "adaline"}, trainer={"kind": "bayes"})

    def minus_log_evidence(logs):  # the bias has a flat prior, which takes one row's worth
        noise, *priors = np.exp(logs)
        covariance, centred = noise * np.eye(25) + x * priors @ x.T, y - y.mean()
        fit = centred @ np.linalg.solve(covariance, centred)
        return fit + np.linalg.slogdet(covariance)[1] - logs[0]

    noise, *priors = np.exp(minimize(minus_log_evidence, np.zeros(3)).x)
    expected = np.linalg.solve(x.T @ x + np.diag(noise / np.array(priors)), x.T @ y)
    assert run.ending == "converged"
    assert run.snapshot.details["noise"] == pytest.approx(noise**0.5, rel=1e-3)
    np.testing.assert_allclose(run.snapshot.weights[:2], expected, rtol=1e-3)


def first_metric(x, hidden):
    found = objective(data=rows(x, x[:, :1]), model={"hidden": hidden})
    metric = Metric(found)
    return found, metric, np.array([metric.times(unit) for unit in np.eye(found.network.size)])


def test_independent_inputs_get_plain_damping_and_later_layers_more():
    *_, matrix = first_metric(np.random.default_rng(0).uniform(-1, 1, (200, 2)), [3, 2])
    np.testing.assert_array_equal(matrix, np.diag([1] * 9 + [5] * 8 + [1] * 3))


def test_on_skewed_inputs_a_step_is_measured_by_how_far_it_moves_the_potentials():
    x = np.random.default_rng(0).uniform(0, 1, (200, 2)) ** 4 - 1
    found, metric, matrix = first_metric(x, [3])
    inputs = np.column_stack([x, np.ones(200)])
    unit = 0.9 * inputs.T @ inputs / np.sum(inputs**2) * 3 + 0.1 * np.eye(3)
    np.testing.assert_allclose(matrix, block_diag(unit, unit, unit, np.eye(4)), atol=1e-12)
    lower = np.tril(curvature(found).matrix())
    step = solver(lower, 2.0 * metric.shares, metric.blocks(2.0))(found.descent())
    damped = lower + np.tril(lower, -1).T + 2 * matrix
    np.testing.assert_allclose(damped @ step, found.descent(), atol=1e-9)
