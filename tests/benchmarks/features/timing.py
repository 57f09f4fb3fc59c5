"""A feature to time, and how it is timed."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from threading import Event, Thread
from time import perf_counter

import orjson

from tests.server import COMMAND, Server

LEVEL, LINEAR, SQUARE = 1, 10, 100  # how much more work ten times the size is
REPEATS, ENOUGH_SECONDS = 7, 0.7


@dataclass(frozen=True)
class Feature:
    name: str
    needs: int
    act: Callable[[], object]
    before: Callable[[], object] = lambda: None  # not timed


class Wire:
    """Requests on a kept-alive connection, with their bodies encoded beforehand and not decoded."""

    def __init__(self, server: Server) -> None:
        self._connection = HTTPConnection("127.0.0.1", server.port, timeout=600)
        self._headers = server.headers | {"content-type": "application/json"}

    def send(self, method: str, path: str, content: bytes | None = None) -> bytes:
        try:
            self._connection.request(method, f"/api/v1{path}", content, self._headers)
            response = self._connection.getresponse()
        except ConnectionError:  # the server closes one that has been idle
            self._connection.close()
            self._connection.request(method, f"/api/v1{path}", content, self._headers)
            response = self._connection.getresponse()
        answer = response.read()
        assert response.status < 300, f"{method} {path}: {answer[:300]!r}"
        return answer

    def __call__(self, method: str, path: str, body: object = None) -> Callable[[], bytes]:
        content = body if body is None or isinstance(body, bytes) else orjson.dumps(body)
        return lambda: self.send(method, path, content)


def command(*arguments: object) -> Callable[[], object]:
    line = [COMMAND, *map(str, arguments)]
    return lambda: subprocess.run(line, check=True, capture_output=True)


def python(code: str) -> Callable[[], object]:
    return lambda: subprocess.run([sys.executable, "-c", code], check=True)


def seconds(act: Callable[[], object]) -> float:
    start = perf_counter()
    act()
    return perf_counter() - start


@contextmanager
def _health_checks(server: Server) -> Iterator[list[float]]:
    waits, over, check = [], Event(), Wire(server)("GET", "/health")

    def keep_checking() -> None:
        while not waits or not over.wait(0.002):
            waits.append(seconds(check))

    check()
    (thread := Thread(target=keep_checking)).start()
    try:
        yield waits
    finally:
        over.set()
        thread.join()


def measure(feature: Feature, server: Server) -> tuple[float, float, float]:
    """The first time, the least time, and the longest wait for `/health` during the first."""
    feature.before()
    with _health_checks(server) as waits:
        times = [seconds(feature.act)]
    started = perf_counter() - times[0]
    while len(times) < REPEATS and perf_counter() - started < ENOUGH_SECONDS:
        feature.before()
        times.append(seconds(feature.act))
    return times[0], min(times), max(waits)
