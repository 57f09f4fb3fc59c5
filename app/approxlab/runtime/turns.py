"""Waiting for workers in a way that lets nobody crowd out the others."""

from asyncio import Semaphore
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from weakref import WeakValueDictionary

from approxlab.runtime.format import OWNER

# Whom the present request, or study, works for.
CLIENT: ContextVar[str] = ContextVar("client", default=OWNER)


class Turns:
    """One queue for some places. A client has only `each` in it, so clients alternate."""

    def __init__(self, places: int, each: int) -> None:
        self._places, self._all, self._each = Semaphore(places), places, each
        self._own: WeakValueDictionary[str, Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def taken(self) -> AsyncIterator[None]:
        client = CLIENT.get()
        own = self._own.setdefault(client, Semaphore(self._all if client == OWNER else self._each))
        async with own, self._places:
            yield
