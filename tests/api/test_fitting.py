"""From a dataset through an auto-fit or a session to a model, on a real server."""

import csv
import io
import json

import numpy as np
import pytest

from approxlab.results.exports import FORMATS
from tests.tables import as_csv, beam_sag, beams

ROW = [3.0, 3.0, "brass", 20.0]
SLOW = {"problem": "friedman1", "samples": 6000}


def upload(server, columns):
    response = server.api.post("/datasets?name=beams.csv", content=as_csv(columns))
    return response.raise_for_status().json()["id"]


def start(server, data, **settings):
    return (
        "/studies/"
        + server.call("POST", "/studies", {"kind": "autofit", "data": data} | settings)["id"]
    )


def refusal(response, status=422):
    assert response.status_code == status, response.text
    return response.json()["detail"]


@pytest.fixture(scope="module")
def study(server):
    return server.call("GET", start(server, {"dataset": upload(server, beams())}), wait=100)


@pytest.fixture(scope="module")
def model(study):
    return f"/models/{study['model']}"


def test_the_defaults_choose_the_columns_and_beat_a_line(server, study, model):
    report = server.call("GET", model + "/report")
    assert (study["state"], study["done"], study["cut_short"]) == (
        "finished",
        study["total"],
        False,
    )
    assert [each["name"] for each in server.call("GET", model)["inputs"]] == [
        "load",
        "span",
        "alloy",
        "heat",
    ]
    assert "'run' is not an input: it counts the rows." in report["notes"]
    target = report["targets"][0]
    assert target["rmse"] < 0.1 < 0.2 < target["linear"]["rmse"]
    assert target["rmse"] == pytest.approx(
        np.sqrt(np.mean(np.subtract(target["actual"], target["predicted"]) ** 2))
    )
    assert target["importance"][-1]["input"] == "heat"
    assert next(i for i in target["importance"] if i["input"] == "alloy")[
        "effect"
    ] == pytest.approx(1, rel=0.15)


def test_it_predicts_in_the_datas_own_units_with_intervals_and_flags(server, model):
    rows = [ROW, {"load": 3, "span": 3, "alloy": "steel"}, [9, 3, "steel", 20]]
    found = server.call("POST", model + "/predict", {"inputs": rows, "interval": 0.95})
    outputs, lower, upper = (np.ravel(found[name]) for name in ("outputs", "lower", "upper"))
    np.testing.assert_allclose(outputs[:2], [4.7, 2.7], atol=0.1)
    assert (lower < outputs).all()
    assert 0.1 < (upper - lower)[0] < 0.6
    assert found["extrapolated"] == [False, False, True]
    narrow = server.call("POST", model + "/predict", {"inputs": [ROW], "interval": 0.5})
    assert lower[0] < narrow["lower"][0][0]


def test_the_profile_and_the_surface_are_slices_of_the_predictions(server, model):
    def predicted(rows):
        return np.ravel(server.call("POST", model + "/predict", {"inputs": rows})["outputs"])

    load, _, alloy, _ = server.call("POST", model + "/profile", {"at": ROW, "points": 5})["curves"]
    assert np.ravel(load["outputs"]) == pytest.approx(
        predicted([[v, *ROW[1:]] for v in load["values"]])
    )
    assert sorted(alloy["values"]) == ["brass", "steel"]
    surface = server.call(
        "POST", model + "/surface", {"axes": ["span", "load"], "at": ROW, "points": 3}
    )
    rows = [[load, span, *ROW[2:]] for span in surface["grid"][0] for load in surface["grid"][1]]
    assert np.ravel(surface["surfaces"]) == pytest.approx(predicted(rows))
    assert not server.call("POST", model + "/profile")["extrapolated"]


def test_it_finds_inputs_that_maximise_or_hit_a_target(server, model):
    best = server.call("POST", model + "/optimise", {"goal": "maximise"})
    assert best["inputs"][2] == "brass"
    assert beam_sag(*best["inputs"][:3]) >= max(beams()["sag"]) - 0.1
    assert not best["extrapolated"]
    hit = server.call(
        "POST", model + "/optimise", {"goal": 3, "fixed": {"span": 3, "alloy": "steel"}}
    )
    assert hit["inputs"][:3] == [pytest.approx(10 / 3, abs=0.15), 3, "steel"]
    assert hit["outputs"] == [pytest.approx(3, abs=1e-3)]


