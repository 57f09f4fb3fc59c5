"""One leased session inside a worker: when it trains, for how long, and when it reports."""

from collections.abc import Callable
from dataclasses import replace
from math import inf
from time import perf_counter

import numpy as np

from approxlab.arrays import Array
from approxlab.runtime.jobs import CLOCK
from approxlab.runtime.messages import FRAME_RATE, Lease, Report
from approxlab.runtime.metronome import Metronome
from approxlab.training.session import Session
from approxlab.training.task import Task
from approxlab.training.views import Plane

SLICE = 0.004  # seconds of training before the worker's other sessions get a turn
UNWATCHED_RATE = 25  # reports a second
EXAM_INTERVAL = 0.2
CATCH_UP = 0.5  # seconds of lost pace that are made up for
REPORT_BYTES_RATE = 30e6  # large networks report less often, so that they do not swamp the server


class Tenant:
    def __init__(
        self,
        lease: Lease,
        task: Task,
        max_epochs: int,
        check: Callable[[], None],
        before: "Tenant | None",
    ) -> None:
        self.lease, self.demand, self.max_epochs = lease, lease.demand, max_epochs
        self.session = Session(task, lease.seed, lease.timeline, lease.snapshot, check)
        self.epoch_seconds = lease.epoch_seconds
        self.finished = False
        self.steered = before is not None  # until it has shown the change
        self.due = -inf  # when it next wants the processor
        self._unsent: list[Array] = []
        self._frame_rate: float = FRAME_RATE
        now = perf_counter()
        self._turn = self._reported = -inf
        self._views: Metronome = before._views if before else Metronome(slack=0.3)
        self._examined: float = before._examined if before else now
        self._plane: Plane | None = before._plane if before else None
        # When the next epoch falls due. A new lease keeps the old schedule, so steering does not
        # alter the pace.
        self._next: float = (
            min(before._next, now + self._period + 1 / FRAME_RATE) if before else now
        )
        if lease.timeline.changes:  # note whether the network was sound before it was steered
            self.session.examine()

    @property
    def _period(self) -> float:
        pace = self.session.timeline.at(self.session.snapshot.epoch).pace
        return 1 / pace if pace else 0.0

    @property
    def _interval(self) -> float:
        """Between reports."""
        rate = self._frame_rate if self.demand.watched else min(self._frame_rate, UNWATCHED_RATE)
        return max(1 / rate, self.session.snapshot.nbytes / REPORT_BYTES_RATE)

    def _one_by_one(self, period: float) -> bool:
        return self.demand.every_epoch or (self.demand.watched and period * self._frame_rate >= 1)

    def plan(self, frame_rate: float) -> None:
        """Work out `due`. Call it after anything that may alter it."""
        self._frame_rate, until, period = frame_rate, self.demand.until, self._period
        if until is not None and self.session.snapshot.epoch >= until:
            self.due = inf
        elif self._turn == -inf:  # the first epoch may come a frame early, to show a change at once
            self.due = self._next - 1 / FRAME_RATE
        elif period and not self._one_by_one(period):  # it wakes for a report's worth of epochs
            self.due = max(self._next + max(self._interval - period, 0), self._turn)
        else:
            self.due = max(self._next, self._turn)

    def train(self) -> Report | None:
        """Train one slice."""
        session, period = self.session, self._period
        one_by_one = self._one_by_one(period) or (self.steered and not period)
        start, processor = perf_counter(), CLOCK()
        self._next = max(self._next, start - CATCH_UP) if period else start
        errors = session.advance(1 if one_by_one else self._allowance(start, period))
        used, now = CLOCK() - processor, perf_counter()
        self._turn, self.steered = now, False
        session.snapshot = replace(session.snapshot, seconds=session.snapshot.seconds + used)
        if len(errors):
            self.epoch_seconds += 0.3 * (used / len(errors) - self.epoch_seconds)
        self._next += len(errors) * period
        self._unsent.append(errors)
        self.plan(self._frame_rate)
        snapshot = session.snapshot
        rule = snapshot.stop_reason(session.timeline.at(snapshot.epoch).stop, self.max_epochs)
        self.finished = bool(session.ending or rule)
        resting = self.due > now
        if self.finished or one_by_one or resting or now - self._reported >= self._interval:
            return self._report(now)
        return None

    def _allowance(self, now: float, period: float) -> int:
        snapshot = self.session.snapshot
        limit = self.session.timeline.at(snapshot.epoch).stop.seconds or inf
        epochs = min(SLICE, limit - snapshot.seconds) / max(self.epoch_seconds, 5e-6)
        if period:
            epochs = min(epochs, (now - self._next) / period + 1)
        last = self.max_epochs if self.demand.until is None else self.demand.until
        return max(1, min(int(epochs), last - snapshot.epoch))

    def _report(self, now: float) -> Report:
        session, lease, view = self.session, self.lease, None
        stepping = session.snapshot.epoch == self.demand.until and not self.demand.every_epoch
        exam_interval = EXAM_INTERVAL * FRAME_RATE / self._frame_rate
        if self.finished or stepping or now - self._examined >= exam_interval:
            session.examine()
            self._examined = now
        if (rate := self.demand.surface_rate) and self._views.beats(now, rate):
            self._plane = self._plane or Plane(session.task)
            view = self._plane.view(session.snapshot.weights)
        errors, self._unsent, self._reported = np.concatenate(self._unsent), [], now
        return Report(
            lease.session,
            lease.number,
            errors,
            session.snapshot,
            self.epoch_seconds,
            session.ending,
            view,
        )
