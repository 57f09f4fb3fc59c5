"""A class of a hundred, each watching a session of their own, on one real server.

Run as `uv run python -m tests.benchmarks.load [--seconds S] [--soak]`. The clients share the
machine with the server, and their own delays count against it.
"""

import argparse
import asyncio
import json
import random
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import msgpack
import numpy as np
import psutil
import uvloop
from websockets.asyncio.client import connect

from tests.benchmarks.bench import ENDLESS, level_the_field, show
from tests.server import Server

TOKEN = "owner"
PACE = 60
SPECS = {
    "paced": {"pace": PACE},
    "flat out": {},
    "heavy": {
        "data": {"problem": "friedman1", "samples": 100_000, "noise": 0.5},
        "model": {"hidden": [50]},
        "trainer": {"kind": "lm"},
    },
}
CLASS = ["paced"] * 90 + ["flat out"] * 9 + ["heavy"]
WARM_UP = 5  # seconds
CHANGES, CALLS, TURNOVER = 10, 20, 1  # a second, over the whole class


class Student:
    def __init__(self, port, token, kind):
        self.port, self.token, self.kind = port, token, kind
        self.frames = self.surfaces = self.gaps = self.revision = 0
        self.delays, self.asked, self.busy = [], None, False

    async def call(self, method, path, body=None):
        """By hand, as an HTTP library would cost more than the server's answer does."""
        content = json.dumps(body) if body else ""
        self.writer.write(
            f"{method} /api/v1{path} HTTP/1.1\r\nhost: localhost\r\n"
            f"authorization: Bearer {self.token}\r\ncontent-type: application/json\r\n"
            f"content-length: {len(content)}\r\n\r\n{content}".encode()
        )
        head = await self.reader.readuntil(b"\r\n\r\n")
        size = head.partition(b"content-length: ")[2].partition(b"\r")[0]
        answer = await self.reader.readexactly(int(size or 0))
        assert head.startswith(b"HTTP/1.1 2"), answer
        return answer and json.loads(answer)

    async def dial(self):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)

    def socket_to(self, query):
        address = f"ws://127.0.0.1:{self.port}/api/v1{self.path}/stream?format=msgpack&{query}"
        headers = {"authorization": f"Bearer {self.token}"}
        options = {"proxy": None, "max_size": None, "compression": None, "close_timeout": 0.1}
        return connect(address, additional_headers=headers, **options)

    async def arrive(self):
        await self.dial()
        made = await self.call("POST", "/sessions", SPECS[self.kind] | {"stop": ENDLESS})
        self.writer.close()
        self.path, self.epoch, self.revision, self.asked = f"/sessions/{made['id']}", -1, 0, None
        self.socket = await self.socket_to("window=2&surface_rate=5")
        self.watching = asyncio.create_task(self.watch())

    async def leave(self):
        self.watching.cancel()
        await self.socket.close()
        await self.dial()
        await self.call("DELETE", self.path)
        self.writer.close()

    async def watch(self):
        async for raw in self.socket:
            frame = msgpack.unpackb(raw)
            rows = len(frame["sse"]) // (4 if self.kind == "heavy" else 8)
            whole = (frame["first_epoch"], frame["epoch"]) == (self.epoch + 1, self.epoch + rows)
            self.epoch, self.gaps = frame["epoch"], self.gaps + (not whole)
            self.frames, self.surfaces = self.frames + 1, self.surfaces + bool(frame["surfaces"])
            if self.asked and frame["revision"] >= self.revision:
                self.delays.append(perf_counter() - self.asked)
                self.asked = None
            await self.socket.send('{"type": "ack"}')

    async def steer(self, gain):
        self.asked, self.revision = perf_counter(), self.revision + 1
        await self.socket.send(json.dumps({"type": "update", "trainer": {"gain_hidden": gain}}))


async def keep(rate, act):
    """At random moments, so as not to fall in step with the frames."""
    while True:
        await asyncio.sleep(random.expovariate(rate))
        await act()


