"""The training error over a plane in weight space, and a run's path as seen on that plane."""

from math import isqrt

import numpy as np
from typing_extensions import TypedDict

from approxlab.arrays import Array, Readings, Sheet, Vector
from approxlab.data.sources import lattice
from approxlab.models.objective import Objective
from approxlab.models.stacks import displaced_sse
from approxlab.schema import Reading, Refused
from approxlab.training.task import Task
from approxlab.training.views import single

SIDE = 41  # points along each axis; odd, so that every second one keeps both ends
LEAST_SIDE, LEAST_ROWS = 9, 128
WORK = 2e8  # multiplications, or their worth in activations, that one landscape may take
UNIT_WORK = 16  # an activation costs about this many multiplications
MARGIN = 0.35  # around the path, as a share of its extent


class Place(TypedDict):
    at: Vector
    sse: Reading


class Landscape(TypedDict):
    grid: list[Readings]
    sse: Sheet
    here: Place
    path: Sheet
    path_sse: Readings
    explained: Reading
    rows: int


def survey(
    task: Task, weights: Array, path: Array, pair: list[int], zoom: float = 1.0
) -> Landscape:
    """The plane through `weights` along a pair of them, or else along the path, (points, weights).

    A coordinate is that weight's value, or the distance from `weights` along the path's direction.
    """
    network = task.network
    side, table = _affordable(task)
    if pair:
        directions, here = _along_weights(network.size, pair), weights[pair]
    else:
        directions, here = _along_path(Objective(network, table, weights), path), np.zeros(2)
    seen = (path - weights) @ directions.T + here
    grid = [
        _axis(np.append(along, at), side, zoom, least=2.0 if pair else 0.2 * np.ptp(seen) or 2.0)
        for along, at in zip(seen.T, here, strict=True)
    ]
    amounts = np.vstack([lattice(grid).T, seen, here]) - here
    rows = task.tables["train"].shape[1]
    sse = displaced_sse(network, table, weights, directions, amounts) @ task.units
    sse *= rows / table.shape[1]
    movement = np.square(path - path.mean(axis=0)).sum()
    in_plane = np.square(seen - seen.mean(axis=0)).sum()
    return {
        "grid": grid,
        "sse": single(sse[: side**2].reshape(side, side)),
        "here": {"at": here, "sse": float(sse[-1])},
        "path": np.ascontiguousarray(seen),
        "path_sse": single(sse[side**2 : -1]),
        "explained": float(min(in_plane / movement, 1)) if np.ptp(path, axis=0).any() else None,
        "rows": table.shape[1],
    }


def _affordable(task: Task) -> tuple[int, Array]:
    """The grid's side and the rows to measure on. Rows give way first, then the grid."""
    network, table = task.network, task.tables["train"]
    passes = WORK / (network.size + UNIT_WORK * sum(layer.units for layer in network.layers))
    rows = min(table.shape[1], max(LEAST_ROWS, int(passes / SIDE**2)))
    side = min(SIDE, max(LEAST_SIDE, isqrt(int(passes / rows)) | 1))
    if rows == table.shape[1]:
        return side, table
    # Even steps would fall in line with rows that lie on a grid.
    return side, table[:, np.random.default_rng(0).choice(table.shape[1], rows, replace=False)]


def _along_weights(size: int, pair: list[int]) -> Array:
    if len(pair) != 2 or len(set(pair)) != 2 or not all(0 <= each < size for each in pair):
        raise Refused(f"weights: choose two different weights from 0 to {size - 1}, or none")
    directions = np.zeros((2, size))
    directions[[0, 1], pair] = 1
    return directions


def _along_path(objective: Objective, path: Array) -> Array:
    """The path's two principal directions. One that has fewer is eked out with the way downhill."""
    moves = path - path[0]
    moves /= np.abs(moves).max() or 1
    _, sizes, principal = np.linalg.svd(moves - moves.mean(axis=0), full_matrices=False)
    downhill = np.nan_to_num(objective.descent(), posinf=0, neginf=0)
    spare = np.random.default_rng(0).normal(size=(2, path.shape[1]))
    found: list[Array] = []
    for candidate in (*principal[sizes > 1e-9][:2], downhill, *spare):
        whole = candidate / (np.abs(candidate).max() or 1)
        rest = whole - sum(each * (each @ whole) for each in found)
        if (length := np.linalg.norm(rest)) > 1e-6:
            found.append(rest / length)
    directions = np.array(found[:2])
    # A direction's sign is arbitrary, and would flip from one look at a growing path to the next.
    directions[directions @ moves.mean(axis=0) < 0] *= -1
    return directions


def _axis(values: Array, side: int, zoom: float, least: float) -> Array:
    middle = float(values.min() + values.max()) / 2
    reach = zoom * max(float(np.ptp(values)) * (0.5 + MARGIN), least, 1e-9 * abs(middle))
    return np.linspace(middle - reach, middle + reach, side)
