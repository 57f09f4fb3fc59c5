"""Weights set by hand, past epochs, the inspector and the landscape, against plain NumPy."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

# The lecture's §4.3: 0.5·tanh(2x − 1) + 0.1·tanh(3x − 4) − 0.3·tanh(0.75x − 2).
THREE = {
    "data": {"problem": "three_sigmoids"},
    "model": {"hidden": [3], "weights": [[[2, -1], [3, -4], [0.75, -2]], [[0.5, 0.1, 0, 0]]]},
    "paused": True,
}
LINE = {
    "data": {"x": [[0], [1], [2], [3]], "y": [[1], [3], [4], [8]], "scale": False},
    "model": {"kind": "adaline"},
    "trainer": {"kind": "backprop", "gain_output": 0.02},
    "stop": {"epochs": 30},
}


def edit(layer, unit, column, value):
    return {"weights": [{"layer": layer, "unit": unit, "column": column, "value": value}]}


def weights(server, path, **query):
    return server.call("GET", f"{path}/weights", **query)["weights"]


def flat(matrices):
    return np.concatenate([np.ravel(matrix) for matrix in matrices])


def fap2d_sse(vector):
    side = np.arange(-2, 2, 0.25)
    x1, x2 = side.repeat(16), np.tile(side, 16)
    r, ones = x1**2 + x2**2 + 1e-5, np.ones(256)
    h = 1 / (1 + np.exp(-vector[:33].reshape(11, 3) @ [x1, x2, ones]))
    y = np.tanh(vector[33:].reshape(2, 12) @ np.vstack([h, ones]))
    return np.square([x1 * np.exp(-r), np.sin(2 * r) / (4 * r)] - y).sum(axis=1)


def test_a_weight_set_on_a_paused_network_shows_at_once_everywhere(server):
    path = server.create(**THREE)
    with server.stream(path) as socket:
        before = json.loads(socket.recv())
        socket.send(json.dumps({"type": "update"} | edit(1, 0, 2, -0.3)))
        after = json.loads(socket.recv())
    x = np.linspace(-1, 5, 193)
    assert after["epoch"] == 0
    assert after["weights"][1] == weights(server, path)[1] == [[0.5, 0.1, -0.3, 0]]
    moved = np.subtract(after["surfaces"], before["surfaces"])[0]
    assert_allclose(moved, -0.3 * np.tanh(0.75 * x - 2), atol=1e-6)
    outputs = server.call("POST", f"{path}/predict", {"inputs": [[0], [1], [2]]})["outputs"]
    assert_allclose(np.ravel(outputs), [-0.191522, 0.559123, 0.732565], atol=1e-6)
    seen = server.call("GET", f"{path}/moment", show=["units", "errors"])
    assert seen["sse"][0] < 1e-20
    x = np.array(seen["units"]["grid"][0])
    assert_allclose(seen["units"]["shares"][0][1], 0.1 * np.tanh(3 * x - 4), atol=1e-6)
    rows = np.linspace(-1, 5, 121)
    flat_share = np.mean(1 / np.cosh(3 * rows - 4) ** 2 < 0.02)
    assert seen["units"]["layers"][0]["saturation"][1] == pytest.approx(flat_share)
    server.call("POST", f"{path}/restart")
    assert weights(server, path) == THREE["model"]["weights"]


@pytest.mark.parametrize("trainer", [{"kind": "backprop", "momentum": 0.5}, {"kind": "lbfgs"}])
def test_replay_fork_and_reposting_repeat_an_edit_bit_for_bit(server, trainer):
    path, _ = server.train(trainer=trainer, stop={"epochs": 10})
    server.call("PATCH", path, edit(0, 3, 1, 0.7) | {"stop": {"epochs": 25}})
    server.call("POST", f"{path}/step")
    eleventh = weights(server, path)
    server.call("POST", f"{path}/resume")
    session = server.finish(path)
    untouched, _ = server.train(trainer=trainer, stop={"epochs": 25})
    assert weights(server, path) != weights(server, untouched)
    assert weights(server, path, epoch=10)[0][3][1] == 0.7
    assert weights(server, path, epoch=11) == eleventh

    spec = session["spec"] | {"stop": {"epochs": 25}}
    again, _ = server.train(**spec, changes=session["changes"])
    forks = [
        "/sessions/" + server.call("POST", f"{source}/fork", {"epoch": 10} | patch)["id"]
        for source, patch in ((path, {}), (untouched, edit(0, 3, 1, 0.7)))
    ]
    for other in (again, *forks):
        server.finish(other)
        assert weights(server, other) == weights(server, path)
        assert server.call("GET", f"{other}/history") == server.call("GET", f"{path}/history")


def test_an_edit_lets_a_converged_run_go_on(server):
    path, session = server.train(**LINE | {"trainer": {"kind": "least_squares"}})
    assert session["stop_reason"] == "converged"
    assert server.call("PATCH", path, edit(0, 0, 0, -5))["state"] == "paused"
    server.call("POST", f"{path}/step")
    assert_allclose(flat(weights(server, path)), np.polyfit([0, 1, 2, 3], [1, 3, 4, 8], 1))


def test_a_past_moment_is_what_a_run_stopped_there_shows(server):
    changes = [{"epoch": 60, "patch": {"trainer": {"gain_hidden": 0.02}}}]
    path, _ = server.train(stop={"epochs": 90}, changes=changes)
    short, _ = server.train(stop={"epochs": 37})
    past = server.call("GET", f"{path}/moment", epoch=37, show=["errors", "surfaces", "points"])
    assert past["weights"] == weights(server, short)
    assert past["trainer"]["gain_hidden"] == 0.1
    assert_allclose(past["sse"], fap2d_sse(flat(past["weights"])))
    assert past["points"]["outputs"] == server.call("GET", f"{short}/points")["outputs"]
    surfaces = server.call("GET", f"{short}/surfaces")["surfaces"]
    assert_allclose(past["surfaces"]["surfaces"], surfaces, atol=1e-6)


def test_the_inspector_gives_the_lectures_signals(server):
    path, _ = server.train(stop={"epochs": 20})
    wh, wy = map(np.array, weights(server, path))
    seen = server.call("GET", f"{path}/pattern", row=18)
    x, r = np.array([-1.75, -1.5, 1]), 1.75**2 + 1.5**2 + 1e-5
    u = wh @ x
    h = 1 / (1 + np.exp(-u))
    v = wy @ np.append(h, 1)
    y = np.tanh(v)
    error = np.array([x[0] * np.exp(-r), np.sin(2 * r) / (4 * r)]) - y
    delta = error * (1 - y**2)
    back = wy[:, :-1].T @ delta
    hidden = {"potentials": u, "outputs": h, "slopes": h * (1 - h), "errors": back}
    hidden |= {"deltas": back * h * (1 - h), "update": 0.1 * np.outer(back * h * (1 - h), x)}
    output = {"potentials": v, "outputs": y, "slopes": 1 - y**2, "errors": error, "deltas": delta}
    output |= {"update": 0.003 * np.outer(delta, np.append(h, 1))}
    for layer, expected in zip(seen["layers"], (hidden, output), strict=True):
        for name, values in expected.items():
            assert_allclose(layer[name], values, rtol=1e-9, err_msg=name)
        assert_allclose(layer["numeric"], np.divide(expected["update"], layer["gain"]), atol=1e-9)
    assert seen["check"]["weights"] == 57
    assert 0 < seen["check"]["difference"] < 1e-9


@pytest.mark.parametrize(
    "model",
    [
        {"kind": "rbf", "covariance": "full"},
        {"kind": "basis"},
        {"kind": "adaline"},
        {"hidden": [300, 300]},
    ],
)
def test_every_kind_of_model_can_be_looked_into(server, model):
    spec = {"data": {"problem": "franke"}, "trainer": {"kind": "adam"}, "stop": {"epochs": 2}}
    path, session = server.train(**spec, model=model)
    check = server.call("GET", f"{path}/pattern", row=7)["check"]
    assert check["difference"] < 1e-5 * check["largest"]
    layers = server.call("GET", f"{path}/moment", show="units")["units"]["layers"]
    assert np.shape(layers[-1]["responses"]) == (1, 19 * 19)
    land = server.call("GET", f"{path}/landscape")
    assert (land["rows"] < 400) == (session["layout"]["weights"] > 100)
    assert land["here"]["sse"] == pytest.approx(
        session["sse"][0], rel=1e-9 if land["rows"] == 400 else 0.3
    )


def test_the_gradient_check_notices_a_kink(server):
    model = {"hidden": [1], "activation": "relu", "weights": [[[1, 0]], [[1, 0]]]}
    path = server.create(data=LINE["data"], model=model, paused=True)
    assert server.call("GET", f"{path}/pattern")["check"]["difference"] == pytest.approx(0.5, 1e-4)


def test_an_adalines_landscape_is_its_bowl_with_the_delta_rules_path(server):
    path, _ = server.train(**LINE)
    land = server.call("GET", f"{path}/landscape", weights=[0, 1])
    x, d = np.array([[0, 1, 2, 3], [1, 1, 1, 1]]), np.array([1, 3, 4, 8])
    plane = np.stack(np.meshgrid(*land["grid"], indexing="ij"), axis=-1)
    assert_allclose(land["sse"], np.square(d - plane @ x).sum(axis=-1), rtol=1e-6)
    steps = [np.zeros(2)]
    for _ in range(30):
        steps.append(steps[-1] + 0.02 * x @ (d - steps[-1] @ x))
    assert land["epochs"] == list(range(31))
    assert_allclose(land["path"], steps, atol=1e-12)


def test_the_plane_of_a_path_is_its_principal_plane(server):
    path, _ = server.train(stop={"epochs": 12})
    land = server.call("GET", f"{path}/landscape", epoch=5)
    vectors = np.array([flat(weights(server, path, epoch=k)) for k in land["epochs"]])
    variances, axes = np.linalg.eigh(np.cov(vectors.T))
    assert land["explained"] == pytest.approx(variances[-2:].sum() / variances.sum())
    axes = axes[:, [-1, -2]]
    axes *= np.sign((vectors[0] - vectors[5]) @ axes * land["path"][0])
    assert_allclose(land["path"], (vectors - vectors[5]) @ axes, atol=1e-9)
    corner = vectors[5] + axes @ [land["grid"][0][3], land["grid"][1][-1]]
    assert land["sse"][3][-1] == pytest.approx(fap2d_sse(corner).sum(), rel=1e-6)


def test_a_units_line_is_in_the_datas_own_units(server):
    data = {"x": [[10, 0], [30, 0], [10, 4], [30, 4]], "y": [[0], [0], [0], [1]], "scale": True}
    model = {"kind": "adaline", "weights": [[[1, 1, -1]]]}
    path = server.create(data=data, model=model, paused=True)
    # (x₁ − 20)/10 + (x₂ − 2)/2 − 1
    lines = server.call("GET", f"{path}/moment", show="units")["units"]["lines"]
    assert_allclose(lines, [[0.1, 0.5, -4]])


@pytest.mark.parametrize(
    ("route", "named"),
    [
        ("moment?epoch=1", "only reached epoch 0"),
        ("moment?show=all", "show"),
        ("moment?show=units&axes=5", "axes"),
        ("pattern?row=121", "0 to 120"),
        ("pattern?row=-1", "row"),
        ("landscape?weights=1", "two different"),
        ("landscape?weights=1&weights=1", "two different"),
        ("landscape?weights=1&weights=10", "0 to 9"),
        ("landscape?zoom=nan", "zoom"),
        (edit(2, 0, 0, 1), "3×2 and 1×4"),
        (edit(0, 3, 0, 1), "unit 3"),
        (edit(1, 0, 4, 1), "column 4"),
        (edit(0, 0, 0, 1e300), "value"),
        ({"weights": [[1, 2]]}, "weights.0"),
    ],
)
def test_bad_input_is_refused_by_name(server, route, named):
    path = server.create(**THREE)
    if isinstance(route, str):
        response = server.api.get(f"{path}/{route}")
    else:
        response = server.api.patch(path, json=route)
    assert response.status_code == 422
    assert named in response.json()["detail"]
    assert server.call("GET", path)["changes"] == []
