"""The ways in which the server turns down a request that is well formed."""

from collections.abc import Iterator
from contextlib import contextmanager

from approxlab.schema import Refused


class NotFound(Refused):
    """No such item, or none that the caller may know of."""

    @classmethod
    def of(cls, kind: str, id: str) -> "NotFound":
        singular = {"studies": "study", "handins": "hand-in"}.get(kind, kind.removesuffix("s"))
        return cls(f"There is no {singular} {id[:40]!r}.")


class Forbidden(Refused):
    """The caller's link does not allow it."""


class Conflict(Refused):
    """The item's state, or the server's, rules the call out for now."""


class Full(Refused):
    """There is no room to store it."""


@contextmanager
def writing(what: str) -> Iterator[None]:
    """Around the writing of a file in the data folder."""
    try:
        yield
    except OSError as error:
        raise Full(f"The data folder cannot take {what}: {error.strerror}.") from None
