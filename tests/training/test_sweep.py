"""A sweep's runs against sessions that are trained one by one."""

import os
import subprocess
import sys
from itertools import count, product

import numpy as np
import orjson
import pytest

from approxlab.schema import Limits
from approxlab.training.sweep import stack
from approxlab.training.sweep.study import Sweep, SweepRequest
from tests.local import TASKS, random_rows, session

GAINS = {"trainer.gain_hidden": [0.01, 0.1, 5], "trainer.gain_output": [0.003, 0.1], "seed": [0, 1]}
SEEDS = {"seed": [0, 1, 2]}
SPLIT = {"problem": "sinc", "samples": 70, "noise": 0.2, "split": {"validation": 0.3, "test": 0.2}}
BACKPROP = {"kind": "backprop"}


def spec(epochs=40, **parts):
    return {"trainer": BACKPROP, "stop": {"epochs": epochs}} | parts


def ticking(step):
    """A clock that moves at each reading, so that work is sliced the same on any machine."""
    ticks = count()
    return lambda: step * next(ticks)


def swept(base, vary, tick=1e-4, **options):
    study = Sweep(SweepRequest(kind="sweep", base=base, vary=vary, **options), ticking(tick))
    with np.errstate(all="ignore"):
        for each in study.rounds():
            for call in each.calls:
                while call:
                    call = call.then(call.function(TASKS, *call.arguments))
    return [orjson.loads(study.settled[index]) for index in range(study.total)]


def alone(base, settings):
    """What a session ends with, taking one epoch at a time, and each epoch's total error."""
    whole = orjson.loads(orjson.dumps(base))
    for name, value in settings.items():
        section, _, field = name.partition(".")
        whole[section] = whole.get(section, {}) | {field: value} if field else value
    run = session(**whole)
    outputs = run.task.network.outputs
    totals = [run.snapshot.errors[:outputs].sum()]

    def rule():
        return run.snapshot.stop_reason(
            run.timeline.at(run.snapshot.epoch).stop, Limits().max_epochs
        )

    with np.errstate(all="ignore"):
        while not (rule() or run.ending):
            totals += [row[:outputs].sum() for row in run.advance(1)]
        run.examine()
    end = run.snapshot
    reason = "diverged" if run.ending == "diverged" else rule() or run.ending
    return (end.epoch, end.errors.tolist(), reason, end.diagnosis), totals


def ending(run):
    errors = [*run["sse"], *(run["validation_sse"] or ()), *(run["test_sse"] or ())]
    return run["epoch"], errors, run["stop_reason"], run["diagnosis"]


@pytest.fixture
def stacked(monkeypatch):
    """Whether each new stack gave a session's bits. One that did not would hide in a fallback."""
    verdicts, faithful = [], stack._faithful

    def noted(*arguments):
        verdicts.append(faithful(*arguments))
        return verdicts[-1]

    monkeypatch.setattr(stack, "_faithful", noted)
    return verdicts


def compare(base, vary, **options):
    runs = swept(base, vary, **options)
    combinations = [dict(zip(vary, values, strict=True)) for values in product(*vary.values())]
    assert [run["settings"] for run in runs] == combinations
    assert [ending(run) for run in runs] == [alone(base, each)[0] for each in combinations]
    return runs


MODES = {
    "batch": {},
    "minibatch": {"mode": "minibatch", "batch_size": 9},
    "long minibatch": {"mode": "minibatch", "batch_size": 33},
    "pattern": {"mode": "pattern"},
    "unshuffled": {"mode": "pattern", "shuffle": False},
}
SHAPES = {
    "fap2d": ({"problem": "fap2d"}, {}),
    "one of each": (random_rows(35, 1, 1), {"hidden": [1]}),
    "deep": (random_rows(67, 3, 3), {"hidden": [7, 1, 4], "activation": "relu", "output": "tanh"}),
    "wide": (random_rows(41, 9, 1), {"hidden": [40], "beta": 0.7, "output": "logistic"}),
    "adaline": (random_rows(50, 4, 1), {"kind": "adaline"}),
    "basis": (SPLIT, {"kind": "basis", "order": 5}),
    "round rbf": (random_rows(40, 3, 1), {"kind": "rbf", "hidden": [4], "covariance": "spherical"}),
    "rbf": (SPLIT, {"kind": "rbf", "hidden": [5]}),
    "full rbf": (random_rows(40, 2, 2), {"kind": "rbf", "hidden": [3], "covariance": "full"}),
}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("shape", SHAPES)
def test_stacked_runs_have_the_bits_of_their_sessions(shape, mode, stacked):
    data, model = SHAPES[shape]
    base = spec(3, data=data, model=model, trainer=BACKPROP | MODES[mode])
    compare(base, {"trainer.gain_output": [0.001, 0.004], "seed": [0, 1, 2]})
    assert stacked == [True, True]


