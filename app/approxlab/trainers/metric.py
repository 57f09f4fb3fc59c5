"""How the length of a step is measured, and so in which directions damping holds it back."""

import numpy as np

from approxlab.arrays import Array
from approxlab.models.curvature import solves_whole
from approxlab.models.objective import Objective

# A later hidden layer has many inputs that move together, so one step shifts its units further.
LATER_LAYERS = 5.0
ALIKE = 0.5  # the cosine between two inputs, or between one and the bias
FLOOR = 0.1  # of the usual damping, for directions in which the inputs do not vary


class Metric:
    """The matrix M of (JᵀJ + μ·M)·Δw = Jᵀε: diag(`shares`), plus `block` for each first unit.

    Measured inputs are often skewed or correlated. Plain damping then all but freezes the
    directions in which they vary little, so a first unit's step is measured by how far it moves
    the unit's potential instead.
    """

    def __init__(self, objective: Objective) -> None:
        network, first = objective.network, objective.network.layers[0]
        self.shares: Array | float = 1.0
        self.block: Array | None = None
        self._first = first
        if len(network.layers) > 2:
            self.shares = np.ones(network.size)
            self.shares[first.size : network.spans[-1].start] = LATER_LAYERS
        hidden = len(network.layers) > 1 and first.kind == "dense"
        if hidden and first.inputs > 1 and solves_whole(objective):
            self.block = _departure(objective.table[: first.columns])

    def blocks(self, damping: float) -> Array | None:
        if self.block is None:
            return None
        return (damping * self.block)[None].repeat(self._first.units, 0)

    def times(self, step: Array) -> Array:
        product, size = self.shares * step, self._first.size
        if self.block is not None:
            product[:size] += step[:size].reshape(-1, len(self.block)).dot(self.block).ravel()
        return product


def _departure(inputs: Array) -> Array | None:
    """How x·xᵀ, brought to unit size, differs from the identity; None if no inputs are alike."""
    moments = inputs.dot(inputs.T)
    squares = moments.diagonal()
    alike = moments * moments > ALIKE**2 * squares[:, None] * squares
    if np.count_nonzero(alike) <= len(squares):
        return None
    return np.asarray((1 - FLOOR) * (moments / squares.mean() - np.eye(len(squares))))