def footprint(server):
    """Resident megabytes, open files, processes, and the processor seconds of each."""
    memory, files, seconds = 0, 0, {}
    for process in (psutil.Process(server.process.pid), *server.workers()):
        with suppress(psutil.Error):
            memory, files = memory + process.memory_info().rss, files + process.num_fds()
            seconds[process.pid] = sum(process.cpu_times()[:2])
    return memory / 1e6, files, seconds


async def measure(server, students, seconds, soak):
    for student in students:
        await student.arrive()
    owner, calls = Student(server.port, TOKEN, None), []
    await owner.dial()
    stuck = await students[-2].socket_to("")  # it asks for every surface, and never reads
    stuck.transport.pause_reading()

    async def steer():
        student = random.choice(students[:-1])
        if not (student.asked or student.busy):
            await student.steer(random.uniform(0.02, 0.1))

    async def read():
        if not (student := random.choice(students)).busy:
            started = perf_counter()
            await owner.call("GET", student.path)
            calls.append(perf_counter() - started)

    async def replace():
        student = random.choice(students)
        student.busy = True
        await asyncio.sleep(0.2)
        await student.leave()
        await student.arrive()
        student.busy = False

    await asyncio.sleep(WARM_UP)
    acts = [(CHANGES, steer), (CALLS, read), *([(TURNOVER, replace)] if soak else [])]
    tasks = [asyncio.create_task(keep(*each)) for each in acts]
    before = {each: (each.epoch, each.frames, each.surfaces) for each in students}
    started, samples = perf_counter(), [footprint(server)]
    for _ in range(10):
        await asyncio.sleep(seconds / 10)
        samples.append(footprint(server))
    taken = perf_counter() - started
    for task in (*tasks, *(each.watching for each in students if not each.busy)):
        assert task.cancel(), task.exception()
    if not soak:
        report_rates(before, taken)
    report(students, calls, samples, taken)


def report_rates(before, taken):
    rates = defaultdict(list)
    for each, counts in before.items():
        now = (each.epoch, each.frames, each.surfaces)
        rates[each.kind].append(np.subtract(now, counts) / taken)
    show(
        "A second, for each session",
        ["Sessions", "Epochs, slowest", "Epochs, median", "Frames", "Surfaces"],
        (
            [kind, *(f"{n:,.1f}" for n in (np.min(own, axis=0)[0], *np.median(own, axis=0)))]
            for kind, own in rates.items()
        ),
    )


def report(students, calls, samples, taken):
    delays = {
        f"Gain change to frame, {kind}": [d for s in students if s.kind == kind for d in s.delays]
        for kind in ("paced", "flat out")
    }
    show(
        "Delays, ms",
        ["", "Count", "Median", "p95", "Slowest"],
        (
            [name, str(len(own)), *(f"{1e3 * s:.1f}" for s in np.percentile(own, [50, 95, 100]))]
            for name, own in (delays | {"GET a session": calls}).items()
        ),
    )
    show(
        "All of the server's processes",
        ["Second", *(f"{taken * index / 10:.0f}" for index in range(len(samples)))],
        [
            ["Resident MB", *(f"{memory:.0f}" for memory, _, _ in samples)],
            ["Open files", *(str(files) for _, files, _ in samples)],
            ["Processes", *(str(len(used)) for _, _, used in samples)],
        ],
    )
    first, last = samples[0][2], samples[-1][2]
    shares = (f"{(last[pid] - first.get(pid, 0)) / taken:.2f}" for pid in last)
    print(f"Cores used by the server and by each worker: {', '.join(shares)}")
    print(f"Frames after a gap: {sum(each.gaps for each in students)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--soak", action="store_true", help="replace a session every second")
    options = parser.parse_args()
    level_the_field()
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder, "data"), "--classroom", "--token", TOKEN) as server,
    ):
        owner = server.bearer(TOKEN)
        tokens = [owner.call("POST", "/workspaces", {"name": f"S{n}"})["token"] for n in range(100)]
        students = [Student(server.port, *pair) for pair in zip(tokens, CLASS, strict=True)]
        uvloop.run(measure(server, students, options.seconds, options.soak))
        print(server.log.read_text(), end="")


if __name__ == "__main__":
    main()
