"""Bad input gets a 4xx that names the cause, and harms nothing."""

import json
from contextlib import closing
from http.client import HTTPConnection

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.server import eventually

JSON = {"content-type": "application/json"}


def detail(response, status=422):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()["detail"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"sead": 1}', "sead: no such field"),
        ('{"trainer": {"gain_hiden": 1}}', "trainer.gain_hiden: no such field (the fields are"),
        ('{"trainer": {"kind": "lm", "gain_hidden": 1}}', "trainer.gain_hidden"),
        ('{"trainer": {"gain_hidden": NaN}}', "trainer.gain_hidden: Input should be a finite"),
        ('{"trainer": {"gain_output": 1e999}}', "trainer.gain_output"),
        ('{"trainer": {"gain_output": -1}}', "trainer.gain_output"),
        ('{"trainer": {"gain_output": "0.1"}}', "trainer.gain_output"),
        ('{"trainer": {"kind": ["lm"]}}', "is not one of backprop"),
        ('{"pace": Infinity}', "pace"),
        ('{"pace": 0}', "pace"),
        ('{"seed": 9007199254740992}', "seed"),
        ('{"seed": true}', "seed"),
        ('{"model": {"hidden": [0]}}', "model.hidden.0"),
        ('{"model": {"hidden": [1000, 1000]}}', "APPROXLAB_MAX_WEIGHTS"),
        ('{"model": {"hidden": [2000]}, "trainer": {"kind": "lm"}}', "These can: backprop, adam"),
        ('{"model": {"weights": [[[1, 2, 3]]]}}', "11×3 and 2×12"),
        ('{"model": {"kind": "adaline", "weights": [[[1e300, 0, 0], [0, 0, 0]]]}}', "overflows"),
        ('{"model": {"kind": "basis", "order": 1000}}', "APPROXLAB_MAX_WEIGHTS"),
        ('{"data": {"problem": "fap3d"}}', "is not one of fap2d"),
        ('{"data": {"samples": 1000000000000}}', "APPROXLAB_MAX_ROWS"),
        (
            '{"data": {"formula": ["1/x"], "domain": [[0, 1]]}}',
            "no finite value below 1e+100 at (0)",
        ),
        ('{"data": {"formula": ["x"], "domain": [[1, 1]]}}', "low < high"),
        (
            '{"data": {"formula": ["' + "x+" * 1000 + 'x"], "domain": [[0, 1]]}}',
            "MAX_FORMULA_LENGTH",
        ),
        ('{"data": {"formula": ["\\ud800"], "domain": [[0, 1]]}}', "formula"),
        ('{"data": {"x": [[1], [2, 3]], "y": [[1], [2]]}}', "x: row 1 has 2 value(s), not 1"),
        ('{"data": {"x": [[1]], "y": [[1], [2]]}}', "x has 1 rows but y has 2"),
        ('{"stop": {"epochs": 5000001}}', "APPROXLAB_MAX_EPOCHS"),
        ('{"stop": {"patience": 3}}', "needs validation rows"),
        ('{"changes": [{"epoch": 5, "patch": {"seed": 1}}]}', "change at epoch 5: seed"),
        ('{"\\ud800": 1}', "string"),
        ("{", "not valid JSON"),
        ("[]", "dictionary"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_spec_is_refused_by_name(server, body, cause):
    before = server.call("GET", "/sessions", limit=1)["total"]
    assert cause in detail(server.api.post("/sessions", content=body, headers=JSON))
    assert server.call("GET", "/sessions", limit=1)["total"] == before


@pytest.mark.parametrize(
    ("method", "suffix", "body", "cause"),
    [
        ("PATCH", "", {"trainer": {"gain_hidden": 0.5}, "stop": {"epochs": -1}}, "stop.epochs"),
        ("PATCH", "", {"model": {"hidden": [3]}}, "model"),
        ("PATCH", "", {"trainer": {"kind": "perceptron"}}, "needs step outputs"),
        ("POST", "/fork", {"epoch": 11}, "only reached epoch 10"),
        ("POST", "/fork", {"epoch": 1, "trainer": {"momentum": 1}}, "trainer.momentum"),
        ("POST", "/predict", {"inputs": [[1, 2], [3]]}, "row 1 has 1 value(s), not 2"),
        ("POST", "/predict", {"inputs": [[1, None]]}, "row 0, x2"),
        ("GET", "/weights?epoch=11", None, "only reached epoch 10"),
        ("GET", "/weights?epoh=1", None, "epoh"),
        ("GET", "/surfaces?axes=0&axes=2", None, "from 0 to 1"),
        ("GET", "/history?points=1", None, "points"),
        ("GET", "?wait=nan", None, "wait"),
    ],
)
def test_a_bad_call_leaves_the_session_as_it_was(server, method, suffix, body, cause):
    path, before = server.train(stop={"epochs": 10})
    assert cause in detail(server.api.request(method, path + suffix, json=body))
    assert server.call("GET", path) == before


def test_unknown_places_and_bodies_that_are_not_json_are_explained(server):
    assert "no session 'nothing'" in detail(server.api.get("/sessions/nothing"), 404)
    assert "/docs" in detail(server.api.get("/nothing"), 404)
    assert "PUT" in detail(server.api.put("/sessions"), 405)
    for path in ("/sessions", "/studies"):
        assert "application/json" in detail(server.api.post(path, data={"seed": 1}), 415)


@pytest.mark.parametrize("body", ['{"pace": NaN}', '{"seed": 1,}', '{"seed": -1}'])
def test_a_long_body_is_refused_in_the_same_words_as_a_short_one(server, body):
    short, long = (
        detail(server.api.post("/sessions", content=body + padding, headers=JSON))
        for padding in ("", " " * 20_000)
    )
    assert long == short


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_refused(server, chunked):
    body = b" " * 16_000_001
    response = server.api.post("/sessions", content=iter([body]) if chunked else body, headers=JSON)
    assert "APPROXLAB_MAX_BODY_BYTES" in detail(response, 413)


ODD = st.sampled_from(
    [None, True, "", "x", [], {}, [[]], [1], -1, 0, 1, 2, 3, 0.5, 2**64, 1e-320, 1e308]
)


def part(schemas):
    """Settings of some kind, with a few odd values."""

    def of_kind(kind):
        properties = schemas[kind]["properties"]
        values = {
            name: st.sampled_from(field["enum"]) if "enum" in field else ODD
            for name, field in properties.items()
        }
        one = st.sampled_from(list(values)).flatmap(lambda n: st.tuples(st.just(n), values[n]))
        return st.lists(one, max_size=2).map(lambda pairs: dict(pairs) | {"kind": kind})

    return st.sampled_from(list(schemas)).flatmap(of_kind)


def test_no_mixture_of_odd_settings_breaks_the_server(server):
    catalogue = server.call("GET", "/catalogue")
    data = st.dictionaries(st.sampled_from(["samples", "noise", "scale"]), ODD, max_size=1)

    @settings(derandomize=True, database=None, deadline=None, max_examples=400)
    @given(part(catalogue["models"]), part(catalogue["trainers"]), data)
    def attempt(model, trainer, data):
        spec = {"model": model, "trainer": trainer, "data": data, "stop": {"epochs": 15}}
        response = server.api.post("/sessions", content=json.dumps(spec), headers=JSON)
        if response.status_code != 201:
            assert detail(response)
            return
        path = f"/sessions/{response.json()['id']}"
        session = server.finish(path)
        assert session["state"] == "finished"
        assert None not in session["sse"]
        server.call("GET", f"{path}/surfaces")
        server.call("DELETE", path)

    attempt()


def nested(depth):
    return "[" * depth + "]" * depth


@pytest.mark.parametrize(
    "value",
    ['"\\ud800"', '{"\\ud800": 1}', "1" + "0" * 400, *map(nested, (250, 600, 1010))],
    ids=["surrogate", "surrogate key", "huge", "deep", "deeper", "deepest"],
)
def test_a_value_that_cannot_be_stored_or_passed_on_is_refused_wherever_it_is(server, value):
    path, before = server.train(stop={"epochs": 1})
    sweep = '{"kind": "sweep", "base": {"stop": {"epochs": 1}}, "vary": {"spec": [{"label": ?}]}}'
    for method, address, body in [
        ("POST", "/sessions", '{"data": {"problem": ?}}'),
        ("POST", "/sessions", '{"data": {"dataset": ?, "table": ?}}'),
        ("POST", "/sessions", '{"changes": [{"epoch": 1, "patch": {"stop": {"sse": ?}}}]}'),
        ("PATCH", path, '{"stop": {"sse": ?}}'),
        ("POST", f"{path}/fork", '{"trainer": {"kind": ?}}'),
        ("POST", "/studies", '{"kind": ?}'),
        ("POST", "/studies", '{"data": {"problem": ?}}'),
        ("POST", "/studies", sweep),
    ]:
        content = body.replace("?", value) + " " * 20_000
        response = server.api.request(method, address, content=content, headers=JSON)
        assert response.status_code in (400, 422), body
    assert server.call("GET", path) == before
    assert server.call("POST", f"{path}/predict", {"inputs": [[0, 0]]})["epoch"] == 1


def test_a_long_integer_in_a_change_is_refused_by_name(server):
    path = server.create(paused=True)
    assert detail(server.api.patch(path, json={"stop": {"sse": 10**20}})).startswith("stop")


def test_a_model_file_with_too_deep_a_report_is_refused(server):
    model = server.call("POST", f"{server.create(paused=True)}/model")["id"]
    file = json.dumps(server.call("GET", f"/models/{model}/export") | {"report": {"a": "?"}})
    response = server.api.post("/models", content=file.replace('"?"', nested(600)))
    assert "report" in detail(response)


def test_a_length_with_thousands_of_digits_is_refused(server):
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("POST", "/api/v1/sessions", "{}", {"content-length": "0" * 5000 + "2"})
        assert connection.getresponse().status == 413


def test_a_file_comes_whole_whatever_range_is_asked_for(server):
    table, beyond = b"x1,x2\n0,1\n1,0\n", {"range": "bytes=999999-"}
    dataset = server.api.post("/datasets", content=table).json()["id"]
    model = server.call("POST", f"{server.create(paused=True)}/model")["id"]
    assert server.api.get(f"/datasets/{dataset}/file", headers=beyond).content == table
    predictions = server.api.get(f"/models/{model}/predictions?dataset={dataset}", headers=beyond)
    assert len(predictions.text.splitlines()) == 3
    eventually(lambda: not list(server.data_dir.glob("datasets/*.part")))
