"""One viewer's frames. Errors are appended, pictures are replaced.

A viewer is a cursor into the history, not a queue: however slowly it reads, it costs no memory, and
it misses no epoch's error.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from time import monotonic
from typing import Annotated, Literal

import numpy as np
import orjson
from pydantic import BaseModel, ConfigDict, Field

from approxlab.runtime import describe, jobs
from approxlab.runtime.live import Live, Picture, Viewer
from approxlab.runtime.messages import FRAME_RATE
from approxlab.runtime.metronome import Metronome
from approxlab.runtime.refusals import NotFound
from approxlab.runtime.sessions import Sessions
from approxlab.schema import Json
from approxlab.training.timeline import logged

FRAME_VALUES = 16_384  # the most errors in one frame
KEEPING_UP = 0.05  # seconds for which a picture waits for a viewer before a newer one replaces it
NEWS_DELAY = 0.1  # news from a running session rides on its next epoch, if that comes this soon


class FeedOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    format: Literal["json", "msgpack"] = "json"
    since: Annotated[int, Field(ge=0)] | None = None
    run: int | None = None
    history: bool = True
    window: Annotated[int, Field(ge=1)] | None = None
    every_epoch: bool = False
    surface_rate: Annotated[float, Field(ge=0)] | None = None
    surface_stride: Annotated[int, Field(ge=1, le=4)] = 1


class Feed:
    def __init__(self, sessions: Sessions, live: Live, options: FeedOptions) -> None:
        self._sessions, self._live, self._options = sessions, live, options
        head, run = live.record.snapshot.epoch, live.record.run
        start = 0 if options.history else head
        if options.since is not None:
            start = min(options.since, head + 1) if options.run in (None, run) else 0
        rate = inf if options.surface_rate is None else options.surface_rate
        self._viewer = Viewer(rate, options.every_epoch, start, run)
        self._joined = head  # earlier pictures were for other viewers
        self._told: object = None  # the news in the last frame
        self._changes_told: int | None = None
        self._views = Metronome(slack=0.7)  # more than the worker's, whose views it must not miss

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._live.viewers.add(self._viewer)
        self._sessions.scheduler.count_viewers(+1)
        self._sessions.scheduler.refresh(self._live)
        try:
            yield
        finally:
            self._live.viewers.remove(self._viewer)
            self._sessions.scheduler.count_viewers(-1)
            self._sessions.scheduler.refresh(self._live)

    def _news(self) -> object:
        record = self._live.record
        revision = record.timeline.count_through(record.snapshot.epoch)
        return record.run, record.state, record.stop_reason, revision, self._live.fault

    async def next(self) -> Json:
        """Wait until there is something to say."""
        while True:
            await self._wait()
            run, picture = self._live.record.run, self._choose()
            if picture and picture.view is None and self._needs_view(picture):
                view = self._sessions.pool.run(jobs.view, self._live.blueprint, picture.weights)
                picture.view = await view
            if run == self._live.record.run and not self._live.deleted:
                return self._frame(picture)

    async def _wait(self) -> None:
        live, viewer = self._live, self._viewer
        deadline = None
        while True:
            if live.deleted:
                raise NotFound("The session was deleted.")
            if viewer.run != live.record.run:
                viewer.run, viewer.next_epoch, self._joined = live.record.run, 0, 0
                self._changes_told = None
            if viewer.next_epoch <= live.record.snapshot.epoch:
                return
            if self._told != self._news():
                deadline = deadline or monotonic() + NEWS_DELAY
                if live.record.state != "running" or monotonic() >= deadline:
                    return
            viewer.wake.clear()
            if deadline is None:
                await viewer.wake.wait()
                continue
            with suppress(TimeoutError):
                async with asyncio.timeout(deadline - monotonic()):
                    await viewer.wake.wait()

    def _choose(self) -> Picture | None:
        """The picture to send next; none if too many errors must come first."""
        live, first = self._live, self._viewer.next_epoch
        pace, fresh = live.record.controls.pace, monotonic() - KEEPING_UP
        in_turn = pace is not None and pace <= FRAME_RATE
        chosen = live.pictures[-1]
        for picture in reversed(live.pictures):
            if picture.epoch < max(first, self._joined):
                break
            if self._viewer.every_epoch or (in_turn and picture.arrived >= fresh):
                chosen = picture
        return chosen if chosen.epoch - first < self._most_epochs else None

    @property
    def _most_epochs(self) -> int:
        return max(1, FRAME_VALUES // self._live.record.snapshot.errors.size)

    def _is_last(self, picture: Picture) -> bool:
        record = self._live.record
        return not record.active and picture.epoch == record.snapshot.epoch

    def _needs_view(self, picture: Picture) -> bool:
        """Whether to have surfaces made for a picture that came without them."""
        rate = self._viewer.surface_rate
        return rate > 0 and (rate == inf or self._told is None or self._is_last(picture))

    def _frame(self, picture: Picture | None) -> Json:
        live, viewer = self._live, self._viewer
        record, first = live.record, viewer.next_epoch
        last = picture.epoch if picture else first + self._most_epochs - 1
        errors = (
            live.journal.errors(first, last) if first <= last else record.snapshot.errors[None][:0]
        )
        frame: Json = {
            "type": "frame",
            **describe.status(live),
            "epoch": last,
            "revision": record.timeline.count_before(last),
            "behind": record.snapshot.epoch - last,
            "first_epoch": first,
            **describe.curves(record.setup.layout, errors),
            "weights": picture and live.matrices(picture.weights),
            **self._surfaces(picture),
        }
        if frame["behind"]:
            frame |= {"state": "running", "stop_reason": None}
        told, count = self._changes_told, record.timeline.count_through(record.snapshot.epoch)
        if told != count:
            frame["first_change"], frame["current"] = told or 0, record.controls.dump()
            frame["changes"] = orjson.loads(logged(record.timeline.changes[told:count]))
        viewer.next_epoch, self._changes_told, self._told = last + 1, count, self._news()
        if picture and last == record.snapshot.epoch and picture is not live.pictures[-1]:
            self._told = ()  # a weight was set while its surfaces were made: more is to come
        if viewer.every_epoch:
            self._sessions.scheduler.refresh(live)
        return frame

    def _surfaces(self, picture: Picture | None) -> Json:
        rate = self._viewer.surface_rate
        if not (rate and picture and picture.view):
            return {"surfaces": None, "gaussians": None}
        if not (self._views.beats(picture.arrived, rate) or self._needs_view(picture)):
            return {"surfaces": None, "gaussians": None}
        stride = slice(None, None, self._options.surface_stride)
        surfaces = [np.ascontiguousarray(s[(stride,) * s.ndim]) for s in picture.view.surfaces]
        return {"surfaces": surfaces, "gaussians": picture.view.gaussians}
