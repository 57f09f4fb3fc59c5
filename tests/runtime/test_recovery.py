"""Stopping, killing, restarting and straining the real processes."""

import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from approxlab.runtime.pool import usable_cores
from tests.server import Server, eventually

ENDLESS = {"epochs": None}
HEAVY = {
    "data": {"problem": "friedman1", "samples": 300_000},
    "trainer": {"kind": "backprop", "mode": "pattern"},
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    limits = {"APPROXLAB_MAX_INLINE_CELLS": "1000000", "APPROXLAB_MAX_SILENCE_SECONDS": "1"}
    with Server(tmp_path_factory.mktemp("recovery") / "data", env=limits) as server:
        yield server


@pytest.fixture
def own(shared):
    """A server that may be killed, with no sessions and an empty log."""
    for session in shared.call("GET", "/sessions")["items"]:
        shared.call("DELETE", f"/sessions/{session['id']}")
    shared.log.write_text("")
    return shared


def gone(processes):
    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(running, processes))


def assert_equals_its_replay(server, path):
    epoch = server.call("POST", f"{path}/pause")["epoch"]
    session = server.call("PATCH", path, {"stop": {"epochs": epoch}})
    replay, _ = server.train(**session["spec"], changes=session["changes"])
    for part in ("history", "weights"):
        assert server.call("GET", f"{replay}/{part}") == server.call("GET", f"{path}/{part}")


def test_a_run_steered_paused_and_resumed_after_a_restart_equals_its_replay(own):
    path = own.create(pace=200, stop=ENDLESS, trainer={"momentum": 0.3})

    def steer(patch):
        own.reach(path, own.call("PATCH", path, patch)["epoch"] + 7)

    steer({"trainer": {"gain_hidden": 0.05}})
    steer({"pace": None})
    steer({"trainer": {"mode": "pattern"}})
    own.call("POST", f"{path}/pause")
    own.call("POST", f"{path}/step")
    own.call("POST", f"{path}/resume")
    steer({"trainer": {"kind": "adam", "batch_size": 32}})
    workers = own.workers()
    assert own.stop() == 0
    assert gone(workers)
    own.start()
    assert own.call("GET", path)["state"] == "paused"
    own.call("POST", f"{path}/resume")
    steer({"trainer": {"gain": 0.02}})
    steer({"trainer": {"kind": "lm"}, "pace": 100})
    assert_equals_its_replay(own, path)
    assert own.log.read_text() == ""


def test_a_list_after_a_restart_shows_a_session_as_it_was_but_for_its_rows(own):
    rows = {"x": [[0], [1], [2]], "y": [[1], [3], [4]]}
    log = [{"epoch": k, "patch": {"pace": 1000 + k}} for k in (1, 2, 4, 9)]
    path, session = own.train(data=rows, trainer={"kind": "adam"}, stop={"epochs": 4}, changes=log)
    listed = own.call("GET", "/sessions")
    own.stop()
    own.start()
    assert own.call("GET", "/sessions") == listed
    assert (listed["items"][0]["revision"], listed["items"][0]["current"]["pace"]) == (3, 1004)
    assert own.call("GET", path) == session
    assert rows.items() <= session["spec"]["data"].items()


def test_killing_the_server_loses_no_change_and_little_training(own):
    done, finished = own.train()
    paths = [own.create(stop=ENDLESS, pace=pace) for pace in (60, None)]
    own.create(**HEAVY)
    for path in paths:
        own.reach(path, 1)
    seen = [own.call("GET", path)["epoch"] for path in paths]
    time.sleep(2)
    acknowledged = own.call("PATCH", paths[0], {"trainer": {"gain_hidden": 0.07}})
    workers = own.workers()
    own.kill()
    eventually(lambda: gone(workers))
    own.start()
    assert own.call("GET", "/sessions")["total"] == 4
    assert own.call("GET", done) == finished
    assert own.call("GET", paths[0])["changes"] == acknowledged["changes"]
    for path, epoch in zip(paths, seen, strict=True):
        session = own.call("GET", path)
        assert session["state"] == "paused"
        assert session["epoch"] >= epoch
        assert own.call("GET", f"{path}/history")["sse"][-1] == session["sse"]
    own.call("POST", f"{paths[1]}/resume")
    assert_equals_its_replay(own, paths[1])


def test_training_goes_on_unharmed_when_every_worker_is_killed(own):
    path = own.create(stop=ENDLESS, trainer={"mode": "minibatch", "momentum": 0.5})
    for _ in range(2):
        own.reach(path, own.call("GET", path)["epoch"] + 200)
        for worker in own.workers():
            worker.kill()
        own.call("PATCH", path, {"trainer": {"gain_hidden": 0.05}})
        assert own.call("POST", f"{path}/predict", {"inputs": [[0, 0]]})["outputs"]
    own.reach(path, own.call("GET", path)["epoch"] + 200)
    assert_equals_its_replay(own, path)


def test_heavy_sessions_beyond_the_cores_queue_visibly(own):
    cores = usable_cores()
    paths = [own.create(**HEAVY) for _ in range(cores + 1)]
    assert [own.call("GET", path)["state"] for path in paths] == ["running"] * cores + ["queued"]
    assert "Waiting" in own.call("GET", paths[-1])["message"]
    assert own.train(pace=500, stop={"epochs": 50})[1]["epoch"] == 50
    own.call("DELETE", paths[0])
    assert own.call("GET", paths[-1])["state"] == "running"


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="It reads Linux's peak memory")
def test_lm_on_100_10_100_is_estimated_first_and_never_holds_its_8_gb_jacobian(own):
    rng = np.random.default_rng(0)
    x = rng.integers(-9, 10, (5000, 100))
    y = (10 * np.tanh(x @ rng.normal(0, 0.03, (100, 30))) @ rng.normal(size=(30, 100))).astype(int)
    spec = {"data": {"x": x.tolist(), "y": y.tolist()}, "model": {"hidden": [10]}}
    start = own.call("POST", "/sessions", spec | {"trainer": {"kind": "lm"}, "paused": True})
    assert (start["epoch"], start["layout"]["weights"]) == (0, 2110)
    assert start["epoch_seconds"] > 0.05
    path = f"/sessions/{start['id']}"
    while (session := own.call("POST", f"{path}/step"))["details"]["rows"] < 4250:
        pass
    assert sum(own.call("POST", f"{path}/step")["sse"]) < sum(session["sse"])
    for pid in (own.process.pid, *(worker.pid for worker in own.workers())):
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
        assert int(peak[1]) * 1024 < 1e9


def test_a_silent_every_epoch_viewer_is_dropped_and_training_goes_on(own):
    path = own.create(paused=True)
    with own.stream(path, "every_epoch=true&window=1") as socket:
        socket.recv(30)
        own.call("POST", f"{path}/resume")
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(60)
    assert closed.value.rcvd.code == 4408
    assert own.finish(path)["epoch"] == 1000


def test_a_store_from_a_newer_release_is_refused_untouched(tmp_path):
    (tmp_path / "data").mkdir()
    file = tmp_path / "data" / "approxlab.sqlite"
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 99")
    before, server = file.read_bytes(), Server(tmp_path / "data")
    with pytest.raises(AssertionError, match="has format 99"):
        server.start()
    server.process.communicate()
    assert file.read_bytes() == before
