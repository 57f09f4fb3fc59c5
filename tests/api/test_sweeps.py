"""Sweeps through a real server."""

import json
from itertools import product

import pytest

from tests.server import eventually

GAINS = {"trainer.gain_hidden": [0.01, 0.1, 3], "seed": [0, 1]}
BRIEF = {"stop": {"epochs": 50}}
# The first runs end at once, and the last ones would take minutes.
UNEVEN = {"stop.epochs": [5, 5_000_000], "model.hidden": [[2], [3]]}


def start(server, base=BRIEF, vary=GAINS, **options):
    body = {"kind": "sweep", "base": base, "vary": vary} | options
    return "/studies/" + server.call("POST", "/studies", body)["id"]


def finished(server, path, **query):
    study = server.call("GET", path, wait=60)
    assert study["state"] == "finished", study
    return server.call("GET", f"{path}/runs", **query)["runs"]


def test_every_run_ends_as_its_session_does(server):
    base = {"model": {"output": "linear"}, "stop": {"epochs": 300, "sse": 14}}
    vary = {"trainer.gain_output": [0, 0.001, 3], "seed": [0, 1]}
    runs = finished(server, start(server, base, vary))
    assert [tuple(run["settings"].values()) for run in runs] == list(product(*vary.values()))
    assert {run["stop_reason"] for run in runs} == {"epochs", "goal", "diverged"}
    for run in runs:
        gain, seed = run["settings"].values()
        _, session = server.train(**base, trainer={"gain_output": gain}, seed=seed)
        for name in ("sse", "epoch", "stop_reason", "diagnosis"):
            assert run[name] == session[name]


def test_runs_can_be_paged_or_followed_as_they_finish(server):
    path = start(server, vary={"seed": list(range(40))})
    seen, cursor = [], 0
    with server.stream(path) as socket:
        for progress in map(json.loads, socket):
            while (page := server.call("GET", f"{path}/runs", since=cursor, limit=7))["runs"]:
                seen, cursor = seen + page["runs"], page["next"]
            assert len(seen) >= progress["done"]
    assert (progress["state"], progress["done"], progress["total"]) == ("finished", 40, 40)
    assert sorted(run["index"] for run in seen) == list(range(40))
    assert [run["index"] for run in finished(server, path, offset=35, limit=3)] == [35, 36, 37]


def test_a_race_times_whole_specs_from_the_same_start(server):
    entrants = [{"trainer": {"kind": "lm"}}, {"trainer": {"kind": "adam"}}, {}]
    runs = finished(server, start(server, vary={"spec": entrants}, points=100, timed=True))
    assert len({run["curve"]["sse"][0] for run in runs}) == 1
    for entrant, run in zip(entrants, runs, strict=True):
        assert run["sse"] == server.train(**BRIEF | entrant)[1]["sse"]
        assert run["curve"]["epochs"] == list(range(run["epoch"] + 1))
        assert run["curve"]["seconds"] == sorted(set(run["curve"]["seconds"]))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"vary": {"trainer.gain_hidden": [0.1, -1]}}, "trainer.gain_hidden = -1"),
        ({"vary": {"trainer.gian": [1]}}, "trainer.gian: no such field"),
        ({"vary": {"colour": [1]}}, "'colour' is not a setting"),
        ({"vary": {"seed": [0, 2**70]}}, "cannot be stored"),
        ({"vary": {"seed": [0, -1]}}, "seed = -1"),
        ({"vary": {"seed": []}}, "vary.seed"),
        ({"vary": {"spec": [3]}}, "vary.spec"),
        ({"vary": {"model.hidden.x": [1], "model.hidden": [[2]]}}, "no settings inside"),
        ({"vary": {"data.dataset": ["a"]}}, "base.data"),
        ({"vary": {"seed": list(range(400)), "data.seed": list(range(251))}}, "MAX_RUNS"),
        ({"points": 10**6}, "MAX_CURVE_POINTS"),
        ({"base": {"data": {"dataset": "gone"}}}, "no dataset"),
        ({"base": {"data": 3}}, "data: "),
        ({"kind": "sweeep"}, "autofit, sweep"),
        ({"bse": {}}, "bse: no such field"),
        ({"vary": {"trainer.kind": ["lm", "perceptron", "least_squares"]}}, "cannot train"),
    ],
)
def test_a_bad_sweep_is_refused_by_name(server, change, words):
    before = server.call("GET", "/studies")["total"]
    response = server.api.post("/studies", json={"kind": "sweep", "vary": GAINS} | change)
    assert response.status_code == 422
    assert words in response.json()["detail"]
    assert server.call("GET", "/studies")["total"] == before


def test_a_bad_pair_of_good_values_is_refused(server):
    vary = {"model.family": ["power", "bspline"], "model.order": [3, 1]}
    body = {"kind": "sweep", "base": {"model": {"kind": "basis"}}, "vary": vary}
    detail = server.api.post("/studies", json=body).json()["detail"]
    assert detail.startswith("With model.family = bspline, model.order = 1: ")


def test_a_number_that_is_not_finite_is_refused(server):
    body = '{"kind": "sweep", "vary": {"stop.sse": [1, NaN]}}'
    response = server.api.post(
        "/studies", content=body, headers={"content-type": "application/json"}
    )
    assert response.status_code == 422
    assert "stop.sse" in response.json()["detail"]


def test_stopping_keeps_the_runs_that_are_done(server):
    path = start(server, vary=UNEVEN)
    eventually(lambda: server.call("GET", path)["done"] == 2)
    study = server.call("POST", f"{path}/stop")
    assert (study["done"], study["total"], study["cut_short"]) == (2, 4, True)
    assert [run["epoch"] for run in finished(server, path)] == [5, 5]


def test_a_dataset_lasts_as_long_as_the_sweep_that_reads_it(server):
    table = "a,b\n" + "".join(f"{i},{i * i % 7}\n" for i in range(30))
    dataset = server.api.post("/datasets?name=t.csv", content=table).json()["id"]
    base = {"data": {"dataset": dataset, "inputs": ["a"], "targets": ["b"]}, "stop": {"epochs": 3}}
    path = start(server, base, {"seed": [0, 1]})
    assert finished(server, path)[1]["test_sse"] == server.train(**base, seed=1)[1]["test_sse"]
    for session in server.call("GET", "/sessions", limit=1)["items"]:
        server.call("DELETE", f"/sessions/{session['id']}")
    server.call("DELETE", f"/datasets/{dataset}")
    assert list(server.data_dir.glob(f"datasets/{dataset}*.table"))
    server.call("DELETE", path)
    assert not list(server.data_dir.glob(f"datasets/{dataset}*"))


def test_openapi_shows_both_kinds_of_request(server):
    described = server.api.get(f"{server.url}/openapi.json").json()
    body = json.dumps(described["paths"]["/api/v1/studies"]["post"]["requestBody"])
    assert "AutofitRequest" in body
    assert "SweepRequest" in body
