"""A layer of units, and the signals that pass through it."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from approxlab.arrays import Array
from approxlab.models.activations import Activation
from approxlab.models.steps import Steps, product


@dataclass(frozen=True)
class Signals:
    """One layer's buffers. The arrays after the first two are (..., variables, rows)."""

    weights: Array  # W, a view of the flat vector: (..., units, columns)
    descent: Array  # δ·xᵀ, minus the gradient of ½·SSE, shaped like W
    inputs: Array  # x, ending in a row of ones
    outputs: Array  # h or y
    slope: Array  # ψ′ or σ′
    delta: Array  # δ = ε·ψ′
    back: Array  # Wᵀ·δ: the error handed to the layer before, shaped like x
    # What a layer has worked out since its last forward pass, and will need again.
    memo: dict[str, Array] = field(default_factory=dict)


@dataclass(frozen=True)
class Layer:
    """Units with potential u = W·x. Each has its own row of weights, the bias last."""

    inputs: int
    units: int
    activation: Activation
    kind: ClassVar[str] = "dense"

    @property
    def columns(self) -> int:
        return self.inputs + 1

    @property
    def size(self) -> int:
        return self.units * self.columns

    @property
    def breadth(self) -> int:
        """How many values a row of data needs in this layer's largest buffer."""
        return max(self.units, self.columns)

    def decayed(self) -> Array:
        """1 for the weights that decay acts on. Shrinking a bias does not smooth a function."""
        mask = np.ones((self.units, self.columns))
        mask[:, -1] = 0
        return mask

    def potential(self, signals: Signals) -> Steps:
        yield product(signals.weights, signals.inputs, signals.outputs)

    def descend(self, signals: Signals) -> Steps:
        yield product(signals.delta, signals.inputs.mT, signals.descent)

    def sensitivity(self, signals: Signals) -> Array:
        """Each unit's ∂u/∂(its own weights), broadcastable to (units, columns, rows)."""
        return signals.inputs
