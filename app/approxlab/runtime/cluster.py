"""Studies' calls on a Dask cluster. Dask's client has a thread and an event loop to itself."""

import asyncio
import logging
import pickle
import secrets
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from approxlab.runtime import outpost
from approxlab.runtime.pool import WorkerLost
from approxlab.schema import Limits, Refused

try:
    import distributed
except ImportError:
    raise Refused(
        "A scheduler needs Dask, which comes with the extra `cluster`: "
        "uv sync --extra cluster, or pip install '.[cluster]'."
    ) from None

log = logging.getLogger("approxlab.cluster")

CONNECT = 3.0  # seconds for the scheduler to accept a connection
SILENCE = 30.0  # seconds without an answer, after which it counts as lost
POLL = 0.25  # seconds between counts of the workers
IN_FLIGHT = 2  # calls for each thread, so that the next is there when one ends
PIECE = 8_000_000  # bytes of a table in one message
VERSION = version("approxlab")


class Cluster:
    """Connects at once, or refuses. From then on, calls wait out any loss of the cluster."""

    def __init__(self, address: str, limits: Limits, tables: Path) -> None:
        self.cores = 1  # how many calls a study should keep in flight
        self.waiting: str | None = None  # why no call can run now
        self._address, self._tables = address, tables
        self._owner = outpost.Owner(secrets.token_hex(8), limits)
        self._client: Any = None
        self._suits: dict[str, bool] = {}  # for each worker that has been asked its version
        self._able: set[str] = set()
        self._sent: set[str] = set()
        self._sending: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
        self._dropped: list[str] = []
        self._chores: set[asyncio.Task[Any]] = set()
        self._changed, self._closing = asyncio.Event(), asyncio.Event()
        connected: Future[None] = Future()
        self._thread = threading.Thread(
            target=lambda: asyncio.run(self._live(connected)), name="cluster", daemon=True
        )
        self._thread.start()
        connected.result()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return asyncio.run_coroutine_threadsafe(self._compute(function, arguments), self._loop)

    async def compute(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return await asyncio.wrap_future(self.submit(function, *arguments))

    def close(self) -> None:
        """Stop the calls in progress, and leave nothing on the workers."""
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(2 * CONNECT)

    # The rest runs in the client's thread.

    async def _live(self, connected: Future[None]) -> None:
        self._loop = asyncio.get_running_loop()
        try:
            await self._connect()
        except Exception as error:
            reason = "it does not answer" if isinstance(error, OSError) else error
            refusal = Refused(f"Cannot use the Dask scheduler at {self._address}: {reason}.")
            connected.set_exception(refusal)
            return
        connected.set_result(None)
        watch = asyncio.create_task(self._watch())
        await self._closing.wait()
        watch.cancel()
        with suppress(Exception):
            async with asyncio.timeout(CONNECT):
                await self._tell(outpost.leave)
        await self._disconnect()

    async def _connect(self) -> None:
        client = distributed.Client(  # type: ignore[no-untyped-call]
            self._address, asynchronous=True, set_as_default=False, timeout=CONNECT
        )
        self._client = client
        try:
            async with asyncio.timeout(2 * CONNECT):
                await client
                if fault := await _mismatch(client.run_on_scheduler):
                    raise Refused(f"it has {fault}")
            await self._count()
        except Exception:
            await self._disconnect()
            raise

    async def _disconnect(self) -> None:
        client, self._client = self._client, None
        with suppress(Exception):
            await client.close(timeout=1)

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(POLL)
            try:
                await (self._count() if self._client else self._connect())
            except Exception:
                self._suits.clear()
                self._settle({}, f"Waiting for the Dask scheduler at {self._address}.")
                await self._disconnect()
            else:
                self._tidy()

    async def _count(self) -> None:
        async with asyncio.timeout(SILENCE):
            threads: dict[str, int] = await self._client.nthreads()
        if self._client.status != "running":
            raise ConnectionError
        self._suits = {worker: suits for worker, suits in self._suits.items() if worker in threads}
        if new := threads.keys() - self._suits.keys():
            await asyncio.wait([self._chore(self._vet(worker)) for worker in new], timeout=POLL)
        able = {worker: count for worker, count in threads.items() if self._suits.get(worker)}
        self._settle(able, f"Waiting for a Dask worker with ApproxLab {VERSION}.")

    async def _vet(self, worker: str) -> None:
        self._suits[worker] = False
        try:
            fault = await _mismatch(lambda *call: self._ask(worker, *call))
        except Exception:  # it is asked again if it is still there
            self._suits.pop(worker, None)
            return
        self._suits[worker] = not fault
        if fault:
            log.warning("The Dask worker at %s is not used: it has %s.", worker, fault)

    def _settle(self, able: dict[str, int], otherwise: str) -> None:
        waiting = None if able else otherwise
        if (set(able), waiting) == (self._able, self.waiting):
            return
        threads = sum(able.values())
        if waiting:
            log.warning("%s", waiting)
        else:
            log.info("Dask has %d worker(s), with %d thread(s).", len(able), threads)
        self._able, self.cores, self.waiting = set(able), IN_FLIGHT * threads or 1, waiting
        changed, self._changed = self._changed, asyncio.Event()
        changed.set()

    def _tidy(self) -> None:
        """Dask cannot stop a running task, and knows nothing of the tables."""
        gone = [name for name in self._sent if not (self._tables / name).exists()]
        if gone or self._dropped:
            self._chore(self._tell(outpost.forget, self._dropped, gone))
            self._dropped, self._sent = [], self._sent.difference(gone)

    def _chore(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
        task.add_done_callback(lambda _: task.cancelled() or task.exception())
        return task

    async def _ask(self, worker: str, function: Callable[..., Any], *arguments: Any) -> Any:
        return (await self._client.run(function, *arguments, workers=[worker]))[worker]

    async def _tell(self, function: Callable[..., Any], *arguments: Any) -> None:
        if able := list(self._able):
            await self._client.run(
                function, self._owner, *arguments, workers=able, on_error="ignore"
            )

    async def _compute(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        call, deaths = pickle.dumps((function, arguments)), 0
        while True:
            while not self._able:
                await self._changed.wait()
            try:
                worker, outcome = await self._among(self._able, self._attempt, call)
                if isinstance(outcome, outpost.Absent):
                    await self._among({worker}, self._send, outcome.args[0])
                    continue
            except distributed.KilledWorker:
                raise WorkerLost from None
            except (OSError, CancelledError, distributed.client.ClosedClientError):
                await asyncio.sleep(POLL)  # a worker or the scheduler has gone
                continue
            if isinstance(outcome, bytes):
                return pickle.loads(outcome)
            deaths += 1
            if deaths > 1 or not isinstance(outcome, WorkerLost):  # as in the server's own pool
                raise outcome

    async def _among(self, workers: set[str], work: Callable[..., Any], *arguments: Any) -> Any:
        """Dask would wait for ever for workers that have all gone."""
        task = self._chore(work(workers, *arguments))
        try:
            while workers & self._able:
                changed = asyncio.create_task(self._changed.wait())
                try:
                    await asyncio.wait([task, changed], return_when=asyncio.FIRST_COMPLETED)
                finally:
                    changed.cancel()
                if task.done() and not task.cancelled():
                    return task.result()
                if task.done():
                    break
            raise ConnectionError
        finally:
            task.cancel()

    async def _attempt(self, workers: set[str], call: bytes) -> Any:
        key = f"approxlab-{secrets.token_hex(16)}"  # its own, or Dask would merge equal calls
        future = self._client.submit(
            outpost.compute, self._owner, f"#{key}", call, key=key, workers=list(workers)
        )
        fetching = self._chore(future.result())  # cancelling it would upset other calls' fetches
        try:
            await asyncio.wait([fetching])
            return fetching.result()
        except asyncio.CancelledError:
            self._dropped.append(f"#{key}")  # Dask takes an argument equal to a key for that task
            raise
        finally:
            future.release()

    async def _send(self, workers: set[str], name: str) -> None:
        """A table that is missing here arrives empty, and is refused there as it would be here."""
        [worker] = workers
        async with self._sending.setdefault((worker, name), asyncio.Lock()):
            if await self._ask(worker, outpost.holds, self._owner, name):
                return
            offset, more = 0, True
            while more:
                piece = await asyncio.to_thread(_piece, self._tables / name, offset)
                await self._ask(worker, outpost.receive, self._owner, name, offset, piece)
                offset, more = offset + len(piece), bool(piece)
            self._sent.add(name)
            log.info("Sent %s (%d bytes) to the Dask worker at %s.", name, offset, worker)


def _piece(path: Path, offset: int) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        file.seek(offset)
        return file.read(PIECE)
    return b""


async def _mismatch(run: Callable[..., Any]) -> str | None:
    """What is wrong with the ApproxLab that `run` reaches. Asking takes only Python's library."""
    try:
        found = await run(version, "approxlab")
    except PackageNotFoundError:
        return "no ApproxLab"
    return None if found == VERSION else f"ApproxLab {found}, not {VERSION}"
