"""The jobs behind the Lab's timeline, inspector and landscape."""

from collections.abc import Collection
from dataclasses import replace
from typing import Literal, NotRequired

import numpy as np
from typing_extensions import TypedDict

from approxlab.arrays import Readings, Rectangle
from approxlab.models.objective import Objective
from approxlab.runtime import jobs
from approxlab.runtime.describe import CURVES
from approxlab.runtime.jobs import Moment
from approxlab.runtime.live import Live
from approxlab.trainers import TrainerSettings
from approxlab.training import inspection, landscape, units, views
from approxlab.training.spec import Tasks

Part = Literal["errors", "surfaces", "points", "units"]

PATH_POINTS = 96
PATH_VALUES = 2**21  # a path's weights, in all
REPLAY_SECONDS = 0.15  # for one path; beyond that it goes from checkpoint to checkpoint


class Glimpse(TypedDict):
    """An epoch. The parts that are not required come only if they are asked for."""

    epoch: int
    weights: list[Rectangle]
    trainer: TrainerSettings
    sse: NotRequired[Readings]
    validation_sse: NotRequired[Readings]
    test_sse: NotRequired[Readings]
    surfaces: NotRequired[views.Drawn]
    points: NotRequired[views.Points]
    units: NotRequired[units.Units]


class Journey(landscape.Landscape):
    epoch: int
    epochs: list[int]


def look(tasks: Tasks, moment: Moment, parts: Collection[Part], axes: list[int]) -> Glimpse:
    """All that is wanted of one epoch, for the price of one replay."""
    task, weights = tasks[moment.blueprint], jobs.weights(tasks, moment)
    found: Glimpse = {
        "epoch": moment.epoch,
        "weights": task.network.matrices(weights),
        "trainer": moment.timeline.at(moment.epoch).trainer.model_dump(),
    }
    if "errors" in parts:
        for role, table in task.tables.items():
            found[CURVES[role]] = Objective(task.network, table, weights).sse() * task.units
    if "surfaces" in parts:
        found["surfaces"] = views.Plane(task, axes).drawn(weights)
    if "points" in parts:
        found["points"] = views.points(task, weights)
    if "units" in parts:
        found["units"] = units.describe(task, weights, axes)
    return found


def pattern(tasks: Tasks, moment: Moment, row: int) -> inspection.Inspection:
    method = moment.timeline.at(moment.epoch).trainer
    return inspection.inspect(tasks[moment.blueprint], jobs.weights(tasks, moment), method, row)


def waypoints(live: Live) -> list[Moment]:
    """Epochs along the whole run, closest together at its start, where the weights move most."""
    record = live.record
    count = min(PATH_POINTS, max(PATH_VALUES // record.snapshot.weights.size, 3))
    wanted = np.unique((record.snapshot.epoch * np.linspace(0, 1, count) ** 3).round())
    moments: list[Moment] = []
    budget = REPLAY_SECONDS
    for epoch in wanted.astype(int).tolist():
        moment = live.moment(epoch)
        reached = moments[-1].epoch if moments else -1
        cost = (epoch - max(reached, moment.nearest.epoch)) * record.epoch_seconds
        if cost <= budget:
            budget -= cost
            moments.append(moment)
        elif moment.nearest.epoch > reached:
            moments.append(replace(moment, epoch=moment.nearest.epoch))
    return moments


def terrain(
    tasks: Tasks, moment: Moment, stops: list[Moment], pair: list[int], zoom: float
) -> Journey:
    task, path, epochs = tasks[moment.blueprint], [], []
    reached = stops[0].nearest
    for stop in stops:
        start = reached if reached.epoch > stop.nearest.epoch else stop.nearest
        reached = jobs.snapshot(tasks, replace(stop, nearest=start))
        # A weight set by hand is a jump, so the path has both of its ends.
        edited = jobs.weights(tasks, replace(stop, nearest=reached))
        ends = [reached.weights] + ([edited] if stop.timeline.edits(stop.epoch) else [])
        path += ends
        epochs += [stop.epoch] * len(ends)
    found = landscape.survey(task, jobs.weights(tasks, moment), np.array(path), pair, zoom)
    return {**found, "epoch": moment.epoch, "epochs": epochs}
