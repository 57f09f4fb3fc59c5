"""Studies on the server: starting them, resuming them, and keeping what they find."""

import asyncio
import logging
import sqlite3
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import orjson

from approxlab.runtime import models
from approxlab.runtime.ledger import Ledger, entry
from approxlab.runtime.pool import Pool, WorkerLost
from approxlab.runtime.refusals import Conflict
from approxlab.runtime.running import Outcome, Running, Workers
from approxlab.runtime.store import Statement, new_id, now
from approxlab.runtime.turns import CLIENT
from approxlab.schema import Json, Refused

log = logging.getLogger("approxlab.studies")

TEMPORARY_LIFE = timedelta(days=1)


class StudyResource(Outcome):
    temporary: bool


class Studies:
    """Call everything here from the event loop."""

    def __init__(self, ledger: Ledger, pool: Pool, workers: Workers | None = None) -> None:
        self._ledger, self._store = ledger, ledger.store
        self._pool, self._workers = pool, workers or pool
        self._running: dict[str, Running] = {}
        self._unstored: dict[str, Outcome] = {}  # failures that the store could not take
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

    async def create(self, workspace: str, request: Json) -> StudyResource:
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
        def store() -> None:
            self._ledger.check_room(running.workspace)
            self._store.execute_all(_insertions(running.id, running.study.settled))

        CLIENT.set(running.workspace)
        try:
            for each in running.rounds:
                # What must be done is done here, so that a stop never awaits a cluster.
                await running.run(each, self._workers if each.optional else self._pool, store)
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

    def get(self, id: str) -> StudyResource:
        listed = self._ledger.find("studies", id).listed
        if running := self._running.get(id):
            resource = running.resource()
        elif outcome := self._store.column("studies", "outcome", id):
            resource = orjson.loads(outcome)
        elif id in self._unstored:
            resource = self._unstored[id]
        else:
            raise Conflict("The server is stopping. The study goes on when it starts again.")
        return {**resource, "temporary": not listed}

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


def _outcome(resource: Outcome) -> Statement:
    return "UPDATE studies SET outcome = ? WHERE id = ?", (orjson.dumps(resource), resource["id"])
