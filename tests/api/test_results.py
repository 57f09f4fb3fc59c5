"""Reading a session's history, weights, surfaces and predictions."""

import csv

import numpy as np
import pytest


@pytest.fixture(scope="module")
def long_run(server):
    spike = [
        {"epoch": 41_234, "patch": {"trainer": {"gain_output": 0.5}}},
        {"epoch": 41_434, "patch": {"trainer": {"gain_output": 0.001}}},
    ]
    path, _ = server.train(
        model={"hidden": [3]}, data={"samples": 16}, stop={"epochs": 60_000}, changes=spike
    )
    return path, server.call("GET", f"{path}/history")


def test_the_history_has_every_epoch_as_json_and_csv(server, long_run):
    path, history = long_run
    assert history["epochs"] == list(range(60_001))
    header, *rows = csv.reader(server.api.get(f"{path}/history?format=csv").text.splitlines())
    assert header == ["epoch", "sse_y1", "sse_y2"]
    np.testing.assert_array_equal(
        np.array(rows, dtype=float), np.column_stack([history["epochs"], history["sse"]])
    )


@pytest.mark.parametrize("points", [2, 3, 4, 101, 70_000])
def test_thinning_keeps_the_ends_and_the_extremes(server, long_run, points):
    path, history = long_run
    thin = server.call("GET", f"{path}/history", points=points)
    assert min(points, 60_001) / 2 <= len(thin["epochs"]) <= points
    assert thin["epochs"] == sorted({0, *thin["epochs"], 60_000})
    assert thin["sse"] == [history["sse"][epoch] for epoch in thin["epochs"]]
    if points > 100:
        totals = np.sum(history["sse"], axis=1)
        spike = 41_000 + totals[41_000:].argmax()
        assert spike > 41_234
        assert spike in thin["epochs"]


@pytest.mark.parametrize("epoch", [0, 1, 41_235, 59_999, 60_000])
def test_the_weights_of_any_epoch_give_its_error(server, long_run, epoch):
    path, history = long_run
    hidden, output = map(np.array, server.call("GET", f"{path}/weights", epoch=epoch)["weights"])
    points = server.call("GET", f"{path}/points", epoch=epoch)
    h = 1 / (1 + np.exp(-(points["inputs"] @ hidden[:, :-1].T + hidden[:, -1])))
    y = np.tanh(h @ output[:, :-1].T + output[:, -1])
    np.testing.assert_allclose(points["outputs"], y, atol=1e-13)
    np.testing.assert_allclose(
        ((points["targets"] - y) ** 2).sum(axis=0), history["sse"][epoch], rtol=1e-7
    )


def test_surfaces_are_the_predictions_and_the_targets_on_the_grid(server):
    path, _ = server.train(stop={"epochs": 50})
    view = server.call("GET", f"{path}/surfaces")
    x1, x2 = view["grid"][0][10], view["grid"][1][30]
    predicted = server.call("POST", f"{path}/predict", {"inputs": [[x1, x2]]})["outputs"][0]
    assert [surface[10][30] for surface in view["surfaces"]] == pytest.approx(predicted)
    assert view["target"][0][10][30] == pytest.approx(x1 * np.exp(-(x1**2 + x2**2 + 1e-5)))
    assert server.call("GET", f"{path}/surfaces", epoch=0)["surfaces"] != view["surfaces"]


def test_many_inputs_are_sliced_along_the_chosen_ones(server):
    path = server.create(data={"problem": "friedman1"}, paused=True)
    view = server.call("GET", f"{path}/surfaces", axes=[3])
    np.testing.assert_allclose(
        view["target"][0], 10 * 0.5**0.5 + 10 * np.array(view["grid"][0]) + 2.5
    )


def test_a_typed_formula_is_learnt_in_its_own_units_with_a_test_set(server):
    data = {"formula": ["500 + 40*sin(x/100)"], "domain": [[0, 1000]], "noise": 1}
    path, session = server.train(data=data, stop={"epochs": 100})
    assert session["layout"]["rows"] == {"train": 340, "validation": 0, "test": 60}
    assert session["current"]["trainer"]["kind"] == "bayes"
    assert session["details"]["noise"] == pytest.approx(1, rel=0.15)
    outputs = server.call("POST", f"{path}/predict", {"inputs": [[157.08], [471.24]]})["outputs"]
    np.testing.assert_allclose(outputs, [[540], [460]], atol=1)


def test_the_catalogue_describes_every_setting(server):
    catalogue = server.call("GET", "/catalogue")
    for schema in [
        *catalogue["models"].values(),
        *catalogue["trainers"].values(),
        catalogue["stop"],
    ]:
        for name, setting in schema["properties"].items():
            assert name == "kind" or (setting["title"] and setting["description"])
    assert catalogue["trainers"]["backprop"]["properties"]["gain_hidden"]["log"] is True
    assert server.call("GET", "/problems")["items"][0]["name"] == "fap2d"


def test_sessions_with_many_given_rows_each_predict_from_their_own(server):
    x = np.random.default_rng(0).uniform(0, 1, (1500, 1))
    line = {"model": {"kind": "adaline"}, "trainer": {"kind": "least_squares"}}
    paths = {
        slope: server.train(data={"x": x.tolist(), "y": (slope * x).tolist()}, **line)[0]
        for slope in range(1, 7)  # more than a worker keeps
    }
    for slope in (1, 1, 2, 3, 1, 4, 5, 6, 1, 2, 6):
        found = server.call("POST", f"{paths[slope]}/predict", {"inputs": [[0.5]]})
        assert found["outputs"] == [[pytest.approx(slope / 2, rel=1e-3)]]


def test_a_past_epochs_weights_are_those_of_the_present_run(server):
    path, _ = server.train(stop={"epochs": 6})
    before = server.call("GET", f"{path}/weights", epoch=3)
    server.call("PATCH", path, {"trainer": {"gain_output": 0.001}})
    server.call("POST", f"{path}/restart")
    server.finish(path)
    same, _ = server.train(stop={"epochs": 3}, trainer={"gain_output": 0.001})
    after = server.call("GET", f"{path}/weights", epoch=3)
    assert before != after == server.call("GET", f"{same}/weights")
