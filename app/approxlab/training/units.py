"""What each unit does by itself: its response, its saturation, and its share of the output."""

import numpy as np
from typing_extensions import TypedDict

from approxlab.arrays import Array, Sheet, Sheets, Vector
from approxlab.models.objective import Objective
from approxlab.training.task import Task
from approxlab.training.views import Plane, single

MOST_UNITS = 32  # described in each layer
THUMBNAIL = {1: 97, 2: 19}  # points along each axis, for one axis and for two
MOST_ROWS = 2000  # on which saturation is measured


class LayerResponses(TypedDict):
    responses: Sheet
    saturation: list[float]


class Units(TypedDict):
    grid: list[Vector]
    layers: list[LayerResponses]
    shares: Sheets | None
    lines: Sheet | None


def describe(task: Task, weights: Array, axes: list[int] | None) -> Units:
    network, plane = task.network, Plane(task, axes, THUMBNAIL)
    blocks = [
        [signals.outputs[:MOST_UNITS].copy() for signals in each.signals]
        for each in network.passes(weights, task.x_scale.apply(plane.x))
    ]
    responses = [np.hstack(layer) for layer in zip(*blocks, strict=True)]
    layers: list[LayerResponses] = [
        {"responses": single(response), "saturation": saturation}
        for response, saturation in zip(responses, _saturation(task, weights), strict=True)
    ]
    return {
        "grid": plane.grid,
        "layers": layers,
        "shares": _shares(task, weights, plane.x, responses) if len(plane.x) == 1 else None,
        "lines": _lines(task, weights) if len(plane.x) == 2 else None,
    }


def _saturation(task: Task, weights: Array) -> list[list[float]]:
    """For each unit, the share of training rows at which its slope has all but vanished."""
    network, table = task.network, task.tables["train"]
    sample = table[:, :: -(-table.shape[1] // min(MOST_ROWS, network.block_rows))]
    signals = next(Objective(network, sample, weights).passes()).signals
    return [
        [layer.activation.flat(unit[None]) for unit in own.outputs[:MOST_UNITS]]
        for layer, own in zip(network.layers, signals, strict=True)
    ]


def _shares(task: Task, weights: Array, x: Array, responses: list[Array]) -> Array | None:
    """Each term w·h of each output's sum, (outputs, units, points).

    With the bias they add up to a linear output, in the data's own units; otherwise to what the
    output unit then squashes.
    """
    network = task.network
    if len(responses) > 1:
        terms = responses[-2]
    elif network.basis:
        terms = network.features(task.x_scale.apply(x))[:MOST_UNITS]
    else:
        return None
    outgoing = network.matrices(weights)[-1][:MOST_UNITS, : len(terms)]
    return single((outgoing * task.y_scale.spread[:MOST_UNITS, None])[..., None] * terms)


def _lines(task: Task, weights: Array) -> Array | None:
    """(a, b, c) for each unit of the first layer, whose potential is a·x₁ + b·x₂ + c."""
    network, scale = task.network, task.x_scale
    if network.basis or network.layers[0].kind != "dense":
        return None
    rows = network.matrices(weights)[0][:MOST_UNITS]
    slopes = rows[:, :-1] / scale.spread
    return np.column_stack([slopes, rows[:, -1] - slopes @ scale.offset])
