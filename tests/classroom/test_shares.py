"""A student's share of the processor, of sessions and of the disk."""

import json
import sqlite3
from contextlib import ExitStack, closing

import pytest
from websockets.exceptions import InvalidStatus

from approxlab.runtime.pool import usable_cores
from tests.server import eventually
from tests.tables import as_csv, beams

ENDLESS = {"epochs": None}
HEAVY = {
    "data": {"problem": "friedman1", "samples": 4000},
    "trainer": {"kind": "backprop", "mode": "pattern"},
    "stop": ENDLESS,
}
LONG_SWEEP = {"kind": "sweep", "base": {"stop": {"epochs": 10**6}}, "vary": {"seed": [0, 1]}}


def test_one_student_at_their_limits_keeps_no_other_out(enrol):
    ada, ben = enrol(), enrol()
    paths = [ada.create(pace=1) for _ in range(3)]
    refusal = ada.api.post("/sessions", json={})
    assert refusal.status_code == 409
    assert "APPROXLAB_STUDENT_RUNNING" in refusal.json()["detail"]
    assert ada.api.post(f"{ada.create(paused=True)}/resume").status_code == 409
    assert ada.api.post(f"{paths[0]}/fork").status_code == 409
    assert [ada.api.post("/studies", json=LONG_SWEEP).status_code for _ in "abc"] == [201, 201, 409]
    with ExitStack() as sockets:
        for path in paths:
            sockets.enter_context(ada.stream(path)).recv(30)
        with pytest.raises(InvalidStatus), ada.stream(paths[0]):
            pass
    assert ben.train(stop={"epochs": 5})[1]["epoch"] == 5
    study = ben.call("POST", "/studies", LONG_SWEEP | {"base": {"stop": {"epochs": 5}}})
    assert ben.call("GET", f"/studies/{study['id']}", wait=100)["done"] == 2
    assert [each["state"] for each in ada.call("GET", "/studies")["items"]] == ["running"] * 2


@pytest.mark.skipif(usable_cores() > 2, reason="there the sessions need not share a worker")
def test_three_sessions_get_their_student_no_more_of_the_processor_than_one(enrol):
    ada, ben = enrol(), enrol()
    spec = {"trainer": {"mode": "pattern"}, "stop": ENDLESS}
    hers, his = [ada.create(**spec) for _ in range(3)], ben.create(**spec)

    def epochs():
        return sum(ada.call("GET", path)["epoch"] for path in hers), ben.call("GET", his)["epoch"]

    ben.reach(his, 10)
    before = epochs()
    ben.reach(his, before[1] + 150)
    after = epochs()
    assert 0.5 < (after[0] - before[0]) / (after[1] - before[1]) < 2  # unshared, it would be 3


@pytest.mark.skipif(usable_cores() > 3, reason="there one student cannot take every heavy place")
def test_heavy_sessions_take_turns_between_students(enrol):
    ada, ben = enrol(), enrol()
    hers = [ada.create(**HEAVY) for _ in range(usable_cores())]
    his = ben.create(**HEAVY | {"stop": {"epochs": 2}})
    assert ben.finish(his)["epoch"] == 2
    eventually(lambda: all(ada.call("GET", path)["state"] == "running" for path in hers))


def test_a_full_workspace_pauses_its_runs_and_loses_nothing(school, enrol):
    ada, ben = enrol(), enrol()
    kept, _ = ada.train(stop={"epochs": 5})
    wide = {"formula": ["x1"] * 20, "domain": [[0, 1]], "samples": 8, "split": {"test": 0.5}}
    path, session = ada.train(
        data=wide, trainer={"kind": "backprop", "gain_output": 1e-9}, stop=ENDLESS
    )
    assert session["state"] == "paused"
    assert "APPROXLAB_STUDENT_BYTES" in session["message"]
    assert ada.call("GET", f"{path}/history", points=2)["epochs"] == [0, session["epoch"]]
    storage = ada.call("GET", "/storage")
    assert storage["bytes"] > storage["limit"] == 1_000_000
    for refusal in (
        ada.api.post(f"{path}/resume"),
        ada.api.post(f"{kept}/fork"),
        ada.api.post(f"{kept}/model"),
        ada.api.post("/sessions"),
        ada.api.post("/studies", json=LONG_SWEEP),
        ada.api.post("/datasets", content=as_csv(beams(12))),
    ):
        assert (refusal.status_code, "Library" in refusal.json()["detail"]) == (507, True)
    assert ben.train(stop={"epochs": 5})[1]["epoch"] == 5
    ada.call("DELETE", path)
    assert ada.call("POST", f"{kept}/fork")["epoch"] == 5


def test_an_upload_is_counted_with_its_table_even_after_it_is_deleted(school, enrol):
    ada, file = enrol(), as_csv(beams(500))
    assert ada.api.post("/datasets", content=file * 100).status_code == 507
    dataset = ada.api.post("/datasets", content=file).json()["id"]
    on_disk = [path.stat().st_size for path in (school.data_dir / "datasets").glob(f"{dataset}*")]
    [listed] = ada.call("GET", "/datasets")["items"]
    assert sum(on_disk) < listed["stored_bytes"] < sum(on_disk) + 5000
    path = ada.create(data={"dataset": dataset}, paused=True)
    ada.call("DELETE", f"/datasets/{dataset}")
    left = {"count": 0, "bytes": sum(on_disk) - len(file)}
    assert ada.call("GET", "/storage")["kinds"]["datasets"] == left
    ada.call("DELETE", path)
    assert ada.call("GET", "/storage")["bytes"] == 0


def test_the_count_of_bytes_follows_what_the_store_holds(school, owner, enrol):
    ada = enrol()
    path, _ = ada.train(stop={"epochs": 3000})
    ada.call("PATCH", path, {"stop": {"epochs": 2000}})
    ada.call("POST", f"{path}/restart")
    ada.finish(path)
    id, held = path.split("/")[2], 0
    with closing(sqlite3.connect(school.data_dir / "approxlab.sqlite")) as db:
        for table in ("sessions", "heads", "changes", "history", "checkpoints"):
            key = "id" if table == "sessions" else "session"
            for row in db.execute(f"SELECT * FROM {table} WHERE {key} = ?", (id,)):
                held += 80 + sum(len(value) for value in row if isinstance(value, bytes))
    assert held > 2000 * 16
    assert ada.call("GET", "/storage")["bytes"] == held
    assert owner.call("GET", f"/workspaces/{ada.id}")["bytes"] == held


def test_a_crowd_gets_fewer_frames_and_every_error(owner, enrol):
    path = enrol().create(pace=60, paused=True, stop={"epochs": 40})
    with ExitStack() as stack:
        crowd = [stack.enter_context(owner.stream(path, "surface_rate=0")) for _ in range(60)]
        for socket in crowd:
            socket.recv(30)
        owner.call("POST", f"{path}/resume")
        history = owner.finish(path) and owner.call("GET", f"{path}/history")["sse"]
        for socket in crowd:
            frames = [json.loads(socket.recv(30))]
            while frames[-1]["state"] != "finished":
                frames.append(json.loads(socket.recv(30)))
            assert [row for frame in frames for row in frame["sse"]] == history[1:]
            assert len(frames) < 30
