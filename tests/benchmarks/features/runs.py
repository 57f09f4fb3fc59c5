"""Sessions: by their rows, their length, their log, their weights and their number."""

from collections.abc import Iterator

import msgpack

from tests.benchmarks.features import inputs
from tests.benchmarks.features.pages import lab, library
from tests.benchmarks.features.timing import LEVEL, LINEAR, Feature, Wire
from tests.server import Server

Features = Iterator[Feature]


def _creation(server: Server, name: str, spec) -> Feature:
    """`spec` makes new data each time, so that no worker has it already."""
    wire, ready = Wire(server), []

    def prepare() -> None:
        ready.append(wire("POST", "/sessions", spec() | {"paused": True}))

    return Feature(name, LINEAR, lambda: ready.pop()(), prepare)


def _catch_up(server: Server, path: str, epoch: int, query: str = "") -> None:
    with server.stream(path, f"format=msgpack&{query}") as socket:
        while msgpack.unpackb(socket.recv(60))["epoch"] < epoch:
            pass


def _views(wire: Wire, path: str, epoch: int, needs: dict[str, int]) -> Features:
    queries = {"moment": "&show=errors&show=surfaces&show=units"}
    for view, need in needs.items():
        address = f"{path}/{view}?epoch={epoch}{queries.get(view, '')}"
        yield Feature(f"GET {view}", need, wire("GET", address))


def formula_rows(server: Server, rows: int) -> Features:
    wire = Wire(server)
    yield _creation(server, "Create", lambda: {"data": inputs.drawn(rows)})
    path = server.create(data=inputs.drawn(rows), paused=True)
    needs = {"surfaces": LEVEL, "points": LEVEL, "moment": LINEAR, "pattern": LEVEL}
    yield from _views(wire, path, 0, needs | {"landscape": LEVEL})
    yield Feature("Predict a row", LEVEL, wire("POST", f"{path}/predict", {"inputs": [[0, 1]]}))
    yield Feature("Freeze", LINEAR, wire("POST", f"{path}/model"))


def inline_rows(server: Server, rows: int) -> Features:
    wire = Wire(server)
    yield _creation(server, "Create", lambda: {"data": inputs.inline(rows)})
    data = inputs.inline(rows)
    for _ in range(10):
        path = server.create(data=data, paused=True)
    yield Feature("GET", LINEAR, wire("GET", path))
    yield Feature("PATCH", LINEAR, wire("PATCH", path, {"pace": 30}))
    yield from _views(wire, path, 0, {"surfaces": LEVEL, "pattern": LEVEL})
    one = {"inputs": data["x"][:1]}
    yield Feature("Predict a row", LEVEL, wire("POST", f"{path}/predict", one))
    every = {"inputs": data["x"]}
    yield Feature("Predict them all", LINEAR, wire("POST", f"{path}/predict", every))
    server.stop()
    server.start()
    yield Feature("List ten, after a restart", LEVEL, Wire(server)("GET", "/sessions?limit=10"))