def test_the_optimum_stays_near_rows_that_lie_along_a_ridge(server):
    t = np.linspace(0, 1, 30)
    x = np.column_stack([t, 1 - t + np.random.default_rng(0).normal(0, 0.02, 30)])
    data = {"x": x.tolist(), "y": x.sum(axis=1, keepdims=True).tolist()}
    path = "/models/" + server.call("GET", start(server, data), wait=100)["model"]
    assert server.call("POST", path + "/optimise")["outputs"][0] < 1.2  # the corner would give 2
    assert server.call("POST", path + "/predict", {"inputs": [[0.9, 0.9]]})["extrapolated"] == [
        True
    ]


def test_a_whole_table_is_matched_by_name_and_keeps_its_text_inert(server, model):
    columns = {"alloy": ["brass", "tin"], "note": ["=1+1", "ok"], "heat": [20, 20], "span": [3, 3]}
    path = model + "/predictions"
    assert "no column 'load'" in refusal(
        server.api.get(path, params={"dataset": upload(server, columns)})
    )
    response = server.api.get(path, params={"dataset": upload(server, columns | {"load": [3, 3]})})
    good, bad = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig")))
    expected = server.call("POST", model + "/predict", {"inputs": [ROW]})
    assert float(good["sag predicted"]) == pytest.approx(expected["outputs"][0][0])
    assert float(good["sag upper 95%"]) == pytest.approx(expected["upper"][0][0])
    assert (good["note"], good["extrapolated"], good["problem"]) == ("'=1+1", "no", "")
    assert (bad["sag predicted"], "'tin' is not one of" in bad["problem"]) == ("", True)


def test_any_row_can_be_kept_and_the_small_one_has_a_formula(server, study):
    small = study["smallest"]
    assert small["weights"] < study["leaderboard"][0]["weights"]
    for row in (small, study["leaderboard"][-1]):
        kept = server.call("POST", f"/studies/{study['id']}/model", {"row": row["row"]})
        assert (kept["weights"], [kept["targets"][0]["rmse"]]) == (row["weights"], row["rmse"])
        formulas = server.call("GET", f"/models/{kept['id']}/formula")["formulas"]
        assert (formulas == small["formulas"]) == (row is small)
    assert "rows are 0 to" in refusal(
        server.api.post(f"/studies/{study['id']}/model", json={"row": 99})
    )


@pytest.mark.parametrize("format", FORMATS)
def test_every_export_downloads(server, model, format):
    response = server.api.get(model + "/export", params={"format": format}).raise_for_status()
    assert "attachment" in response.headers["content-disposition"]
    expected = server.call("POST", model + "/predict", {"inputs": [ROW]})
    if format == "python":
        exec(response.text, scope := {})
        assert scope["predict"]([ROW])[0] == pytest.approx(expected["outputs"][0], rel=1e-12)
    if format == "json":
        copy = server.api.post("/models", content=response.content).json()["id"]
        assert server.call("POST", f"/models/{copy}/predict", {"inputs": [ROW]}) == expected
        server.call("DELETE", f"/models/{copy}")
        refusal(server.api.post(f"/models/{copy}/predict", json={"inputs": [ROW]}), 404)


