"""Studies on the server: running their calls in workers, and keeping what they find."""

import asyncio
import logging
import secrets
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
from approxlab.runtime.pool import Pool, WorkerLost
from approxlab.runtime.sessions import Conflict, NotFound
from approxlab.runtime.store import Statement, Store
from approxlab.schema import Json, Refused, choose, parse
from approxlab.training.autofit.search import Autofit, AutofitRequest
from approxlab.training.study import Call, Round, Study
from approxlab.training.sweep.study import Sweep, SweepRequest

log = logging.getLogger("approxlab.studies")

KINDS: dict[str, tuple[Any, Callable[[Any], Study]]] = {
    "autofit": (AutofitRequest, Autofit),
    "sweep": (SweepRequest, partial(Sweep, clock=CLOCK)),
}

TEMPORARY = "id IN (SELECT study FROM temporary_studies)"
TEMPORARY_LIFE = timedelta(days=1)
RECOUNT = 0.25  # seconds, after which a study looks whether workers have come or gone


class Workers(Protocol):
    """Where a study's calls run: the server's own `Pool`, or a `Cluster`."""

    cores: int  # how many calls to keep in flight
    waiting: str | None  # why none can run now

    async def compute(self, function: Callable[..., Any], *arguments: Any) -> Any: ...


class Running:
    """A study that is not over yet."""

    def __init__(self, id: str, created: str, request: Json) -> None:
        self.id, self.created = id, created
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

    def __init__(self, store: Store, pool: Pool, workers: Workers | None = None) -> None:
        self._store, self._pool, self._workers = store, pool, workers or pool
        self._running: dict[str, Running] = {}
        self._expire()
        # A study is pure and seeded, so whatever a restart interrupted is simply run again.
        query = "SELECT id, created, request FROM studies WHERE outcome IS NULL"
        for id, created, request in store.execute(query):
            running = Running(id, created, orjson.loads(request))
            stored = store.execute("SELECT position FROM study_parts WHERE study = ?", (id,))
            running.study.resume({position for (position,) in stored})
            self._launch(running)

    def _expire(self) -> None:
        before = (datetime.now(UTC) - TEMPORARY_LIFE).isoformat(timespec="seconds")
        query = f"SELECT id FROM studies WHERE {TEMPORARY} AND created < ?"
        for (id,) in self._store.execute(query, (before,)):
            self._remove(id)

    async def create(self, request: Json) -> Json:
        """A study's first round checks its request, so a bad one is refused rather than stored."""
        self._expire()
        try:
            self._pool.limits.check("max_studies", len(self._running) + 1, "running studies")
        except Refused as error:
            raise Conflict(str(error)) from None
        created = datetime.now(UTC).isoformat(timespec="seconds")
        running = Running(secrets.token_hex(8), created, request)
        await self._run_round(running, next(running.rounds))
        row = running.id, created, orjson.dumps(running.request)
        statements: list[Statement] = [("INSERT INTO studies VALUES (?, ?, ?, NULL)", row)]
        if request.get("temporary"):
            statements.append(("INSERT INTO temporary_studies VALUES (?)", (running.id,)))
        self._store.execute_all(statements)
        self._launch(running)
        return self.get(running.id)

    def _launch(self, running: Running) -> None:
        self._running[running.id] = running
        running.task = asyncio.create_task(self._run(running))

    async def _run(self, running: Running) -> None:
        try:
            for each in running.rounds:
                await self._run_round(running, each)
            await self._finish(running)
        except Exception as error:
            if not isinstance(error, Refused | WorkerLost):
                log.exception("Study %s failed", running.id)
            reason = (
                "Its workers keep dying. Is memory short?"
                if isinstance(error, WorkerLost)
                else error
            )
            with suppress(sqlite3.Error):  # then it is run again at the next start
                self._store.execute(*_outcome(running.resource("failed", f"It failed: {reason}")))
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
            resource["model"], insertion = packed.insertion()
            statements.append(insertion)
        self._store.execute_all([*statements, _outcome(resource)])

    def running(self, id: str) -> Running | None:
        return self._running.get(id)

    def get(self, id: str) -> Json:
        if running := self._running.get(id):
            resource = running.resource()
        else:
            query = "SELECT outcome FROM studies WHERE id = ? AND outcome IS NOT NULL"
            if not id.isascii() or not (rows := self._store.execute(query, (id,))):
                raise NotFound(f"There is no study {id[:40]!r}.")
            resource = orjson.loads(rows[0][0])
        marks = self._store.execute("SELECT 1 FROM temporary_studies WHERE study = ?", (id,))
        return resource | {"temporary": bool(marks)}

    def keep(self, id: str) -> None:
        self._store.execute("DELETE FROM temporary_studies WHERE study = ?", (self.get(id)["id"],))

    def page(self, offset: int, limit: int) -> tuple[list[Json], int]:
        listed = f"studies WHERE NOT {TEMPORARY}"
        rows, total = self._store.page("id, outcome IS NOT NULL", listed, offset, limit)
        return [self.get(id) for id, over in rows if over or id in self._running], total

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
        self._remove(self.get(id)["id"])

    def _remove(self, id: str) -> None:
        self._store.execute("DELETE FROM studies WHERE id = ?", (id,))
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
