"""Large bytes that go down a worker's pipe once, however many orders hold them.

A session's blueprint holds any rows that were given outright, and every lease and job has it.
"""

from collections import deque
from itertools import count
from typing import Any

LARGE = 20_000  # bytes
KEPT = 4  # by each worker: the last that it was sent

_numbers = count()
_received: dict[int, bytes] = {}  # in a worker


class Bulk(bytes):
    number: int


def marked(content: bytes) -> bytes:
    if len(content) < LARGE:
        return content
    bulk = Bulk(content)
    bulk.number = next(_numbers)
    return bulk


class Sent:
    """What one worker holds. It unpickles orders in turn, so both ends forget the same."""

    def __init__(self) -> None:
        self._numbers: deque[int] = deque(maxlen=KEPT)

    def reduce(self, bulk: Bulk) -> tuple[Any, ...]:
        if bulk.number in self._numbers:
            return _recall, (bulk.number,)
        self._numbers.append(bulk.number)
        return _keep, (bulk.number, bytes(bulk))


def _keep(number: int, content: bytes) -> bytes:
    if len(_received) == KEPT:
        del _received[next(iter(_received))]
    _received[number] = content
    return content


def _recall(number: int) -> bytes:
    return _received[number]
