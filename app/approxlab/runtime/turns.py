"""Waiting for workers in a way that lets nobody crowd out the others."""

from asyncio import Future, get_running_loop
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from time import monotonic

from approxlab.runtime.format import OWNER

LONG = 1.5  # seconds: more than a new worker takes to start

# Whom the present request, or study, works for.
CLIENT: ContextVar[str] = ContextVar("client", default=OWNER)


class Turns:
    """Some places, of which a free one goes to the waiting client who has had the least time.

    Any client but the owner holds at most `each`. Up to `lingering` turns that prove long give up
    their places, and go on beside them.
    """

    def __init__(self, places: int, each: int, lingering: int = 0) -> None:
        self._free, self._each, self._aside = places, each, lingering
        self._waiting: dict[Future[None], str] = {}
        self._held: Counter[str] = Counter()
        self._had: defaultdict[str, float] = defaultdict(float)  # seconds
        self._level = 0.0  # where a client starts, so that time away is not saved up

    def _grant(self) -> None:
        while self._free and (ready := [w for w in self._waiting.items() if self._may(*w)]):
            turn, client = min(ready, key=lambda each: self._had[each[1]])
            del self._waiting[turn]
            self._free, self._level = self._free - 1, max(self._level, self._had[client])
            self._held[client] += 1
            turn.set_result(None)

    def _may(self, turn: Future[None], client: str) -> bool:
        return not turn.cancelled() and (client == OWNER or self._held[client] < self._each)

    @asynccontextmanager
    async def taken(self) -> AsyncIterator[None]:
        loop, client, placed = get_running_loop(), CLIENT.get(), True

        def step_aside() -> None:
            nonlocal placed
            if self._aside:
                self._aside, self._free, placed = self._aside - 1, self._free + 1, False
                self._grant()

        if not self._held[client] and client not in self._waiting.values():
            self._had[client] = max(self._had[client], self._level)
        self._waiting[turn := loop.create_future()] = client
        self._grant()
        try:
            await turn
            started, timer = monotonic(), loop.call_later(LONG, step_aside)
            try:
                yield
            finally:
                timer.cancel()
                self._had[client] += monotonic() - started
        finally:
            if self._waiting.pop(turn, None) is None:  # it was granted, even if then cancelled
                self._held[client] -= 1
                self._free, self._aside = self._free + placed, self._aside + (not placed)
                self._grant()
