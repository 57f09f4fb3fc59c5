"""The worker processes, seen from the server."""

import asyncio
import logging
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from approxlab.runtime import jobs
from approxlab.runtime.bulk import Sent
from approxlab.runtime.messages import HEADER, Answer, Failure, Job, Order, Report, encode
from approxlab.runtime.turns import Turns
from approxlab.schema import Limits, Refused
from approxlab.training.spec import Tasks

log = logging.getLogger("approxlab.pool")
P = ParamSpec("P")
T = TypeVar("T")

# BLAS reads these when NumPy is imported. Small products gain nothing from threads, and a fixed
# count keeps the bits of a run the same.
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Otherwise glibc hands each large temporary back to the kernel, and faults it in again each epoch.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
# Imports make no garbage, and looking for it would take a sixth of their time.
BOOT = (
    "import gc; gc.disable(); from approxlab.runtime.worker import main; "
    "gc.freeze(); gc.enable(); main()"
)
NICENESS = 5  # on a busy machine, work that never rests yields to the server and to paced sessions
JOBS_AT_ONCE = 2
MOST_SPARES = 3


class WorkerLost(Exception):
    """The worker process ended before it answered."""


def usable_cores() -> int:
    """The cores that this process may use, allowing for a container's quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no cgroup, or a quota of "max"
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, -(-quota // period))
    return cores


class Process:
    """One worker. Orders sent while it is starting are kept for it."""

    def __init__(self, pool: "Pool", niceness: int) -> None:
        self.alive = True
        self._pool, self._niceness = pool, niceness
        self._early: list[bytes] = []
        self._sent = Sent()
        self._child: asyncio.subprocess.Process | None = None
        self._answers: deque[asyncio.Future[Any]] = deque()
        pool.background(self._run())

    def send(self, order: Order) -> None:
        if self._child is None:
            self._early.append(encode(order, self._sent))
        elif self.alive and self._child.stdin and not self._child.stdin.is_closing():
            self._child.stdin.write(encode(order, self._sent))

    def ask(self, job: Job) -> "asyncio.Future[Any]":
        answer = asyncio.get_running_loop().create_future()
        if self.alive:
            try:
                self.send(job)  # first, as answers are matched to the jobs that were sent, in order
            except RecursionError:
                raise Refused("The request is nested too deeply.") from None
            self._answers.append(answer)
        else:
            answer.set_exception(WorkerLost())
        return answer

    def stop(self) -> None:
        """A worker holds nothing that the server lacks, so there is nothing to wait for."""
        self.alive = False
        if self._child:
            with suppress(ProcessLookupError):
                self._child.kill()

    async def _run(self) -> None:
        try:
            child = self._child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-c", BOOT),
                self._pool.limits.model_dump_json(),
                self._pool.tables,
                str(self._niceness),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env=KEEP_MEMORY | dict(os.environ) | ONE_THREAD,
                limit=2**20,
            )
            assert child.stdin
            assert child.stdout
            child.stdin.write(b"".join(self._early))
            self._early.clear()
            while self.alive:
                size = int.from_bytes(await child.stdout.readexactly(HEADER))
                self._receive(pickle.loads(await child.stdout.readexactly(size)))
        except (asyncio.IncompleteReadError, OSError) as error:
            if self.alive:
                log.warning("A worker process was lost (%s)", type(error).__name__)
        finally:
            self.stop()
            for answer in self._answers:
                if not answer.done():
                    answer.set_exception(WorkerLost())
            self._pool.lost(self)
            if self._child:
                await self._child.wait()

    def _receive(self, message: Answer | Report | Failure) -> None:
        if not isinstance(message, Answer):
            self._pool.on_report(message)
        elif not (answer := self._answers.popleft()).done():
            if message.error:
                answer.set_exception(message.error)
            else:
                answer.set_result(message.result)


class Pool:
    """Starts workers, and lends idle ones out for a job or for a heavy session."""

    waiting: str | None = None  # unlike a cluster, it is always there

    def __init__(
        self,
        limits: Limits,
        tables: Path,
        on_report: Callable[[Report | Failure], None],
        on_lost: Callable[[Process], None],
    ) -> None:
        self.limits, self.tables = limits, tables
        self.on_report, self._on_lost = on_report, on_lost
        self._all: set[Process] = set()
        self._idle: list[Process] = []  # the last one has the warmest cache
        self._tasks: set[asyncio.Task[None]] = set()
        self._job_slots = Turns(JOBS_AT_ONCE, each=1, lingering=JOBS_AT_ONCE)
        self.cores = usable_cores()
        self._study_slots = Turns(self.cores, each=self.cores)
        self._closed = False

    def background(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def spawn(self, niceness: int = NICENESS) -> Process:
        if self._closed:
            raise WorkerLost
        process = Process(self, niceness)
        self._all.add(process)
        return process

    def keep_a_spare(self) -> None:
        """Starting a worker takes about half a second, which no request should have to wait."""
        if not self._idle:
            self._idle.append(self.spawn())

    def borrow(self) -> Process:
        return self._idle.pop() if self._idle else self.spawn()

    def give_back(self, process: Process) -> None:
        """Make it idle again, once it has dropped what it was doing."""

        def rest(answer: "asyncio.Future[Any]") -> None:
            if not answer.exception():
                self._rest(process)

        process.ask(Job(jobs.nothing, ())).add_done_callback(rest)

    def _rest(self, process: Process) -> None:
        if process.alive:
            self._idle.append(process)
        if len(self._idle) > max(MOST_SPARES, self.cores + 1):
            self._idle.pop(0).stop()

    async def run(
        self, function: Callable[Concatenate[Tasks, P], T], *arguments: P.args, **_: P.kwargs
    ) -> T:
        """The result of a job that somebody is waiting for."""
        async with self._job_slots.taken():
            result: T = await self._persist(Job(function, arguments))
            return result

    async def compute(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """The result of a study's call. Studies share the cores, and keep no job waiting."""
        async with self._study_slots.taken():
            while len(self._idle) < 2:  # one for this call, and a spare
                self._idle.insert(0, self.spawn())
            return await self._persist(Job(function, arguments))

    async def _persist(self, job: Job) -> Any:
        """Jobs change nothing, so one whose worker dies is tried once more."""
        try:
            return await self._attempt(job)
        except WorkerLost:
            return await self._attempt(job, self.spawn())

    async def _attempt(self, job: Job, process: Process | None = None) -> Any:
        process = process or self.borrow()
        try:
            return await process.ask(job)
        except asyncio.CancelledError:
            process.stop()
            raise
        finally:
            self._rest(process)

    def lost(self, process: Process) -> None:
        self._all.discard(process)
        if process in self._idle:
            self._idle.remove(process)
        if not self._closed:
            self._on_lost(process)

    async def close(self) -> None:
        self._closed = True
        for process in list(self._all):
            process.stop()
        await asyncio.gather(*self._tasks, return_exceptions=True)