def test_bits_match_with_the_kernels_that_openblas_picks_itself():
    if "OPENBLAS_CORETYPE" not in os.environ:
        pytest.skip("the other tests already run on them")
    own = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    test = f"{__file__}::{test_stacked_runs_have_the_bits_of_their_sessions.__name__}"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-n0", test], env=own, capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode()


@pytest.mark.parametrize("tick", [1e-4, 0.05])
def test_a_gain_map_matches_its_sessions_however_it_is_sliced(tick, stacked):
    runs = compare(spec(220), GAINS, tick=tick)
    assert {None, "saturated"} <= {run["diagnosis"] for run in runs}
    assert stacked == [True, True]


def test_runs_diverge_at_the_epochs_that_their_sessions_do():
    base = spec(150, model={"output": "linear"})
    runs = compare(base, GAINS | {"trainer.gain_output": [1e-4, 0.1, 10, 1e300]})
    assert len({run["epoch"] for run in runs if run["stop_reason"] == "diverged"}) >= 3
    assert "epochs" in {run["stop_reason"] for run in runs}


def test_each_run_in_a_stack_keeps_its_own_stop_rules():
    vary = {"stop.epochs": [0, 7, 120], "stop.sse": [None, 12.0, 1e6], "seed": [0, 1]}
    assert {run["stop_reason"] for run in compare(spec(), vary)} == {"epochs", "goal"}


def test_patience_runs_out_as_in_a_session():
    vary = {"stop.patience": [1, 8, 40, 200], "trainer.gain": [0.02, 0.3], "seed": [0, 1]}
    runs = compare(spec(150, data=SPLIT, trainer={"kind": "adam"}), vary)
    assert {run["stop_reason"] for run in runs} == {"epochs", "validation"}


def test_an_exact_fit_converges():
    data = {"x": [[-1], [1]], "y": [[1], [3]], "scale": False}
    base = spec(200, data=data, model={"kind": "adaline"})
    runs = compare(base, {"trainer.gain_output": [0.001, 0.2, 0.3, 0.5]})
    assert [run["stop_reason"] for run in runs] == ["epochs", *["converged"] * 3]


@pytest.mark.parametrize("batches", [{}, {"mode": "minibatch"}, {"kind": "adam", "batch_size": 50}])
def test_momentum_and_decay_may_differ_within_a_stack(batches, stacked):
    other = "trainer.beta1" if "kind" in batches else "trainer.momentum"
    vary = {other: [0, 0.5, 0.9], "trainer.weight_decay": [0, 0.01, 0.1], "seed": [0, 1]}
    compare(spec(8, trainer=BACKPROP | batches), vary, tick=0.05)
    assert set(stacked) == {True}


@pytest.mark.parametrize(
    ("base", "vary"),
    [
        (spec(8, trainer={}), {"trainer.kind": ["lm", "bayes", "rprop", "scg", "lbfgs"]} | SEEDS),
        (spec(8), {"model.hidden": [[2], [3, 3]], "data.noise": [0.0, 0.1]} | SEEDS),
        (spec(changes=[{"epoch": 9, "patch": {"trainer": {"kind": "rprop"}}}]), SEEDS),
        (spec(5, data={"problem": "sinc"}, trainer={"mode": "batch"}), SEEDS),  # gains by seed
    ],
)
def test_any_setting_can_be_varied(base, vary):
    compare(base, vary)


def test_a_stack_that_rounds_differently_is_not_believed(monkeypatch):
    train = stack._train

    def off_by_a_bit(*arguments):
        weights, state, rows = train(*arguments)
        return np.nextafter(weights, 1), state, rows

    monkeypatch.setattr(stack, "_train", off_by_a_bit)
    compare(spec(), GAINS)


@pytest.mark.parametrize("timed", [False, True])
def test_curves_hold_every_epoch_or_else_the_extremes(timed):
    base, vary = spec(300), {"trainer.gain_output": [0.003, 0.02], "seed": [0, 1]}
    whole, thin = (swept(base, vary, points=points, timed=timed) for points in (301, 40))
    for full, few in zip(whole, thin, strict=True):
        totals = alone(base, full["settings"])[1]
        assert full["curve"]["sse"] == totals
        if timed:
            assert full["curve"]["seconds"][-1] == pytest.approx(full["train_seconds"])
        epochs, sse = few["curve"]["epochs"], few["curve"]["sse"]
        assert 15 < len(epochs) <= 40
        assert sse == [totals[epoch] for epoch in epochs]
        assert {0, 300, np.argmax(totals), np.argmin(totals)} <= set(epochs)
    sliced = swept(base, vary, tick=0.05, points=40, timed=timed)
    assert [run["curve"]["epochs"] for run in sliced] == [run["curve"]["epochs"] for run in thin]


def test_a_time_limit_ends_a_run():
    (run,) = swept(spec(stop={"epochs": None, "seconds": 0.01}), {"seed": [0]}, tick=3e-3)
    assert (run["stop_reason"], run["train_seconds"]) == ("time", pytest.approx(0.012))
