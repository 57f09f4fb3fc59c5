"""Which worker trains which session.

Light paced sessions share one worker, which is then idle enough to keep time. Sessions that run
flat out share the others. One whose epochs are long would stall its neighbours, so it gets a
process of its own, or waits for one. Workspaces take turns at those.
"""

import logging
import sqlite3
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import chain, count
from math import ceil
from pathlib import Path
from time import monotonic

from approxlab.runtime.live import Live
from approxlab.runtime.messages import (
    FRAME_RATE,
    Demand,
    Failure,
    Lease,
    Release,
    Report,
    Tempo,
    Watch,
)
from approxlab.runtime.pool import Pool, Process
from approxlab.runtime.store import Record
from approxlab.schema import Limits

log = logging.getLogger("approxlab.scheduler")

HEAVY_EPOCH = 0.01  # seconds
LIGHT_EPOCH = 0.002
LIGHT_SHARE = 0.1  # of a core
HEAVY_TURN = 3.0  # seconds, after which a heavy session gives way to another workspace's
FRAMES_A_CORE = 750  # a second, over all viewers
MOST_FRAMES = 3000  # as one thread sends them all
FEWEST_FRAMES = 10  # a second, for each viewer
MOST_CRASHES = 3  # in a row, without an epoch between them


class Lane(IntEnum):
    PACED = 0
    FLAT_OUT = 1
    HEAVY = 2


def lane_for(record: Record) -> Lane:
    cost, pace = record.epoch_seconds, record.controls.pace
    if cost > HEAVY_EPOCH:
        return Lane.HEAVY
    light = pace is not None and cost < LIGHT_EPOCH and cost * pace < LIGHT_SHARE
    return Lane.PACED if light else Lane.FLAT_OUT


@dataclass
class Seat:
    live: Live
    lane: Lane
    process: Process | None = None  # None while it is queued
    lease: int = -1
    demand: Demand | None = None
    crashes: int = 0
    since: float = 0.0  # when it got its process


