"""Killing a busy server at random moments, and filling its disk."""

import os
import random
import resource
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest

from tests.server import Server, eventually
from tests.tables import as_csv, beams

KILLS = int(os.environ.get("KILLS", "2"))
ENDLESS = {"epochs": None}
FILE = as_csv(beams(40))
SWEEP = {
    "kind": "sweep",
    "base": {"stop": {"epochs": 400}},
    "vary": {"seed": list(range(16)), "model.hidden": [[2], [3], [4]]},
}


def assert_sound(server):
    with closing(sqlite3.connect(server.data_dir / "approxlab.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        [(items, workspaces)] = db.execute(
            "SELECT (SELECT sum(bytes) FROM items), (SELECT sum(bytes) FROM workspaces)"
        )
        assert items == workspaces
        unlisted = "SELECT id FROM items WHERE kind = 'sessions' AND NOT listed"
        assert db.execute(f"{unlisted} EXCEPT SELECT uses FROM items").fetchall() == []


class User:
    """Works without a break, and remembers what the server has acknowledged."""

    def __init__(self, seed):
        self.rng, self.sessions, self.items, self.deleted = random.Random(seed), {}, {}, []

    def work(self, client):
        with suppress(httpx.TransportError):
            while True:
                self.act(client)

    def act(self, client):
        rng, sessions = self.rng, self.sessions
        if len(sessions) < 3:
            made = client.call(
                "POST", "/sessions", {"pace": rng.choice([60, None]), "stop": ENDLESS}
            )
            sessions[f"/sessions/{made['id']}"] = made
            return
        path, deed = rng.choice(list(sessions)), rng.random()
        if deed < 0.5:
            client.call("POST", f"{path}/resume")
            patch = {"trainer": {"gain_hidden": rng.uniform(0.01, 0.1)}}
            sessions[path] = client.call("PATCH", path, patch)
        elif deed < 0.6:
            sessions[path] = client.call("POST", f"{path}/pause")
        elif deed < 0.7:
            made = client.call("POST", f"{path}/fork", {"paused": True})
            sessions[f"/sessions/{made['id']}"] = made
        elif deed < 0.8:
            del sessions[path]  # until the answer comes, it may or may not be there
            client.call("DELETE", path)
            self.deleted.append(path)
        elif deed < 0.87:
            made = client.call("POST", f"{path}/model")
            self.items[f"/models/{made['id']}"] = made
        elif deed < 0.94:
            made = client.call("POST", "/handins", {"lesson": "gains", "session": path[10:]})
            self.items[f"/handins/{made['id']}"] = made
        else:
            made = client.api.post("/datasets", content=FILE).json()
            self.items[f"/datasets/{made['id']}"] = made

    def check(self, client):
        for path, known in self.sessions.items():
            found = client.call("GET", path)
            assert found["changes"][: len(known["changes"])] == known["changes"]
            assert found["epoch"] >= known["epoch"]
            history = client.call("GET", f"{path}/history")
            assert history["epochs"] == list(range(found["epoch"] + 1))
            assert history["sse"][known["epoch"]] == known["sse"]
        for path, known in self.items.items():
            assert client.call("GET", path) == known
            if path.startswith("/datasets"):
                assert client.api.get(f"{path}/file").content == FILE
        assert {client.api.get(path).status_code for path in self.deleted} <= {404}


@pytest.mark.timeout(90 * KILLS)
def test_kills_at_random_moments_lose_nothing_acknowledged(tmp_path):
    """KILLS=20 makes it the full trial."""
    users, rng = [User(seed) for seed in range(3)], random.Random(0)
    with (
        Server(tmp_path / "data", "--log-level", "info") as server,
        ThreadPoolExecutor() as threads,
    ):

        def sweep():
            return f"/studies/{server.call('POST', '/studies', SWEEP)['id']}"

        studies = []
        for _ in range(KILLS):
            server.train(stop={"epochs": 1})  # the workers are up
            with httpx.Client(base_url=server.api.base_url, timeout=60, trust_env=False) as api:
                client = server.bearer(None)
                client.api = api  # which the kill must not close
                working = [threads.submit(user.work, client) for user in users]
                time.sleep(rng.uniform(0, 0.8))
                studies.append(sweep())
                time.sleep(rng.uniform(0, 0.3))
                server.kill()
                for each in working:
                    each.result()
            server.start()
            for user in users:
                user.check(server)
        assert sum(len(user.sessions) + len(user.items) for user in users) > 5
        outcomes = []
        for path in (sweep(), *studies):
            assert server.call("GET", path, wait=100)["state"] == "finished"
            outcomes.append([run["sse"] for run in server.call("GET", f"{path}/runs")["runs"]])
        assert outcomes == [outcomes[0]] * (KILLS + 1)
        assert len(outcomes[0]) == 48
        assert_sound(server)
    assert "Traceback" not in server.log.read_text()
    assert "goes on" in server.log.read_text()  # some study was really interrupted


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mounting = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]
    if subprocess.run(mounting, capture_output=True).returncode:
        pytest.skip("mounting a small disk takes root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def assert_refuses_and_keeps(server, kept, running, cause):
    path, before = kept
    paused = eventually(lambda: (s := server.call("GET", running))["state"] == "paused" and s)
    assert cause in paused["message"]
    for refusal in (
        server.api.post("/sessions"),
        server.api.patch(path, json={"stop": {"epochs": 50}}),
        server.api.post(f"{path}/fork"),
        server.api.post(f"{path}/model"),
        server.api.post("/studies", json=SWEEP),
        server.api.post("/datasets", content=FILE),
    ):
        assert refusal.status_code == 507
        assert cause in refusal.json()["detail"]
    assert server.call("GET", path) == before
    assert server.call("POST", f"{path}/predict", {"inputs": [[0, 0]]})["outputs"]


def assert_goes_on(server, running):
    epoch = server.call("POST", f"{running}/resume")["epoch"]
    server.reach(running, epoch + 5)
    epoch = server.call("POST", f"{running}/pause")["epoch"]
    assert server.call("GET", f"{running}/history")["epochs"] == list(range(epoch + 1))
    assert server.call("GET", "/sessions")["total"] == 2
    assert not list((server.data_dir / "datasets").iterdir())
    assert_sound(server)


def test_a_full_disk_is_named_and_harms_nothing(small_disk, tmp_path):
    server = Server(small_disk / "data")
    server.log = tmp_path / "log"
    with server:
        kept, running = server.train(stop={"epochs": 20}), server.create(pace=60, stop=ENDLESS)
        with pytest.raises(OSError, match="No space"):
            (small_disk / "filler").write_bytes(bytes(17_000_000))
        assert_refuses_and_keeps(server, kept, running, "is full")
        (small_disk / "filler").unlink()
        assert_goes_on(server, running)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_writes_that_fail_without_warning_harm_nothing(tmp_path):
    """As under a quota, when the disk itself still shows free space."""
    with Server(tmp_path / "data", env={"APPROXLAB_LOG_LEVEL": "error"}) as server:
        kept, running = server.train(stop={"epochs": 20}), server.create(pace=60, stop=ENDLESS)
        usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, usual[1]))
        assert_refuses_and_keeps(server, kept, running, "data folder")
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
        assert_goes_on(server, running)
