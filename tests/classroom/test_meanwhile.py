"""Things that are deleted, or broken off, while a request about them is under way."""

import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest

from approxlab.runtime.format import ROW_BYTES, SIZES
from tests.server import eventually
from tests.tables import as_csv, beams

TABLE = as_csv(beams(30))


def begin_upload(client, path, size):
    """A connection that has sent the head of a request, and has been asked for its body."""
    connection = socket.create_connection(("127.0.0.1", client.port), timeout=60)
    head = (
        f"POST /api/v1{path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n"
        f"Authorization: {client.headers['authorization']}\r\nExpect: 100-continue\r\n\r\n"
    )
    connection.sendall(head.encode())
    assert connection.recv(1000).startswith(b"HTTP/1.1 100")
    return connection


def assert_the_books_balance(school):
    rows = " + ".join(
        f"(SELECT total({ROW_BYTES} + {' + '.join(f'ifnull(length({c}), 0)' for c in columns)}) "
        f"FROM {table} WHERE {table}.{key} = items.id)"
        for table, (key, *columns) in SIZES.items()
    )
    with closing(sqlite3.connect(school.data_dir / "approxlab.sqlite")) as db:
        items = db.execute(f"SELECT id, bytes - ({rows}) FROM items").fetchall()
        held = "SELECT total(bytes) FROM items WHERE workspace = workspaces.id"
        assert not db.execute(f"SELECT id FROM workspaces WHERE bytes != ({held})").fetchall()
    files = {path.stem: path.stat().st_size for path in school.data_dir.glob("datasets/*")}
    assert {id: size for id, size in items if size} == files


@pytest.mark.parametrize("path", ["/datasets", "/models", "/lessons"])
def test_an_upload_that_is_broken_off_is_no_fault_and_leaves_nothing(school, owner, path):
    seen = len(school.log.read_text())
    with begin_upload(owner, path, 1000) as connection:
        connection.sendall(b"a,b\n")
    eventually(lambda: f"POST /api/v1{path} " in school.log.read_text()[seen:] or None, 20)
    assert f"POST /api/v1{path} 400" in school.log.read_text()[seen:]
    assert_the_books_balance(school)


def test_a_student_removed_in_mid_upload_and_mid_study_leaves_nothing(school, owner, enrol):
    before, ada = owner.call("GET", "/storage")["kinds"], enrol()
    data = {"dataset": ada.api.post("/datasets", content=TABLE).json()["id"]}
    base = {"data": data, "trainer": {"kind": "adam"}, "stop": {"epochs": 10**6}}
    ada.call("POST", "/studies", {"kind": "sweep", "base": base, "vary": {"seed": [0]}})
    session = ada.create(**base, pace=50)
    ada.call("POST", "/handins", {"lesson": "gains", "session": session.split("/")[2]})
    with begin_upload(ada, "/datasets", len(TABLE)) as connection:
        connection.sendall(TABLE[:20])
        owner.call("DELETE", f"/workspaces/{ada.id}")
        connection.sendall(TABLE[20:])
        assert connection.recv(1000).startswith(b"HTTP/1.1 404")
    assert owner.call("GET", "/storage")["kinds"] == before
    assert_the_books_balance(school)


def test_a_student_is_not_charged_for_a_table_that_only_the_owner_reads(school, owner, enrol):
    ada = enrol()
    dataset = ada.api.post("/datasets", content=TABLE).json()["id"]
    session = ada.create(data={"dataset": dataset}, paused=True)
    fork = "/sessions/" + owner.call("POST", f"{session}/fork", {"paused": True})["id"]
    ada.call("PATCH", f"/datasets/{dataset}", {"missing": ["-200"]})
    ada.call("DELETE", session)
    ada.call("DELETE", f"/datasets/{dataset}")
    assert ada.call("GET", "/storage")["bytes"] == 0
    assert owner.call("POST", f"{fork}/step")["epoch"] == 1
    assert_the_books_balance(school)
    owner.call("DELETE", fork)
    assert not list(school.data_dir.glob(f"datasets/{dataset}*"))


def test_a_history_whose_session_is_deleted_is_cut_off_and_is_no_fault(school, owner):
    data = {"x": [[0], [1]], "y": [[0.1] * 900, [0.7] * 900]}
    trainer = {"kind": "backprop", "gain_output": 1e-6}
    path, _ = owner.train(
        data=data, model={"kind": "adaline"}, trainer=trainer, stop={"epochs": 2000}
    )
    with owner.api.stream("GET", f"{path}/history?format=csv") as download:
        owner.call("DELETE", path)
        with pytest.raises(httpx.RemoteProtocolError):
            download.read()
    assert "Traceback" not in school.log.read_text()


def test_a_question_about_something_that_is_being_deleted_gets_an_answer_or_404(owner):
    with ThreadPoolExecutor(12) as threads:
        for _ in range(6):
            dataset = owner.api.post("/datasets", content=TABLE).json()["id"]
            session = owner.create(data={"dataset": dataset}, paused=True)
            table = f"/datasets/{dataset}"
            asked = [f"{table}/{part}" for part in ("lines", "rows", "file")] + [
                f"{session}/points"
            ]
            calls = [("GET", path) for path in asked * 2]
            calls += [("DELETE", session), ("DELETE", table), ("GET", f"{table}/file")]
            for response in threads.map(lambda call: owner.api.request(*call), calls):
                assert response.status_code in (200, 204, 404), response.text
