"""Every route and socket that the application has, tried by everyone who may not use it."""

import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from approxlab.api.application import ROUTES
from tests.classroom.conftest import TOKEN
from tests.tables import as_csv, beams

ANYONES = {"/me", "/login", "/logout", "/problems", "/catalogue"}
SWEEP = {"kind": "sweep", "base": {"stop": {"epochs": 2}}, "vary": {"seed": [0]}}


@pytest.fixture
def routes(owner):
    """Pairs of a method and a path, from the server's own description and from its sockets."""
    paths = owner.api.get(f"{owner.url}/openapi.json").json()["paths"]
    found = [(m.upper(), path.removeprefix("/api/v1")) for path in paths for m in paths[path]]
    declared = [route for module in ROUTES for route in module.router.routes]
    sockets = [("WS", route.path) for route in declared if not hasattr(route, "methods")]
    assert len(sockets) == 2
    assert len(found) >= len(declared) - len(sockets)
    return [route for route in found + sockets if route != ("GET", "/health")]


def belongings(student):
    """One of each kind, by the name of its collection."""
    session, _ = student.train(stop={"epochs": 3})
    dataset = student.api.post("/datasets", content=as_csv(beams(12))).json()["id"]
    handin = {"lesson": "gains", "session": session.split("/")[2]}
    return {
        "sessions": handin["session"],
        "datasets": dataset,
        "studies": student.call("POST", "/studies", SWEEP)["id"],
        "models": student.call("POST", f"{session}/model")["id"],
        "handins": student.call("POST", "/handins", handin)["id"],
        "workspaces": student.id,
        "lessons": "gains",
    }


def status(client, method, template, ids):
    path = template.format(id=ids.get(template.split("/")[1]))
    if method != "WS":
        return client.api.request(method, path).status_code
    try:
        with client.stream(path.removesuffix("/stream")) as socket:
            return 101 if json.loads(socket.recv(30))["type"] != "error" else 500
    except InvalidStatus as refusal:
        return refusal.response.status_code


def test_nothing_but_health_and_static_files_answers_without_a_token(school, routes, enrol):
    ids = belongings(enrol())
    for stranger in (school.bearer(None), school.bearer("wrong")):
        for method, path in routes:
            assert status(stranger, method, path, ids) == (403 if method == "WS" else 401), path
        for path in ("/docs", "/docs/", "/openapi.json", "/api/v1/health/", "/api/v1/new"):
            assert stranger.api.get(school.url + path).status_code == 401, path
        for path in ("/", "/js/main.js", "/api/v1/health"):
            assert stranger.api.get(school.url + path).status_code == 200, path


def test_to_a_student_anothers_things_do_not_exist(owner, routes, enrol):
    ada, ben = enrol(), enrol()
    ids = belongings(ada)
    before = {kind: ada.call("GET", f"/{kind}/{id}") for kind, id in ids.items()}
    for method, path in routes:
        kind = path.split("/")[1]
        if "{id}" in path and kind != "lessons":
            assert status(ben, method, path, ids) == (403 if method == "WS" else 404), path
            if method in ("GET", "WS"):  # so the refusal is not for some other reason
                assert status(ada, method, path, ids) in (101, 200, 409, 422), path
        elif kind == "classroom" or (kind in ("lessons", "workspaces") and method != "GET"):
            assert status(ben, method, path, ids) == 403, path
    for kind in ids.keys() - {"workspaces", "lessons"}:
        assert ben.call("GET", f"/{kind}") == {"items": [], "total": 0}
        assert ben.api.get(f"/{kind}", params={"workspace": ada.id}).status_code == 404
        [listed] = owner.call("GET", f"/{kind}", workspace=ada.id)["items"]
        assert (listed["id"], listed["workspace"]["id"]) == (ids[kind], ada.id)
        assert listed["id"] in [each["id"] for each in owner.call("GET", f"/{kind}")["items"]]
        if kind != "studies":  # which may have been running
            assert ada.call("GET", f"/{kind}/{ids[kind]}") == before[kind]
    assert [each["id"] for each in ben.call("GET", "/workspaces")["items"]] == [ben.id]
    assert ben.call("GET", "/storage")["bytes"] == 0
    assert ada.id not in ben.api.get("/handins?format=csv").text


