"""What ApproxLab keeps in a Dask worker: processes that compute, and copies of tables.

Each of the worker's threads stands for a process like the server's own. So calls run side by side
despite the GIL, with the same BLAS and allocator settings, and one in progress can be stopped.
"""

import asyncio
import pickle
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from time import monotonic
from typing import Any

from approxlab.data.sources import Source, Uploaded
from approxlab.runtime.messages import Job
from approxlab.runtime.pool import Pool, Process
from approxlab.schema import Json, Limits, Refused, parse
from approxlab.training.spec import Tasks

LINGER = 600.0  # seconds without a call, after which an outpost closes: its owner may have died


@dataclass(frozen=True)
class Owner:
    """A server, or a fit. Several may share a cluster."""

    id: str
    limits: Limits


class Absent(Exception):
    """A call needs a table that its worker lacks. The argument is the file's name."""


class _Visiting(Tasks):
    def source(self, data: Json) -> Source:
        if "dataset" in data:
            name = f"{parse(Uploaded, data, 'data').table}.table"
            if not (self.tables / name).exists():
                raise Absent(name)
        return super().source(data)


_visiting = cache(_Visiting)


def _perform(tasks: Tasks, call: bytes) -> bytes | Absent:
    """Calls and results travel pickled, so that nothing on the way has to look inside them."""
    function, arguments = pickle.loads(call)
    try:
        return pickle.dumps(function(_visiting(tasks.limits, tasks.tables), *arguments))
    except Absent as absent:
        return absent


class Outpost:
    """Call everything here from the Dask worker's event loop."""

    def __init__(self, owner: Owner, scratch: str) -> None:
        self.tables = Path(mkdtemp(prefix="approxlab-", dir=scratch))
        self.answers: dict[str, asyncio.Future[Any]] = {}
        self.used = monotonic()
        self._owner, self._idle = owner, list[Process]()
        self._pool = Pool(owner.limits, self.tables, lambda report: None, lambda process: None)
        self._expiry = asyncio.create_task(self._expire())

    async def compute(self, key: str, call: bytes) -> object:
        """An error is returned, because Dask would log a refusal as a failure."""
        self._idle = [process for process in self._idle if process.alive]
        process = self._idle.pop() if self._idle else self._pool.spawn()
        answer = self.answers[key] = process.ask(Job(_perform, (call,)))
        await asyncio.wait([answer])
        self.answers.pop(key, None)
        self.used = monotonic()
        if answer.cancelled():
            process.stop()
            return None
        self._idle.append(process)
        return answer.exception() or answer.result()

    async def _expire(self) -> None:
        while self.answers or monotonic() < self.used + LINGER:
            await asyncio.sleep(LINGER / 10)
        await self.close()

    async def close(self) -> None:
        del _outposts[self._owner]
        if self._expiry is not asyncio.current_task():
            self._expiry.cancel()
        await self._pool.close()
        await asyncio.to_thread(shutil.rmtree, self.tables, ignore_errors=True)


_outposts: dict[Owner, Outpost] = {}


def _outpost(owner: Owner, worker: Any) -> Outpost:
    if owner not in _outposts:
        _outposts[owner] = Outpost(owner, worker.local_directory)
    _outposts[owner].used = monotonic()
    return _outposts[owner]


# What a Dask worker is asked to run. Dask fills in `dask_worker`.


async def compute(owner: Owner, key: str, call: bytes) -> tuple[str, object]:
    """Which worker took the call, and what came of it."""
    from distributed import get_worker  # the processes that compute have no use for Dask

    worker = get_worker()
    return worker.address, await _outpost(owner, worker).compute(key, call)


async def holds(owner: Owner, name: str, dask_worker: Any) -> bool:
    return (_outpost(owner, dask_worker).tables / name).exists()


async def receive(owner: Owner, name: str, offset: int, piece: bytes, dask_worker: Any) -> None:
    """Take a table piece by piece. An empty piece ends it."""
    path = _outpost(owner, dask_worker).tables / name
    draft = path.with_suffix(".part")

    def write() -> None:
        try:
            with draft.open("r+b" if offset else "wb") as file:
                file.seek(offset)
                file.write(piece)
            if not piece:
                draft.replace(path)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise Refused(f"A Dask worker cannot store the table: {error.strerror}.") from None

    await asyncio.to_thread(write)


async def forget(owner: Owner, keys: list[str], tables: list[str]) -> None:
    """Stop these calls, and remove these tables."""
    if outpost := _outposts.get(owner):
        for key in outpost.answers.keys() & keys:
            outpost.answers[key].cancel()
        for name in tables:
            await asyncio.to_thread((outpost.tables / name).unlink, missing_ok=True)


async def leave(owner: Owner) -> None:
    if outpost := _outposts.get(owner):
        await outpost.close()
