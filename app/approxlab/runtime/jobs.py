"""One-off questions about a session, as a worker answers them."""

import sys
from dataclasses import dataclass, replace
from time import perf_counter, thread_time

from approxlab.arrays import Array
from approxlab.data.encoding import Cell
from approxlab.schema import Refused
from approxlab.training import spec, views
from approxlab.training.session import Session
from approxlab.training.snapshot import Snapshot
from approxlab.training.spec import Request, Setup, Tasks
from approxlab.training.timeline import Timeline

# Training is timed by the processor, which does not charge a run for its neighbours. On Windows
# that clock ticks too seldom.
CLOCK = perf_counter if sys.platform == "win32" else thread_time


@dataclass(frozen=True)
class Moment:
    """An epoch of a run, as the nearest snapshot before it and the changes from there."""

    blueprint: bytes
    seed: int
    timeline: Timeline
    nearest: Snapshot
    epoch: int


def resolve(tasks: Tasks, request: Request) -> tuple[Setup, Timeline, Snapshot]:
    return spec.resolve(tasks, request)


def snapshot(tasks: Tasks, moment: Moment) -> Snapshot:
    if moment.nearest.epoch == moment.epoch:
        return moment.nearest
    start = CLOCK()
    session = Session(tasks[moment.blueprint], moment.seed, moment.timeline, moment.nearest)
    if (reached := session.replay(moment.epoch).epoch) < moment.epoch:
        raise Refused(
            f"Epoch {moment.epoch} cannot be rebuilt on this machine, whose rounding differs from "
            f"that of the one it was trained on. Epoch {reached} can."
        )
    session.examine()
    return replace(session.snapshot, seconds=moment.nearest.seconds + CLOCK() - start)


def weights(tasks: Tasks, moment: Moment) -> Array:
    """With any that were set by hand at that epoch, which a snapshot never holds."""
    matrices = tasks[moment.blueprint].network.matrices
    return moment.timeline.edited(moment.epoch, snapshot(tasks, moment).weights, matrices)


def view(tasks: Tasks, blueprint: bytes, shown: Array) -> views.View:
    return views.Plane(tasks[blueprint]).view(shown)


def surfaces(tasks: Tasks, moment: Moment, axes: list[int] | None) -> views.Surfaces:
    return views.Plane(tasks[moment.blueprint], axes).describe(weights(tasks, moment))


def points(tasks: Tasks, moment: Moment) -> views.Points:
    return views.points(tasks[moment.blueprint], weights(tasks, moment))


def predictions(tasks: Tasks, blueprint: bytes, used: Array, inputs: list[list[Cell]]) -> Array:
    return views.predictions(tasks[blueprint], used, inputs)


def nothing(tasks: Tasks) -> None:
    """Answered once the worker has dealt with every earlier order."""