def test_anothers_things_cannot_be_named_in_a_request_either(enrol):
    ada, ben = enrol(), enrol()
    hers, his = belongings(ada), belongings(ben)
    spec = ada.call("POST", "/sessions", {"data": {"dataset": hers["datasets"]}, "paused": True})
    table = spec["spec"]["data"]["table"]
    for data in ({"dataset": hers["datasets"]}, {"dataset": his["datasets"], "table": table}):
        for path, body in [
            ("/sessions", {"data": data}),
            ("/studies", {"kind": "autofit", "data": data}),
            ("/studies", SWEEP | {"base": {"data": data}}),
            ("/studies", SWEEP | {"vary": {"data": [data]}}),
            ("/studies", SWEEP | {"vary": {"spec": [{"data": data}]}}),
        ]:
            assert ben.api.post(path, json=body).status_code == 422, body
    query = {"dataset": hers["datasets"]}
    assert ben.api.get(f"/models/{his['models']}/predictions", params=query).status_code == 404
    handin = {"lesson": "gains", "session": hers["sessions"]}
    assert ben.api.post("/handins", json=handin).status_code == 404


def test_the_join_link_is_only_for_joining(guest, routes, enrol):
    ids = belongings(enrol())
    guest.api.cookies.clear()
    for method, path in routes:
        if path not in ANYONES and (method, path) != ("POST", "/workspaces"):
            assert status(guest, method, path, ids) == 403, path


def test_a_shared_link_only_reads_its_own_session(school, routes, enrol):
    ada = enrol()
    ids, others = belongings(ada), belongings(ada)
    session = f"/sessions/{ids['sessions']}"
    viewer = school.bearer(ada.call("POST", f"{session}/share")["token"])
    before = ada.call("GET", session)
    for method, path in (route for route in routes if route[1] not in ANYONES):
        assert status(viewer, method, path, others) == 403, path
        reads = method in ("GET", "WS") or path.endswith("/predict")
        allowed = reads and path.startswith("/sessions/") and not path.endswith("/share")
        assert (status(viewer, method, path, ids) in (101, 200, 422)) == allowed, path
    with viewer.stream(session) as socket:
        assert json.loads(socket.recv(30))["type"] == "frame"
        socket.send(json.dumps({"type": "update", "pace": 1}))
        assert "only lets you watch" in json.loads(socket.recv(30))["detail"]
    with viewer.stream(session, "every_epoch=true") as socket:
        assert "hold up" in json.loads(socket.recv(30))["detail"]
    assert ada.call("GET", session) == before


def test_revoking_a_link_closes_its_sockets(school, owner, enrol):
    ada = enrol()
    session = ada.create(paused=True)
    token = ada.call("POST", f"{session}/share")["token"]
    assert ada.call("POST", f"{session}/share") == ada.call("GET", f"{session}/share")
    for client, revoke in [
        (school.bearer(token), lambda: ada.call("DELETE", f"{session}/share")),
        (ada, lambda: owner.call("POST", f"/workspaces/{ada.id}/link")),
    ]:
        with client.stream(session) as socket:
            socket.recv(30)
            revoke()
            with pytest.raises(ConnectionClosed, match="4401"):
                socket.recv(30)
        assert client.api.get(session).status_code == 401
    renewed = school.bearer(owner.call("GET", f"/workspaces/{ada.id}")["token"])
    assert renewed.call("GET", f"{session}/share") == {"token": None}


def test_a_browser_keeps_its_own_cookie_beside_a_shared_one(school, enrol):
    ada, ben, browser = enrol(), enrol(), school.bearer(None)
    hers, his = ada.create(paused=True), ben.create(paused=True)
    tokens = [each.call("POST", f"{p}/share")["token"] for each, p in ((ada, hers), (ben, his))]
    for token in (ben.token, *tokens):
        browser.api.post("/login", headers={"authorization": f"Bearer {token}"})
    assert browser.call("GET", "/me")["workspace"]["id"] == ben.id
    assert browser.call("GET", hers)["epoch"] == 0
    assert browser.api.post(f"{hers}/step").status_code == 403
    assert browser.call("POST", f"{his}/step")["epoch"] == 1
    browser.call("POST", "/logout")
    assert {browser.api.get(path).status_code for path in (hers, his, "/me")} == {401}


def test_the_log_says_who_did_what_and_holds_no_token(school, owner, guest, enrol):
    ada = enrol("Ada\u202e Lovelace")
    session = ada.create(paused=True)
    shared = ada.call("POST", f"{session}/share")["token"]
    tokens = [TOKEN, ada.token, shared, owner.call("GET", "/classroom")["join_token"]]
    for token in tokens:
        client = school.bearer(token)
        client.api.get(f"/sessions/{token}", params={"token": token})
        client.api.get(f"{school.url}/{token}")
        status(client, "WS", f"/sessions/{token}/stream", {})
    ada.call("DELETE", session)
    log = school.log.read_text()
    assert f"'Ada\\u202e Lovelace' joined as student:{ada.id}" in log
    [deleted] = [line for line in log.splitlines() if f"DELETE /api/v1{session} 204" in line]
    assert " INFO " in deleted
    assert deleted.endswith(f"student:{ada.id} from 127.0.0.1")
    assert not [token for token in tokens if token in log]
