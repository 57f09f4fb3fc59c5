"""What a network makes of its inputs, in forms to draw. All in the data's own units."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from typing_extensions import TypedDict

from approxlab.arrays import Array, Rectangle, Sheet, Sheets, Vector
from approxlab.data.encoding import Cell, read_rows
from approxlab.data.sources import lattice
from approxlab.models.gaussian import GaussianLayer
from approxlab.schema import Reading, Refused
from approxlab.training.task import Task

# Points along each axis, for one axis and for two. Every stride up to 4 keeps both ends.
GRID = {1: 193, 2: 49}
MOST_POINTS = 2000


class Gaussians(TypedDict):
    centres: list[list[Reading]]
    covariances: list[list[list[Reading]]]


class Drawn(TypedDict):
    surfaces: Sheet | Sheets  # along one axis, or two
    gaussians: Gaussians | None


class Surfaces(Drawn):
    axes: list[int]
    grid: list[Vector]
    target: Sheet | Sheets | None


class Points(TypedDict):
    inputs: Rectangle
    targets: Rectangle
    outputs: Sheet
    roles: list[Literal["train", "validation", "test"]]


@dataclass(frozen=True)
class View:
    surfaces: Array  # (outputs, *grid), in float32
    gaussians: Gaussians | None


class Plane:
    """A grid along one or two inputs, with the others at the middle of their range."""

    def __init__(
        self, task: Task, axes: list[int] | None = None, sides: Mapping[int, int] = GRID
    ) -> None:
        domain = task.examples.domain
        self.task, self.axes = task, axes or [0, 1][: len(domain)]
        if len(set(self.axes) & set(range(len(domain)))) != len(self.axes) or len(self.axes) > 2:
            raise Refused(f"axes: choose one or two different inputs from 0 to {len(domain) - 1}")
        self.grid = [
            np.linspace(low, high, sides[len(self.axes)]) for low, high in domain[self.axes]
        ]
        plotted = lattice(self.grid)
        self.x = domain.mean(axis=1, keepdims=True).repeat(plotted.shape[1], axis=1)
        self.x[self.axes] = plotted

    def _shaped(self, values: Array) -> Array:
        return values.reshape(-1, *map(len, self.grid))

    def view(self, weights: Array) -> View:
        surfaces = self._shaped(self.task.predict(weights, self.x))
        return View(single(surfaces), self._gaussians(weights))

    def drawn(self, weights: Array) -> Drawn:
        """What moves in `describe`, in the precision of a picture."""
        view = self.view(weights)
        return {"surfaces": view.surfaces, "gaussians": view.gaussians}

    def describe(self, weights: Array) -> Surfaces:
        truth = self.task.examples.truth
        return {
            "axes": self.axes,
            "grid": self.grid,
            "target": self._shaped(truth(self.x)) if truth else None,
            "surfaces": self._shaped(self.task.predict(weights, self.x)),
            "gaussians": self._gaussians(weights),
        }

    def _gaussians(self, weights: Array) -> Gaussians | None:
        layer, scale = self.task.network.layers[0], self.task.x_scale
        if not isinstance(layer, GaussianLayer):
            return None
        rows = self.task.network.matrices(weights)[0]
        root = (layer.spread(rows) * scale.spread[:, None])[:, self.axes]
        centres = scale.undo(rows[:, : layer.inputs].T)[self.axes].T
        return {"centres": single(centres).tolist(), "covariances": single(root @ root.mT).tolist()}


def single(values: Array) -> Array:
    """In float32, for drawing. A run on its way to diverging would overflow that, so clip."""
    return np.minimum(np.maximum(values, -3e38), 3e38).astype("<f4", order="C")


def points(task: Task, weights: Array) -> Points:
    """Evenly chosen rows, with their targets and the network's outputs."""
    x, y = task.examples.x, task.examples.y
    chosen = np.linspace(0, x.shape[1] - 1, min(x.shape[1], MOST_POINTS)).round().astype(int)
    roles = np.empty(len(chosen), dtype=object)
    for role, rows in task.roles.items():
        roles[rows[rows.searchsorted(chosen).clip(max=len(rows) - 1)] == chosen] = role
    return {
        "inputs": x[:, chosen].T.copy(),
        "targets": y[:, chosen].T.copy(),
        "outputs": task.predict(weights, x[:, chosen]).T.copy(),
        "roles": roles.tolist(),
    }


def predictions(task: Task, weights: Array, rows: list[list[Cell]]) -> Array:
    x = task.examples.encoder(read_rows(task.examples.observations.inputs, rows))
    outputs = task.predict(weights, x).T.copy()
    for row, _ in np.argwhere(~np.isfinite(outputs))[:1]:
        raise Refused(f"inputs: the network's output overflows at row {row}")
    return outputs
