"""Activation functions, each beside its slope, which is worked out from the unit's output."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import scipy

from approxlab.arrays import Array
from approxlab.models.steps import Steps, step

ActivationName = Literal["logistic", "tanh", "linear", "relu", "step"]

# From this many values up, several fast calls around `exp` beat one slow `expit`.
MANY = 768


@dataclass(frozen=True)
class Activation:
    """The linear unit, y = u, which the others override."""

    beta: float = 1.0
    name: ClassVar[str] = "linear"
    bounds: ClassVar[tuple[float, float]] = (-np.inf, np.inf)
    # Where scaled targets are put; None standardises them.
    working_range: ClassVar[tuple[float, float] | None] = None

    def apply(self, u: Array) -> Steps:
        """Turn potentials into outputs, in place."""
        yield from ()

    def slope(self, y: Array, out: Array) -> Steps:
        out.fill(1.0)
        yield from ()

    def bend(self, y: Array) -> Array | None:
        """y″ / y′, if the unit is curved."""
        return None

    def flat(self, y: Array) -> float:
        """The share of outputs at which the slope has all but vanished."""
        return 0.0

    def times_beta(self, values: Array) -> Steps:
        if self.beta != 1:
            yield step(np.multiply, values, self.beta, values)


class Logistic(Activation):
    """y = 1 / (1 + exp(−βu)), y′ = βy(1 − y)."""

    name, bounds, working_range = "logistic", (0.0, 1.0), (0.1, 0.9)

    def apply(self, u: Array) -> Steps:
        if u.shape[-2] * u.shape[-1] >= MANY:
            yield step(np.multiply, u, -self.beta, u)
            yield step(np.exp, u, u)  # an overflow gives the right limit, 0
            yield step(np.add, u, 1, u)
            yield step(np.divide, 1, u, u)
        else:
            yield from self.times_beta(u)
            yield step(scipy.special.expit, u, u)

    def slope(self, y: Array, out: Array) -> Steps:
        yield step(np.square, y, out)
        yield step(np.subtract, y, out, out)
        yield from self.times_beta(out)

    def bend(self, y: Array) -> Array:
        return self.beta * (1 - 2 * y)

    def flat(self, y: Array) -> float:
        return float(np.mean(4 * y * (1 - y) < 0.02))


class Tanh(Activation):
    """y = tanh(βu), y′ = β(1 − y²)."""

    name, bounds, working_range = "tanh", (-1.0, 1.0), (-0.8, 0.8)

    def apply(self, u: Array) -> Steps:
        yield from self.times_beta(u)
        yield step(np.tanh, u, u)

    def slope(self, y: Array, out: Array) -> Steps:
        yield step(np.square, y, out)
        yield step(np.subtract, 1, out, out)
        yield from self.times_beta(out)

    def bend(self, y: Array) -> Array:
        return -2 * self.beta * y

    def flat(self, y: Array) -> float:
        return float(np.mean(1 - y * y < 0.02))


class Relu(Activation):
    """y = max(u, 0), y′ = 1 where y > 0."""

    name, bounds, working_range = "relu", (0.0, np.inf), (0.1, 2.0)

    def apply(self, u: Array) -> Steps:
        zero = np.zeros((), u.dtype)
        yield lambda: np.maximum(u, zero, out=u)

    def slope(self, y: Array, out: Array) -> Steps:
        yield step(np.greater, y, 0, out)

    def flat(self, y: Array) -> float:
        return float(np.mean(~y.any(axis=-1)))  # units that are off for every row


class Threshold(Activation):
    """y = 1 where u ≥ 0, else 0. No gradient passes through it."""

    name, bounds, working_range = "step", (0.0, 1.0), (0.0, 1.0)

    def apply(self, u: Array) -> Steps:
        yield step(np.greater_equal, u, 0, u)

    def slope(self, y: Array, out: Array) -> Steps:
        out.fill(0.0)
        yield from ()


class Exponential(Activation):
    """y = exp(u) = y′: a Gaussian unit, whose potential is minus half a squared distance."""

    name = "gaussian"

    def apply(self, u: Array) -> Steps:
        # Far tails are as good as zero, and subnormal numbers slow every later product.
        floor = np.array(-40.0, u.dtype)
        yield lambda: np.maximum(u, floor, out=u)
        yield step(np.exp, u, u)

    def slope(self, y: Array, out: Array) -> Steps:
        yield step(np.positive, y, out)

    def flat(self, y: Array) -> float:
        return float(np.mean(y.max(axis=-1) < 1e-3))  # units that reach no row


ACTIVATIONS = {kind.name: kind for kind in (Logistic, Tanh, Activation, Relu, Threshold)}
