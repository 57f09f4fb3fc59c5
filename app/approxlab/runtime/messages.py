"""Everything that passes between the server and its workers.

The server owns each session's state. A worker only ever holds a lease: a copy to train onward
from. So to pause, steer or move a session, or to survive a worker's death, the server goes on from
the last report and ignores the old lease. It never has to wait for a worker to agree.
"""

import copyreg
import io
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from approxlab.arrays import Array
from approxlab.runtime.bulk import Bulk, Sent
from approxlab.training.session import Ending
from approxlab.training.snapshot import Snapshot
from approxlab.training.timeline import Timeline
from approxlab.training.views import View

HEADER = 8  # bytes that give a message's length
FRAME_RATE = 60


@dataclass(frozen=True)
class Demand:
    """What the session's viewers need of the worker."""

    watched: bool = False
    surface_rate: float = 0.0
    every_epoch: bool = False
    until: int | None = None  # wait at this epoch


@dataclass(frozen=True)
class Lease:
    session: str
    workspace: str
    number: int
    blueprint: bytes
    seed: int
    timeline: Timeline
    snapshot: Snapshot
    epoch_seconds: float
    demand: Demand


@dataclass(frozen=True)
class Watch:
    session: str
    demand: Demand


@dataclass(frozen=True)
class Tempo:
    """How many reports a second a watched session makes from now on."""

    frame_rate: float


@dataclass(frozen=True)
class Release:
    session: str


@dataclass(frozen=True)
class Job:
    """Call `function(tasks, *arguments)` and answer with the result."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]


@dataclass(frozen=True)
class Answer:
    result: Any = None
    error: Exception | None = None


@dataclass(frozen=True)
class Report:
    session: str
    lease: int
    errors: Array  # a row for each epoch since the last report
    snapshot: Snapshot
    epoch_seconds: float
    ending: Ending | None
    view: View | None


@dataclass(frozen=True)
class Failure:
    """Training raised an error."""

    session: str
    lease: int
    reason: str


Order = Lease | Watch | Tempo | Release | Job


def encode(message: object, sent: Sent | None = None) -> bytes:
    """Pickle is safe here: both ends of the pipe are this program."""
    pickler = pickle.Pickler(body := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    if sent:
        pickler.dispatch_table = {**copyreg.dispatch_table, Bulk: sent.reduce}
    pickler.dump(message)
    return body.tell().to_bytes(HEADER) + body.getbuffer()