class Scheduler:
    def __init__(self, limits: Limits, tables: Path) -> None:
        self.pool = Pool(limits, tables, self._on_report, self._on_lost)
        self.seats: dict[str, Seat] = {}  # in order of arrival
        self._cores = self.pool.cores
        self._leases = count()
        self.pool.keep_a_spare()
        self._tempo, self._viewers = Tempo(FRAME_RATE), 0
        self._served: dict[str, float] = {}  # when each workspace last gave up a heavy place
        self._shared = {lane: [self._spawn(lane)] for lane in (Lane.FLAT_OUT, Lane.PACED)}

    def _spawn(self, lane: Lane) -> Process:
        process = self.pool.spawn(0) if lane == Lane.PACED else self.pool.spawn()
        process.send(self._tempo)
        return process

    def count_viewers(self, more: int) -> None:
        """In a crowd each frame carries several epochs, so that training and answers keep time."""
        self._viewers += more
        frames = min(FRAMES_A_CORE * self._cores, MOST_FRAMES)
        epochs = max(ceil(FRAME_RATE * self._viewers / frames), 1)
        if (tempo := Tempo(max(FRAME_RATE / epochs, FEWEST_FRAMES))) != self._tempo:
            self._tempo = tempo
            for process in chain(*self._shared.values()):
                process.send(tempo)

    def start(self, live: Live) -> None:
        """Train onward from the session's record, in place of any earlier lease."""
        seat = self.seats.setdefault(live.id, Seat(live, lane_for(live.record)))
        if seat.lane != lane_for(live.record):
            self._vacate(seat)
            seat.lane = lane_for(live.record)
        if seat.process is None:
            seat.process, seat.since = self._find(seat.lane), monotonic()
        record = replace(live.record, state="running" if seat.process else "queued")
        live.fault = None
        live.show(record)
        if seat.process:
            seat.lease, seat.demand = next(self._leases), live.demand()
            seat.process.send(
                Lease(
                    live.id,
                    live.workspace,
                    seat.lease,
                    live.blueprint,
                    record.setup.seed,
                    record.timeline.since(record.snapshot.epoch),
                    record.snapshot,
                    record.epoch_seconds,
                    seat.demand,
                )
            )

    def stop(self, live: Live) -> None:
        if seat := self.seats.pop(live.id, None):
            self._vacate(seat)

    def halt(self, live: Live, fault: str) -> None:
        """Pause a session for a reason of the server's own."""
        log.warning("Session %s paused: %s", live.id, fault)
        self.stop(live)
        live.fault = fault
        live.show(replace(live.record, state="paused") if live.record.active else live.record)

    def save(self, live: Live) -> None:
        """Store a session's progress, or stop it from making more that could not be stored."""
        try:
            live.save()
        except sqlite3.Error as error:
            self.halt(live, f"Paused, because the data folder cannot be written ({error}).")

    def refresh(self, live: Live) -> None:
        """Tell the worker if the viewers' needs have changed."""
        seat, demand = self.seats.get(live.id), live.demand()
        if seat and seat.process and demand != seat.demand:
            seat.demand = demand
            seat.process.send(Watch(live.id, demand))

    def _find(self, lane: Lane) -> Process | None:
        taken = [s.process for s in self.seats.values() if s.lane == lane and s.process]
        if lane == Lane.HEAVY:
            if len(taken) >= self._cores:
                return None
            process = self.pool.borrow()
            self.pool.keep_a_spare()
            return process
        shared = self._shared[lane]
        most = 1 if lane == Lane.PACED else max(1, self._cores - 1)
        if len(shared) < most and all(process in taken for process in shared):
            shared.append(self._spawn(lane))
        return min(shared, key=taken.count)

    def _vacate(self, seat: Seat) -> None:
        process, seat.process, seat.lease = seat.process, None, -1
        if process:
            process.send(Release(seat.live.id))
        if process and seat.lane == Lane.HEAVY:
            self.pool.give_back(process)
            self._served[seat.live.workspace] = monotonic()
            if successor := self._next_in_line():
                self.start(successor.live)

    def _places(self, workspace: str) -> int:
        heavy = (seat for seat in self.seats.values() if seat.lane == Lane.HEAVY and seat.process)
        return sum(seat.live.workspace == workspace for seat in heavy)

    def _next_in_line(self) -> Seat | None:
        def claim(seat: Seat) -> tuple[int, float]:
            return self._places(seat.live.workspace), self._served.get(seat.live.workspace, 0.0)

        waiting = [seat for seat in self.seats.values() if seat.live.record.state == "queued"]
        return min(waiting, key=claim, default=None)

    def _give_way(self, seat: Seat) -> None:
        """Just after a report, so that no training is lost."""
        seat.since, other = monotonic(), self._next_in_line()
        if other and self._places(other.live.workspace) < self._places(seat.live.workspace):
            self._vacate(seat)
            self.start(seat.live)

    def _on_report(self, report: Report | Failure) -> None:
        seat = self.seats.get(report.session)
        if seat is None or seat.lease != report.lease:
            return
        live, seat.crashes = seat.live, 0
        if isinstance(report, Failure):
            self.halt(live, f"Paused, because training failed: {report.reason}")
            self.save(live)
            return
        live.absorb(report)
        if not live.record.active:
            self.stop(live)
            self.save(live)
        elif lane_for(live.record) > seat.lane:  # only upward, so that it cannot flit between two
            self.start(live)
        elif seat.lane == Lane.HEAVY and monotonic() > seat.since + HEAVY_TURN:
            self._give_way(seat)

    def _on_lost(self, process: Process) -> None:
        for shared in self._shared.values():
            if process in shared:
                shared.remove(process)
        for seat in [seat for seat in self.seats.values() if seat.process is process]:
            seat.crashes += 1
            if seat.crashes < MOST_CRASHES:
                seat.process = None
                self.start(seat.live)
            else:
                self.halt(seat.live, "Paused, because its worker keeps dying. Is memory short?")
                self.save(seat.live)