@pytest.mark.parametrize(
    ("verb", "body", "cause"),
    [
        ("predict", {"inputs": [[1, 2]]}, "2 value(s), not 4"),
        ("predict", {"inputs": [[None, 3, "brass", 1]]}, "load: it is blank"),
        ("predict", {"inputs": [{"lode": 1}]}, "'lode' is not one of load"),
        ("predict", {"inputs": [ROW], "interval": 1}, "interval"),
        ("surface", {"axes": ["load", "load"]}, "two different"),
        ("optimise", {"fixed": {"alloy": "tin"}}, "'tin' is not one of"),
        ("optimise", {"target": "load"}, "'load' is not one of sag"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(server, model, verb, body, cause):
    assert cause in refusal(server.api.post(f"{model}/{verb}", json=body))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.update(version=2), "Upgrade ApproxLab"),
        (lambda file: file["inputs"][2].update(typical=7), "inputs.2"),
        (lambda file: file["members"][0]["layers"][0]["weights"][0].pop(), "weights"),
        (lambda file: file["support"]["anchors"][0].pop(), "each anchor"),
    ],
)
def test_a_spoilt_model_file_is_refused(server, model, spoil, cause):
    spoil(file := server.call("GET", model + "/export"))
    assert cause in refusal(server.api.post("/models", content=json.dumps(file)))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"targets": ["alloy"]}, "must hold numbers"),
        ({"targets": ["sagg"]}, "no column 'sagg'"),
        ({"inputs": ["sag"], "targets": ["sag"]}, "chosen twice"),
        ({"inputs": []}, "at least one input"),
        ({"split": {"group": ["alloy"]}}, "at least 3"),
        ({"split": {"time": "heat"}}, "has blanks"),
        ({"dataset": "nothing"}, "no dataset"),
    ],
)
def test_a_bad_study_is_refused_and_not_stored(server, data, cause):
    before = server.call("GET", "/studies")["total"]
    request = {"kind": "autofit", "data": {"dataset": upload(server, beams())} | data}
    assert cause in refusal(server.api.post("/studies", json=request))
    assert server.call("GET", "/studies")["total"] == before


def test_progress_streams_and_a_stop_leaves_a_usable_model(server):
    path = start(server, SLOW)
    with server.stream(path) as socket:
        while not any("network" in row["name"] for row in json.loads(socket.recv())["leaderboard"]):
            pass
        stopped = server.call("POST", path + "/stop")
        assert [json.loads(message) for message in socket][-1]["model"] == stopped["model"]
    assert (stopped["state"], stopped["cut_short"]) == ("finished", True)
    report = server.call("GET", f"/models/{stopped['model']}/report")
    assert report["targets"][0]["rmse"] < 0.5 * report["targets"][0]["linear"]["rmse"]
    assert "cut short" in report["notes"][-1]


def test_a_time_limit_cuts_the_search_short(server):
    study = server.call("GET", start(server, SLOW, seconds=0.01), wait=100)
    assert study["cut_short"]
    assert server.call("GET", f"/models/{study['model']}")["intervals"]


def test_a_session_trains_on_a_dataset_outlives_it_and_freezes(server):
    dataset = upload(server, beams(200))
    path, session = server.train(data={"dataset": dataset}, stop={"epochs": 40})
    assert session["current"]["trainer"]["kind"] == "bayes"
    assert session["layout"]["rows"] == {"train": 170, "validation": 0, "test": 30}
    server.call("DELETE", f"/datasets/{dataset}")
    file = server.data_dir / "datasets" / f"{session['spec']['data']['table']}.table"
    frozen = server.call("POST", path + "/model")
    assert frozen["targets"][0]["rmse"] == pytest.approx((session["test_sse"][0] / 30) ** 0.5)
    own = server.call("POST", path + "/predict", {"inputs": [ROW]})["outputs"]
    assert own == [[pytest.approx(4.7, abs=0.1)]]
    assert file.exists()
    server.call("DELETE", path)
    assert not file.exists()
    kept = server.call("POST", f"/models/{frozen['id']}/predict", {"inputs": [ROW]})["outputs"]
    assert kept == [[pytest.approx(own[0][0], rel=1e-12)]]


@pytest.mark.parametrize("kind", ["mlp", "rbf", "basis", "adaline"])
def test_a_session_with_no_held_out_rows_freezes_without_claiming_an_error(server, kind):
    path, _ = server.train(model={"kind": kind}, stop={"epochs": 5})
    frozen, body = server.call("POST", path + "/model"), {"inputs": [[0.3, -1.0]]}
    found = server.call("POST", f"/models/{frozen['id']}/predict", body)
    np.testing.assert_allclose(
        found["outputs"], server.call("POST", path + "/predict", body)["outputs"]
    )
    assert (frozen["targets"][0]["rmse"], found["lower"]) == (None, None)
