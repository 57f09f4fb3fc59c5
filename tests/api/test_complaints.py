"""Situations that break similar tools, under default settings and through the real server."""

import json
import re

import numpy as np
import pytest

LM = {"kind": "lm"}


def strictly(text):
    """Python's own reader would let NaN and Infinity through, which a browser does not."""
    return json.loads(text, parse_constant=pytest.fail)


def finite(values):
    return np.isfinite(np.array(values, dtype=float)).all()  # a null becomes NaN


def predict(server, path, inputs):
    return np.array(server.call("POST", f"{path}/predict", {"inputs": inputs})["outputs"])


def table(x, y):
    return {"x": np.asarray(x).tolist(), "y": np.asarray(y).tolist()}


@pytest.mark.parametrize("output", ["tanh", "linear"])
@pytest.mark.parametrize(
    "wild",
    [{"gain_hidden": 10, "gain_output": 10}, {"gain_output": 1e300}, {"weight_decay": 1e9}],
    ids=str,
)
def test_a_wild_setting_leaves_valid_json_and_a_way_on(server, wild, output):
    spec = {"data": {"noise": 0.05}, "model": {"output": output}, "stop": {"epochs": 30}}
    path, session = server.train(**spec, trainer={"mode": "pattern"} | wild)
    assert session["stop_reason"] == "diverged" or session["diagnosis"] == "saturated"
    for part, field in (("history", "sse"), ("surfaces", "surfaces"), ("points", "outputs")):
        assert finite(strictly(server.api.get(f"{path}/{part}").text)[field])
    assert all(map(finite, strictly(server.api.get(f"{path}/weights").text)["weights"]))
    with server.stream(path) as socket:
        frame = strictly(socket.recv(60))
    assert all(map(finite, [frame["sse"], *frame["weights"], *frame["surfaces"]]))
    fork = server.call("POST", f"{path}/fork", session["advice"]["fork"])
    cured = server.finish(f"/sessions/{fork['id']}")
    assert (cured["stop_reason"], cured["diagnosis"]) == ("epochs", None)
    assert sum(cured["sse"]) < sum(server.call("GET", f"{path}/history")["sse"][0])


@pytest.mark.parametrize("kind", ["mlp", "rbf", "basis", "adaline"])
def test_a_constant_input_and_a_constant_target_are_named_and_spoil_nothing(server, kind):
    x = np.linspace(0, 1, 60)
    data = table(np.column_stack([x, 0 * x + 7]), np.column_stack([3 * x, 0 * x - 2]))
    path, session = server.train(data=data, model={"kind": kind}, stop={"epochs": 100})
    assert [note.split()[1] for note in session["layout"]["notes"]] == ["x2", "y2"]
    np.testing.assert_allclose(predict(server, path, [[0.5, 7]]), [[1.5, -2]], atol=0.01)


@pytest.mark.parametrize("kind", ["mlp", "rbf", "basis", "adaline"])
@pytest.mark.parametrize("rows", [2, 3, 4, 10])
def test_a_few_rows_with_a_split_are_fitted_or_refused_plainly(server, kind, rows):
    x = np.arange(rows)[:, None]
    data = table(x, 2 * x) | {"split": {"validation": 0.15, "test": 0.15}}
    answer = server.api.post("/sessions", json={"data": data, "model": {"kind": kind}})
    if rows == 2:
        assert answer.status_code == 422
        assert "leaves none to train on" in answer.json()["detail"]
        return
    session = server.finish(f"/sessions/{answer.json()['id']}")
    assert session["stop_reason"] in ("converged", "epochs")
    assert session["sse"][0] < 0.01 * rows * np.var(2 * x)
    assert finite([session["validation_sse"], session["test_sse"]])


def test_far_more_inputs_than_rows_are_fitted_and_the_trainer_is_never_swapped(server):
    x = np.random.default_rng(0).normal(size=(20, 900))
    data = table(x, x[:, :1]) | {"split": None}
    for model in ({}, {"kind": "adaline"}):
        _, session = server.train(data=data, model=model, stop={"epochs": 100})
        assert session["sse"][0] < 1e-3 * 20 * x[:, 0].var()
    answer = server.api.post("/sessions", json={"data": data, "trainer": LM})
    assert answer.status_code == 422
    assert re.search("MAX_FACTORED_WEIGHTS.*These can: .*lbfgs", answer.json()["detail"])


def test_31_000_inputs_are_refused_by_the_name_of_a_limit(server):
    body = json.dumps({"data": {"x": [[0] * 31_000] * 128, "y": [[0]] * 128}})
    answer = server.api.post(
        "/sessions", content=body, headers={"content-type": "application/json"}
    )
    assert answer.status_code == 422
    assert "APPROXLAB_MAX_" in answer.json()["detail"]


def test_lm_shows_its_progress_on_100_000_rows_and_two_hidden_layers(server):
    formula = "sin(x1 + x2) + x3*x4 - x5^2 + x6*x7"
    data = {"formula": [formula], "domain": [[-1, 1]] * 7, "samples": 100_000}
    path = server.create(
        data=data, model={"hidden": [12, 6]}, trainer=LM, stop={"epochs": 12}, paused=True
    )
    with server.stream(path, "surface_rate=0") as socket:
        frames = [strictly(socket.recv(60))]
        server.call("POST", f"{path}/resume")
        while frames[-1]["state"] != "finished":
            frames.append(strictly(socket.recv(60)))
    errors = [row[0] for frame in frames for row in frame["sse"]]
    assert len({frame["epoch"] for frame in frames}) > 2
    assert errors == sorted(errors, reverse=True)
    assert frames[-1]["test_sse"][-1][0] / 15_000 < 0.01  # of a variance near 0.7


def test_the_split_and_the_starting_weights_each_follow_their_own_seed(server):
    def drawn(weights_seed, split_seed):
        data = {"problem": "fap2d", "split": {"test": 0.3, "seed": split_seed}}
        path, session = server.train(data=data, seed=weights_seed, stop={"epochs": 20})
        weights = server.call("GET", f"{path}/weights", epoch=0)["weights"]
        return weights, server.call("GET", f"{path}/points")["roles"], session["test_sse"]

    def same(*seeds):
        return [a == b for a, b in zip(drawn(1, 1), drawn(*seeds), strict=True)]

    assert same(1, 1) == [True, True, True]
    assert same(2, 1) == [False, True, False]
    assert same(1, 2) == [True, False, False]


@pytest.mark.parametrize(("copies", "width"), [(1, 1000), (20, 1)])
def test_very_wide_gaussians_or_duplicate_rows_end_in_a_sensible_fit(server, copies, width):
    x = np.linspace(-1, 1, 120 // copies).repeat(copies)[:, None]
    path, _ = server.train(
        data=table(x, x**2), model={"kind": "rbf", "width": width}, stop={"epochs": 200}
    )
    between = np.linspace(-1, 1, 41)[:, None]
    np.testing.assert_allclose(predict(server, path, between.tolist()), between**2, atol=0.15)
