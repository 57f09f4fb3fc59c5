"""A session as the server holds it: its record, its past, and who is watching."""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import monotonic

from approxlab.arrays import Array
from approxlab.runtime.bulk import marked
from approxlab.runtime.jobs import Moment
from approxlab.runtime.journal import Journal
from approxlab.runtime.messages import Demand, Report
from approxlab.runtime.store import Record, Store
from approxlab.schema import Limits, Refused
from approxlab.training.snapshot import StopReason
from approxlab.training.timeline import Rules
from approxlab.training.views import View

PICTURES = 32  # recent reports kept for viewers
LEAD = PICTURES // 2  # epochs that training may run ahead of a viewer who wants every one


@dataclass
class Picture:
    """The network as one report left it."""

    epoch: int
    weights: Array
    view: View | None = None
    arrived: float = field(default_factory=monotonic)


@dataclass(eq=False)
class Viewer:
    surface_rate: float
    every_epoch: bool
    next_epoch: int = 0  # the first whose error it has not been sent
    run: int = 0
    wake: asyncio.Event = field(default_factory=asyncio.Event)


class Live:
    def __init__(
        self, store: Store, limits: Limits, record: Record, workspace: str, frozen: bool
    ) -> None:
        self.store, self.record, self.id = store, record, record.id
        self.workspace, self.frozen = workspace, frozen
        layers = record.setup.layout["layers"]
        sizes = [(each["units"], each["columns"]) for each in layers if each["columns"]]
        self.rules = Rules(record.setup.shape, limits, sizes)
        self.journal = Journal(store, record)
        self.pictures = deque([self.picture(record)], PICTURES)
        self.viewers: set[Viewer] = set()
        self.settled = asyncio.Event()  # set while it is paused or finished
        self.settled.set()
        self.stepping = asyncio.Lock()
        self.pause_at: int | None = None
        self.fault: str | None = None  # why the server itself paused it
        self.deleted = False

    @cached_property
    def blueprint(self) -> bytes:
        return marked(self.record.setup.blueprint())

    def matrices(self, weights: Array) -> list[Array]:
        """Views of a flat vector, one matrix a layer."""
        parts, start = [], 0
        for units, columns in self.rules.matrices:
            parts.append(weights[start : start + units * columns].reshape(units, columns))
            start += units * columns
        return parts

    def picture(self, record: Record, view: View | None = None) -> Picture:
        """The record's network, with any weights set by hand, of which a report knows nothing."""
        epoch, trained = record.snapshot.epoch, record.snapshot.weights
        weights = record.timeline.edited(epoch, trained, self.matrices)
        return Picture(epoch, weights, view if weights is trained else None)

    def redraw(self, record: Record) -> None:
        """Drop the pictures so far, for one of this record."""
        self.pictures.clear()
        self.pictures.append(self.picture(record))

    def show(self, record: Record) -> None:
        """Make this the present, and tell everyone who is waiting."""
        self.record = record
        if record.active:
            self.settled.clear()
        else:
            self.pause_at = None
            self.settled.set()
        for viewer in self.viewers:
            viewer.wake.set()

    @contextmanager
    def saving(self, record: Record) -> Iterator[None]:
        """Store the record, the unsaved past, and the body's writes: all of them or none."""
        with self.store.transaction():
            self.journal.write()
            self.store.save_head(record)
            yield
        self.journal.written()

    def save(self) -> None:
        with self.saving(self.record):
            pass

    def rewind(self, record: Record) -> None:
        """Begin a new run at the record's snapshot."""
        self.journal = Journal(self.store, record)
        self.redraw(record)
        self.show(record)

    def rule_met(self, record: Record) -> StopReason | None:
        return record.snapshot.stop_reason(record.controls.stop, self.rules.limits.max_epochs)

    def absorb(self, report: Report) -> None:
        snapshot = report.snapshot
        self.journal.append(report.errors, snapshot)
        if not self.viewers:
            self.pictures.clear()
        record = replace(self.record, snapshot=snapshot, epoch_seconds=report.epoch_seconds)
        if len(report.errors) or not self.pictures:
            self.pictures.append(self.picture(record, report.view))
        if reason := self.rule_met(record) or report.ending:
            reason = "diverged" if report.ending == "diverged" else reason
            record = replace(record, state="finished", stop_reason=reason)
        elif snapshot.epoch == self.pause_at:
            record = replace(record, state="paused")
        self.show(record)

    def demand(self) -> Demand:
        ends = [
            (viewer.next_epoch if viewer.run == self.record.run else 0) + LEAD
            for viewer in self.viewers
            if viewer.every_epoch
        ]
        # In steps, so that a viewer who keeps up does not cause a message for each epoch.
        stops = [end - end % 4 for end in ends] + ([self.pause_at] if self.pause_at else [])
        return Demand(
            watched=bool(self.viewers),
            surface_rate=max((viewer.surface_rate for viewer in self.viewers), default=0),
            every_epoch=bool(ends),
            until=min(stops, default=None),
        )

    def moment(self, epoch: int | None) -> Moment:
        """How to reach an epoch; the newest by default."""
        record, head = self.record, self.record.snapshot
        epoch = head.epoch if epoch is None else epoch
        if epoch > head.epoch:
            raise Refused(f"epoch: this session has only reached epoch {head.epoch}, not {epoch}")
        nearest = head if epoch == head.epoch else self.journal.checkpoint(epoch)
        timeline = record.timeline.through(epoch).since(nearest.epoch)
        return Moment(self.blueprint, record.setup.seed, timeline, nearest, epoch)
