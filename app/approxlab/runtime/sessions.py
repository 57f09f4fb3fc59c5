"""The commands on sessions. Each is stored before it takes effect, and takes effect at once."""

import asyncio
import sqlite3
from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from itertools import count, pairwise
from weakref import WeakValueDictionary

from approxlab.runtime import jobs
from approxlab.runtime.ledger import Ledger, entry
from approxlab.runtime.live import Live
from approxlab.runtime.refusals import Conflict, Full
from approxlab.runtime.scheduler import Scheduler
from approxlab.runtime.store import Record, Statement, new_id, now
from approxlab.schema import Json
from approxlab.training.advice import message
from approxlab.training.snapshot import Snapshot
from approxlab.training.spec import Request, Setup
from approxlab.training.timeline import Timeline

SAVE_INTERVAL = 0.5  # seconds: the most training that a crash can lose
PIECE_BYTES = 1_000_000  # copied at a time


class Sessions:
    """Call everything here from the event loop. No command waits between checking and acting."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.store, self.limits = ledger, ledger.store, ledger.limits
        self.scheduler = Scheduler(self.limits, self.store.tables)
        self.pool = self.scheduler.pool
        # A session stays in memory while it trains, is watched or was lately used.
        self._open: WeakValueDictionary[str, Live] = WeakValueDictionary()
        self._recent: deque[Live] = deque(maxlen=64)
        self._saver = asyncio.create_task(self._keep_saving())
        with suppress(sqlite3.OperationalError):  # copies that were never finished
            self.store.execute(
                "DELETE FROM items AS copy WHERE kind = 'sessions' AND listed = 0 "
                "AND NOT EXISTS (SELECT 1 FROM items WHERE uses = copy.id)"
            )

    async def _keep_saving(self) -> None:
        for turn in count():
            await asyncio.sleep(SAVE_INTERVAL)
            for live in list(self._open.values()):
                if live.journal.dirty and not live.deleted:
                    self._save(live)
                    await asyncio.sleep(0)
            with suppress(sqlite3.Error):
                self.store.shrink()
            if turn % 4 == 0:
                self.pool.background(self._sync())

    def _save(self, live: Live) -> None:
        if live.record.active:
            try:
                self.ledger.check_room(live.workspace)
            except Full as error:
                self.scheduler.halt(live, f"Paused. {error}")
        self.scheduler.save(live)

    async def _sync(self) -> None:
        with suppress(sqlite3.Error):  # the log has everything, and `save` reports a full disk
            await asyncio.to_thread(self.store.sync)

    def halt(self) -> None:
        """Pause everything, which also answers whoever is waiting."""
        for seat in list(self.scheduler.seats.values())[::-1]:  # the queued first, so none starts
            self.scheduler.stop(seat.live)
            seat.live.show(replace(seat.live.record, state="paused"))
            self.scheduler.save(seat.live)

    async def close(self) -> None:
        self._saver.cancel()
        self.halt()
        await self.pool.close()

    def get(self, id: str) -> Live:
        if live := self._open.get(id):
            return live
        item, record = self.ledger.find("sessions", id), self.store.load(id)
        return self._remember(record, item.workspace, frozen=not item.listed)

    def glance(self, id: str) -> Live:
        """Enough of a session for a list, however large its rows and its log."""
        if live := self._open.get(id):
            return live
        item, record = self.ledger.find("sessions", id), self.store.load(id, brief=True)
        return Live(self.store, self.limits, record, item.workspace, frozen=not item.listed)

    def steerable(self, id: str) -> Live:
        if (live := self.get(id)).frozen:
            raise Conflict("This run was handed in, so it cannot change. Fork it to go on.")
        return live

    def running(self, workspace: str) -> int:
        return sum(seat.live.workspace == workspace for seat in self.scheduler.seats.values())

    def _remember(self, record: Record, workspace: str, frozen: bool = False) -> Live:
        live = self._open[record.id] = Live(self.store, self.limits, record, workspace, frozen)
        self._recent.append(live)
        return live

    async def create(self, workspace: str, request: Request) -> Live:
        record = _new_record(*await self.pool.run(jobs.resolve, request))
        self._check_room(workspace, starting=not request.paused)
        with self.store.transaction():
            self._add(record, workspace)
            self.store.add_errors(record.id, 0, record.snapshot.errors[None])
        return self._launch(self._remember(record, workspace), request.paused)

    def _add(self, record: Record, workspace: str, listed: bool = True) -> None:
        table = record.setup.data.get("table")
        self.store.write([entry("sessions", record.id, workspace, listed, table)])
        self.store.add(record)
        self.store.add_checkpoint(record.id, record.snapshot)

    async def fork(
        self, workspace: str, parent: Live, epoch: int | None, patch: Json, paused: bool
    ) -> Live:
        moment, source = parent.moment(epoch), parent.record
        timeline = source.timeline.through(moment.epoch)
        if patch:
            timeline = timeline.amended(moment.epoch, patch, parent.rules)
        record = _new_record(source.setup, timeline, await self.pool.run(jobs.snapshot, moment))
        self._check_room(workspace, starting=not paused)
        async with self._copying(parent, source.run, record, workspace):
            self._check_room(workspace, starting=not paused)
            self.store.execute("UPDATE items SET listed = 1 WHERE id = ?", (record.id,))
        return self._launch(self._remember(record, workspace), paused)

    async def freeze(
        self, parent: Live, id: str, workspace: str, handin: Sequence[Statement]
    ) -> None:
        """Store a copy that never changes, and the hand-in that uses it."""
        source = parent.record
        timeline = source.timeline.through(source.snapshot.epoch)
        record = replace(source, id=id, created=now(), timeline=timeline, run=0)
        async with self._copying(parent, source.run, record, workspace):
            self.store.execute_all(handin)

    @asynccontextmanager
    async def _copying(
        self, parent: Live, run: int, record: Record, workspace: str
    ) -> AsyncIterator[None]:
        """Store a copy, unlisted, piece by piece. It lasts only if the body lists or uses it."""

        def check() -> None:
            if parent.deleted or parent.record.run != run:
                raise Conflict("The session was restarted or deleted while it was being copied.")

        check()
        epoch, whole = record.snapshot.epoch, self.ledger.find("sessions", parent.id).bytes
        size = whole * (epoch + 1) // (parent.record.snapshot.epoch + 1)
        self.ledger.check_room(workspace, size)
        with parent.saving(parent.record):
            self._add(record, workspace, listed=False)
        try:
            pieces = size // PIECE_BYTES + 1
            for span in pairwise(epoch * piece // pieces for piece in range(pieces + 1)):
                with self.store.transaction():
                    self.store.copy_past(parent.id, record.id, *span)
                await asyncio.sleep(0)
                check()
            with self.store.transaction():
                self.store.copy_last_errors(parent.id, record.id, epoch)
            yield
        except BaseException:
            with suppress(sqlite3.Error):  # then the next start removes it
                self.store.delete(record.id)
            raise

    def _check_room(self, workspace: str, starting: bool = True) -> None:
        self.ledger.check_room(workspace)
        if starting:
            self.ledger.check_share("running", workspace, self.running(workspace))

    def _launch(self, live: Live, paused: bool) -> Live:
        """Start training, unless asked not to or a stop rule is already met."""
        if paused:
            return live
        if reason := live.rule_met(live.record):
            self._settle(live, replace(live.record, state="finished", stop_reason=reason))
        else:
            self.scheduler.start(live)
        return live

    def _settle(self, live: Live, record: Record) -> None:
        with live.saving(record):
            pass
        self.scheduler.stop(live)
        live.show(record)

    def change(self, live: Live, patch: Json) -> None:
        self.ledger.check_room(live.workspace)
        before, epoch = live.record, live.record.snapshot.epoch
        record = replace(before, timeline=before.timeline.amended(epoch, patch, live.rules))
        old, new = before.controls.trainer, record.controls.trainer
        if (estimate := new.epoch_seconds(record.setup.shape)) != old.epoch_seconds(
            record.setup.shape
        ):
            record = replace(record, epoch_seconds=estimate)
        reason, edits = live.rule_met(record), patch.get("weights")
        if before.stop_reason in ("converged", "diverged") and new == old and not edits:
            reason = before.stop_reason
        if before.state != "paused":
            state = "finished" if reason else before.state if before.active else "paused"
            record = replace(record, state=state, stop_reason=reason)
        with live.saving(record):
            self.store.save_changes(record, before.timeline.count_through(epoch))
        if edits:
            live.redraw(record)
        live.show(record)
        if record.active:
            self.scheduler.start(live)
        else:
            self.scheduler.stop(live)

    def pause(self, live: Live) -> None:
        if live.record.active:
            self._settle(live, replace(live.record, state="paused"))

    def resume(self, live: Live, pause_at: int | None = None) -> None:
        record = live.record
        if record.state == "finished":
            raise Conflict(
                f"The session has finished. {message(record.snapshot, record.stop_reason)}"
            )
        if not record.active:
            self._check_room(live.workspace)
        if not record.active or pause_at != live.pause_at:
            live.pause_at = pause_at
            self._launch(live, paused=False)

    async def step(self, live: Live) -> None:
        async with live.stepping:
            self.resume(self.get(live.id), pause_at=live.record.snapshot.epoch + 1)
            await live.settled.wait()

    def restart(self, live: Live) -> None:
        before, start = live.record, live.journal.checkpoint(0)
        if before.state == "finished":
            self.ledger.check_share("running", live.workspace, self.running(live.workspace))
        record = replace(
            before,
            timeline=Timeline(before.controls),
            snapshot=start,
            state="paused",
            stop_reason=None,
            run=before.run + 1,
        )
        with live.saving(record):
            self.store.forget_past(live.id)
            self.store.add_errors(live.id, 0, start.errors[None])
            self.store.save_changes(record, 0)
        stays_paused = before.state == "paused" or live.pause_at is not None
        self.scheduler.stop(live)
        live.rewind(record if stays_paused else replace(record, state="running"))
        self._launch(live, stays_paused)

    def delete(self, live: Live, *with_items: str) -> None:
        self.store.delete(*with_items, live.id)
        self.scheduler.stop(live)
        del self._open[live.id]
        live.deleted = True
        live.show(replace(live.record, state="paused"))


def _new_record(setup: Setup, timeline: Timeline, snapshot: Snapshot) -> Record:
    estimate = timeline.at(snapshot.epoch).trainer.epoch_seconds(setup.shape)
    return Record(new_id(), now(), setup, timeline, snapshot, estimate)