def epochs(server: Server, count: int) -> Features:
    wire, (path, session) = Wire(server), server.train(**inputs.small_run(count))
    assert session["epoch"] == count, session["message"]
    yield Feature("GET", LEVEL, wire("GET", path))
    for name, query in (("", ""), (", thinned", "points=1000"), (" as CSV", "format=csv")):
        yield Feature(f"History{name}", LINEAR, wire("GET", f"{path}/history?{query}"))
    views = dict.fromkeys(("weights", "moment", "pattern", "landscape"), LEVEL)
    yield from _views(wire, path, count * 2 // 3, views)
    yield Feature("Stream: catch up", LINEAR, lambda: _catch_up(server, path, count))
    yield Feature("Stream: join", LEVEL, lambda: _catch_up(server, path, count, "history=false"))
    yield Feature("Fork", LINEAR, wire("POST", f"{path}/fork", {"paused": True}))
    forks = []

    def fork() -> None:
        forks.append("/sessions/" + server.call("POST", f"{path}/fork", {"paused": True})["id"])

    yield Feature("Restart", LINEAR, lambda: wire.send("POST", f"{forks.pop()}/restart"), fork)
    yield Feature("Delete", LINEAR, lambda: wire.send("DELETE", forks.pop()), fork)
    yield lab(server, LINEAR, path)


def changes(server: Server, count: int) -> Features:
    gains = inputs.rng.uniform(1e-4, 1e-3, count).tolist()
    log = [{"epoch": k, "patch": {"trainer": {"gain_output": g}}} for k, g in enumerate(gains)]
    wire, spec = Wire(server), inputs.small_run(count) | {"changes": log}
    yield Feature("Create", LINEAR, wire("POST", "/sessions", spec | {"paused": True}))
    path, _ = server.train(**spec)
    patch = {"trainer": {"gain_hidden": 0.001}}
    yield Feature("GET", LINEAR, wire("GET", path))
    yield Feature("PATCH", LINEAR, wire("PATCH", path, patch))
    yield from _views(wire, path, count * 2 // 3, {"weights": LEVEL, "landscape": LEVEL})
    yield Feature("Predict a row", LEVEL, wire("POST", f"{path}/predict", {"inputs": [[0, 1]]}))
    yield Feature("Stream: catch up", LINEAR, lambda: _catch_up(server, path, count))
    yield Feature("Fork", LINEAR, wire("POST", f"{path}/fork", {"paused": True}))
    yield lab(server, LINEAR, path)
    server.stop()
    server.start()
    yield Feature("List, after a restart", LEVEL, Wire(server)("GET", "/sessions?limit=2"))


def units(server: Server, count: int) -> Features:
    wire, spec = Wire(server), inputs.small_run(20) | {"model": {"hidden": [count]}}
    yield _creation(server, "Create", lambda: spec | {"data": inputs.drawn(300)})
    path, _ = server.train(**spec | {"data": inputs.drawn(300)})
    views = ("weights", "surfaces", "points", "moment", "pattern", "landscape")
    yield from _views(wire, path, 20, dict.fromkeys(views, LINEAR))
    yield Feature("Stream: catch up", LINEAR, lambda: _catch_up(server, path, 20))
    yield lab(server, LINEAR, path)


def stored(server: Server, count: int) -> Features:
    wire, path = Wire(server), server.create(paused=True)
    fork = wire("POST", f"{path}/fork", {"paused": True})
    for _ in range(count):
        fork()
    yield Feature("List the first 50", LEVEL, wire("GET", "/sessions"))
    yield Feature("List the last 50", LEVEL, wire("GET", f"/sessions?offset={count - 50}"))
    yield Feature("Create another", LEVEL, wire("POST", "/sessions", {"paused": True}))
    yield Feature("Storage", LINEAR, wire("GET", "/storage"))
    yield library(server, LEVEL)


def sweep(server: Server, runs: int) -> Features:
    gains = inputs.rng.uniform(1e-4, 1e-2, runs // 10).tolist()
    vary = {"trainer.gain_output": gains, "seed": list(range(10))}
    wire, paths = Wire(server), []

    def run() -> None:
        request = {"kind": "sweep", "base": inputs.small_run(20), "vary": vary}
        paths.append("/studies/" + server.call("POST", "/studies", request)["id"])
        assert server.finish(paths[-1])["done"] == runs

    yield Feature("Run it", LINEAR, run)
    yield Feature("GET", LINEAR, wire("GET", paths[0]))
    yield Feature("List", LEVEL, wire("GET", "/studies?limit=1"))
    yield Feature("All the runs", LINEAR, wire("GET", f"{paths[0]}/runs"))
    yield Feature("The last 50", LEVEL, wire("GET", f"{paths[0]}/runs?offset={runs - 50}"))


def handins(server: Server, count: int) -> Features:
    """Ten from each student."""
    guest = server.bearer(server.call("GET", "/classroom")["join_token"])
    for number in range(count // 10):
        joined = guest.call("POST", "/workspaces", {"name": f"Student {number}"})
        student = server.bearer(joined["token"])
        answers = {"three-gains": "The largest gain overshoots. " * 20}
        body = {"lesson": "gains", "answers": answers, "session": student.train()[1]["id"]}
        hand_in = Wire(student)("POST", "/handins", body)
        for _ in range(10):
            hand_in()
    wire = Wire(server)
    yield Feature("Hand in", LEVEL, hand_in)
    yield Feature("List 50", LEVEL, wire("GET", "/handins"))
    yield Feature(
        "List 50 of a lesson, and count them", LINEAR, wire("GET", "/handins?lesson=gains")
    )
    yield Feature("As CSV", LINEAR, wire("GET", "/handins?format=csv"))
    yield Feature("List the students", LINEAR, wire("GET", "/workspaces?limit=1000"))
