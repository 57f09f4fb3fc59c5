"""Studies on the server: running their calls in workers, and keeping what they find."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import islice
from time import monotonic
from typing import Any, Protocol

import orjson

from approxlab.runtime import models
from approxlab.runtime.jobs import CLOCK
from approxlab.runtime.ledger import Ledger, entry
from approxlab.runtime.pool import Pool, WorkerLost
from approxlab.runtime.refusals import Conflict
from approxlab.runtime.store import Statement, new_id, now
from approxlab.runtime.turns import CLIENT
from approxlab.schema import Json, Refused, choose, parse
from approxlab.training.autofit.search import Autofit, AutofitRequest
from approxlab.training.study import Call, Round, Study
from approxlab.training.sweep.study import Sweep, SweepRequest

log = logging.getLogger("approxlab.studies")

KINDS: dict[str, tuple[Any, Callable[[Any], Study]]] = {
    "autofit": (AutofitRequest, Autofit),
    "sweep": (SweepRequest, partial(Sweep, clock=CLOCK)),
}

TEMPORARY_LIFE = timedelta(days=1)
RECOUNT = 0.25  # seconds, after which a study looks whether workers have come or gone


class Workers(Protocol):
    """Where a study's calls run: the server's own `Pool`, or a `Cluster`."""

    cores: int  # how many calls to keep in flight
    waiting: str | None  # why none can run now

    async def compute(self, function: Callable[..., Any], *arguments: Any) -> Any: ...


class Running:
    """A study that is not over yet."""

    def __init__(self, id: str, workspace: str, created: str, request: Json) -> None:
        self.id, self.workspace, self.created = id, workspace, created
        settings, kind = choose(KINDS, request.get("kind"), "kind")
        checked = parse(settings, request)
        self.request: Json = checked.model_dump()
        self.study: Study = kind(checked)
        self.rounds: Iterator[Round] = self.study.rounds()
        self.started = monotonic()
        self.waiting: str | None = None
        self.stopping, self.changed, self.over = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.task: asyncio.Task[None] | None = None

    def announce(self) -> None:
        changed, self.changed = self.changed, asyncio.Event()
        changed.set()

    def resource(self, state: str = "running", message: str | None = None) -> Json:
        study = self.study
        return {
            "id": self.id,
            "created": self.created,
            "kind": self.request["kind"],
            "state": state,
            "done": study.done,
            "total": study.done if state == "finished" else max(study.total, study.done),
            "cut_short": study.cut_short,
            "message": message or self.waiting,
            "elapsed": monotonic() - self.started,
            "request": _without_rows(self.request),
            "model": None,
        } | study.progress()


def _without_rows(request: Json) -> Json:
    """Rows that were given outright can be large."""
    return {
        name: _without_rows(value) if isinstance(value, dict) else value
        for name, value in request.items()
        if name not in ("x", "y")
    }


class Studies:
    """Call everything here from the event loop."""

    def __init__(self, ledger: Ledger, pool: Pool, workers: Workers | None = None) -> None:
        self._ledger, self._store = ledger, ledger.store
        self._pool, self._workers = pool, workers or pool
        self._running: dict[str, Running] = {}
        self._unstored: dict[str, Json] = {}  # failures that the store could not take
        self._expire()
        # A study is pure and seeded, so whatever a restart interrupted is simply run again.
        for id, workspace, created, request in self._store.execute(
            "SELECT id, workspace, created, request FROM studies JOIN items USING (id) "
            "WHERE outcome IS NULL"
        ):
            running = Running(id, workspace, created, orjson.loads(request))
            stored = self._store.execute("SELECT position FROM study_parts WHERE study = ?", (id,))
            running.study.resume({position for (position,) in stored})
            log.info("Study %s goes on", id)
            self._launch(running)

    def _expire(self) -> None:
        before = (datetime.now(UTC) - TEMPORARY_LIFE).isoformat(timespec="seconds")
        for (id,) in self._store.execute(
            "SELECT id FROM items JOIN studies USING (id) "
            "WHERE kind = 'studies' AND listed = 0 AND created < ?",
            (before,),
        ):
            with suppress(sqlite3.OperationalError):  # a full disk must not keep the server down
                self.delete(id)
                log.info("Study %s was temporary, and its day is over", id)

    def _check_room(self, workspace: str) -> None:
        busy = sum(each.workspace == workspace for each in self._running.values())
        self._ledger.check_share("studies", workspace, busy)
        self._ledger.check_room(workspace)

    async def create(self, workspace: str, request: Json) -> Json:
        """A study's first round checks its request, so a bad one is refused rather than stored."""
        self._expire()
        self._check_room(workspace)
        running = Running(new_id(), workspace, now(), request)
        for call in next(running.rounds).calls:  # as a job, so that it waits behind no study
            call.then(await self._pool.run(call.function, *call.arguments))
            running.study.tally()
        self._check_room(workspace)
        data = request.get("base", request).get("data")
        table = data["table"] if isinstance(data, dict) and "dataset" in data else None
        row = running.id, running.created, orjson.dumps(running.request)
        self._store.execute_all(
            [
                entry("studies", running.id, workspace, not request.get("temporary"), table),
                ("INSERT INTO studies VALUES (?, ?, ?, NULL)", row),
            ]
        )
        self._launch(running)
        return self.get(running.id)

    def _launch(self, running: Running) -> None:
        self._running[running.id] = running
        running.task = asyncio.create_task(self._run(running))

    async def _run(self, running: Running) -> None:
        CLIENT.set(running.workspace)
        try:
            for each in running.rounds:
                await self._run_round(running, each)
            await self._finish(running)
        except Exception as error:
            if not isinstance(error, Refused | WorkerLost | sqlite3.OperationalError):
                log.exception("Study %s failed", running.id)
            dying = isinstance(error, WorkerLost)
            reason = "Its workers keep dying. Is memory short?" if dying else error
            failure = running.resource("failed", f"It failed: {reason}")
            try:
                self._store.execute(*_outcome(failure))
            except sqlite3.Error:  # then it goes on at the next start
                self._unstored[running.id] = failure
        finally:
            self._running.pop(running.id, None)
            running.over.set()
            running.announce()

    async def _run_round(self, running: Running, each: Round) -> None:
        study = running.study
        if not each.calls or (each.optional and study.cut_short):
            return
        # What must be done is done here, so that neither a new study nor a stop awaits a cluster.
        workers = self._workers if each.optional else self._pool
        work = asyncio.create_task(self._run_calls(running, iter(each.calls), workers))
        stop = asyncio.create_task(running.stopping.wait())
        try:
            if each.optional:
                left = study.seconds and study.seconds + running.started - monotonic()
                either: list[asyncio.Future[Any]] = [work, stop]
                await asyncio.wait(either, timeout=left, return_when=asyncio.FIRST_COMPLETED)
                study.cut_short = not work.done()
            if not each.optional or work.done():
                await work
        finally:
            for task in (stop, work):
                task.cancel()
            await asyncio.gather(work, stop, return_exceptions=True)

    async def _run_calls(self, running: Running, calls: Iterator[Call], workers: Workers) -> None:
        study = running.study

        async def lane(call: Call | None) -> None:
            while call:
                call = call.then(await self._compute(workers, call, study.grace))
                study.tally()
                if study.settled:
                    self._ledger.check_room(running.workspace)
                    self._store.execute_all(_insertions(running.id, study.settled))
                    study.settled.clear()
                running.announce()

        lanes: set[asyncio.Task[None]] = set()
        try:
            while True:
                room = max(workers.cores - len(lanes), 0)
                lanes |= {asyncio.create_task(lane(call)) for call in islice(calls, room)}
                if not lanes:
                    return
                if running.waiting != workers.waiting:
                    running.waiting = workers.waiting
                    running.announce()
                over, _ = await asyncio.wait(
                    lanes, timeout=RECOUNT, return_when=asyncio.FIRST_COMPLETED
                )
                for task in over:
                    task.result()
                lanes -= over
        finally:
            running.waiting = None
            for task in lanes:
                task.cancel()
            await asyncio.gather(*lanes, return_exceptions=True)

    async def _compute(self, workers: Workers, call: Call, grace: float) -> Any:
        """Dropping a call kills its worker, and the next study would have to wait for a new one."""
        work = asyncio.create_task(workers.compute(call.function, *call.arguments))
        try:
            return await (asyncio.shield(work) if grace else work)
        except asyncio.CancelledError:
            work.add_done_callback(lambda _: work.cancelled() or work.exception())
            asyncio.get_running_loop().call_later(grace, work.cancel)
            raise

    async def _finish(self, running: Running) -> None:
        parts, resource = running.study.parts, running.resource("finished")
        statements = _insertions(running.id, parts)
        if resource["kind"] == "autofit":
            packed = await self._pool.run(models.from_file, parts[0])
            resource["model"], insertion = packed.insertion(running.workspace)
            statements += insertion
        self._store.execute_all([*statements, _outcome(resource)])

    def running(self, id: str) -> Running | None:
        return self._running.get(id)

    def get(self, id: str) -> Json:
        listed = self._ledger.find("studies", id).listed
        if running := self._running.get(id):
            resource = running.resource()
        elif outcome := self._store.column("studies", "outcome", id):
            resource = orjson.loads(outcome)
        elif (resource := self._unstored.get(id, {})) == {}:
            raise Conflict("The server is stopping. The study goes on when it starts again.")
        return resource | {"temporary": not listed}

    def keep(self, id: str) -> None:
        self._store.execute("UPDATE items SET listed = 1 WHERE id = ?", (self.get(id)["id"],))

    def part(self, id: str, position: int) -> bytes | None:
        query = "SELECT content FROM study_parts WHERE study = ? AND position = ?"
        return next((content for (content,) in self._store.execute(query, (id, position))), None)

    def parts(self, id: str, offset: int, limit: int) -> list[bytes]:
        """Some of the parts that are stored so far, in order of position."""
        query = "SELECT content FROM study_parts WHERE study = ? ORDER BY position LIMIT ? OFFSET ?"
        return [content for (content,) in self._store.execute(query, (id, limit, offset))]

    def parts_since(self, id: str, cursor: int, limit: int) -> tuple[list[bytes], int]:
        """Parts in the order in which they were stored, and the cursor that follows them."""
        # The plus keeps SQLite off the index, which would make it sort all of the study's rows.
        query = "SELECT rowid, content FROM study_parts WHERE rowid > ? AND +study = ?"
        rows = self._store.execute(f"{query} ORDER BY rowid LIMIT ?", (cursor, id, limit))
        return [content for _, content in rows], rows[-1][0] if rows else cursor

    async def stop(self, id: str) -> None:
        """End the search, and wait for the study to make the best of what it has."""
        if running := self._running.get(id):
            running.stopping.set()
            await running.over.wait()

    def delete(self, id: str) -> None:
        self._store.delete(self._store.column("studies", "id", id))
        if (running := self._running.pop(id, None)) and running.task:
            running.task.cancel()

    def halt(self) -> None:
        """The server is stopping. What was running is taken up again at the next start."""
        for running in self._running.values():
            if running.task:
                running.task.cancel()


def _insertions(id: str, parts: dict[int, bytes]) -> list[Statement]:
    return [("REPLACE INTO study_parts VALUES (?, ?, ?)", (id, *part)) for part in parts.items()]


def _outcome(resource: Json) -> Statement:
    return "UPDATE studies SET outcome = ? WHERE id = ?", (orjson.dumps(resource), resource["id"])
