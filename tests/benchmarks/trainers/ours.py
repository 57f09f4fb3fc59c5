"""Times `lm`, with its default options, through a real server.

The server is not pinned. A worker has one thread of BLAS, so it trains on one core anyway, and
pinning would add the work of the server's other processes to the worker's `train_seconds`.
"""

from contextlib import suppress
from time import perf_counter, sleep

import orjson
import psutil

from approxlab.schema import Json
from tests.server import Server

from .cases import Case
from .runs import WARM_UP, Entry, Run

LOOKS = 5  # in a row, a millisecond apart, at which no process of the server may be running


def await_rest(server: Server) -> None:
    """A worker that is still starting slows whoever is being timed on the core beside it."""
    processes, calm = [psutil.Process(server.process.pid), *server.workers()], 0
    while calm < LOOKS:
        sleep(0.001)
        calm = 0 if any(map(_busy, processes)) else calm + 1


def _busy(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    return False


def time_ours(server: Server, case: Case) -> Entry:
    """A first session goes uncounted, like a peer's: it builds the table and loads the code."""
    spec = case.spec() | {"trainer": {"kind": "lm"}}
    _train(server, spec | {"stop": {"epochs": None, "seconds": WARM_UP}}, case.cap)
    stop = {"epochs": None, "sse": case.error, "seconds": case.cap}
    runs = [_train(server, spec | {"stop": stop, "seed": s}, case.cap) for s in range(case.seeds)]
    return Entry("default", runs)


def _train(server: Server, request: Json, cap: float) -> Run:
    body, headers = orjson.dumps(request), {"content-type": "application/json"}
    await_rest(server)
    cpu, start = _workers_cpu(server), perf_counter()
    created = server.api.post("/sessions", content=body, headers=headers)
    assert created.is_success, created.text
    path = "/sessions/" + orjson.loads(created.content)["id"]
    session = orjson.loads(server.api.get(path, params={"wait": 100}).content)
    wall = perf_counter() - start
    cpu = sum(used - cpu.get(pid, 0) for pid, used in _workers_cpu(server).items())
    server.call("DELETE", path)
    seconds, error, goal = session["train_seconds"], sum(session["sse"]), request["stop"].get("sse")
    return Run(goal is not None and error <= goal and seconds <= cap, seconds, error, wall, cpu)


def _workers_cpu(server: Server) -> dict[int, float]:
    used = {}
    for worker in server.workers():
        with suppress(psutil.NoSuchProcess):
            used[worker.pid] = sum(worker.cpu_times()[:2])
    return used
