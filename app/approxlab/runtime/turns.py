"""Waiting for workers in a way that lets nobody crowd out the others."""

from asyncio import Semaphore, get_running_loop
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from weakref import WeakValueDictionary

from approxlab.runtime.format import OWNER

LONG = 1.5  # seconds: more than a new worker takes to start

# Whom the present request, or study, works for.
CLIENT: ContextVar[str] = ContextVar("client", default=OWNER)


class Turns:
    """One queue for some places. A client has only `each` in it, so clients alternate.

    Up to `lingering` turns that prove long give up their places, and go on beside the queue.
    """

    def __init__(self, places: int, each: int, lingering: int = 0) -> None:
        self._places, self._all, self._each = Semaphore(places), places + lingering, each
        self._own: WeakValueDictionary[str, Semaphore] = WeakValueDictionary()
        self._aside = lingering  # how many more may linger

    @asynccontextmanager
    async def taken(self) -> AsyncIterator[None]:
        client, placed = CLIENT.get(), True

        def step_aside() -> None:
            nonlocal placed
            if self._aside:
                self._aside, placed = self._aside - 1, False
                self._places.release()

        own = self._own.setdefault(client, Semaphore(self._all if client == OWNER else self._each))
        async with own:
            await self._places.acquire()
            timer = get_running_loop().call_later(LONG, step_aside)
            try:
                yield
            finally:
                timer.cancel()
                if placed:
                    self._places.release()
                else:
                    self._aside += 1
