"""Gaussian radial basis units (lecture §4.4), with centres and covariances that are learnt."""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Literal

import numpy as np

from approxlab.arrays import Array, Indices
from approxlab.models.layers import Layer, Signals
from approxlab.models.steps import Steps

Covariance = Literal["spherical", "diagonal", "full"]


@cache
def _above_diagonal(size: int) -> tuple[Indices, ...]:
    return np.triu_indices(size, 1)


@dataclass(frozen=True)
class GaussianLayer(Layer):
    """Units with potential u = −½·|A(x − t)|², so that Σ⁻¹ = AᵀA.

    A unit's row holds its centre t, then its log widths s (one if spherical), then, if full, the
    entries of A above the diagonal. A's diagonal is exp(−s), so Σ is positive definite whatever
    the weights are.
    """

    covariance: Covariance = "spherical"
    kind: ClassVar[str] = "gaussian"

    @property
    def widths(self) -> slice:
        return slice(
            self.inputs, self.inputs + (1 if self.covariance == "spherical" else self.inputs)
        )

    @property
    def columns(self) -> int:
        couplings = self.inputs * (self.inputs - 1) // 2 if self.covariance == "full" else 0
        return int(self.widths.stop) + couplings

    @property
    def breadth(self) -> int:
        return self.size

    def decayed(self) -> Array:
        return np.zeros((self.units, self.columns))  # a centre has no reason to be near zero

    def factor(self, weights: Array) -> Array:
        """A for each unit: (..., units, inputs, inputs)."""
        factor = np.exp(-weights[..., self.widths, None]) * np.eye(self.inputs, dtype=weights.dtype)
        if self.covariance == "full":
            row, column = _above_diagonal(self.inputs)
            factor[..., row, column] = weights[..., self.widths.stop :]
        return factor

    def spread(self, weights: Array) -> Array:
        """A⁻¹ for each unit, so that Σ = A⁻¹·A⁻ᵀ. Widths are kept within what can be inverted."""
        bounded = weights.copy()
        bounded[..., self.widths] = bounded[..., self.widths].clip(-30, 30)
        return np.linalg.inv(self.factor(bounded))

    def potential(self, signals: Signals) -> Steps:
        weights, memo = signals.weights, signals.memo

        def distances() -> None:
            """Keeps A, x − t and A(x − t). Unless A is full, only its diagonal is formed."""
            memo.clear()
            offset = signals.inputs[..., None, :-1, :] - weights[..., : self.inputs, None]
            if self.covariance == "full":
                factor = self.factor(weights)
                scaled, memo["offset"] = factor @ offset, offset
            else:
                factor = np.exp(-weights[..., self.widths, None])
                scaled = np.multiply(factor, offset, offset)
            memo.update(factor=factor, scaled=scaled)
            np.einsum("...ir,...ir->...r", scaled, scaled, out=signals.outputs)
            np.multiply(signals.outputs, -0.5, out=signals.outputs)

        yield distances

    def descend(self, signals: Signals) -> Steps:
        delta, descent = signals.delta[..., None], signals.descent[..., None]
        yield lambda: np.matmul(self.sensitivity(signals), delta, out=descent)

    def sensitivity(self, signals: Signals) -> Array:
        if "sensitivity" in (memo := signals.memo):
            return memo["sensitivity"]
        factor, scaled = memo["factor"], memo["scaled"]
        out = memo["sensitivity"] = np.empty((*signals.weights.shape, scaled.shape[-1]))
        centres, widths = out[..., : self.inputs, :], out[..., self.widths, :]
        if self.covariance == "full":
            offset, (row, column) = memo["offset"], _above_diagonal(self.inputs)
            np.matmul(factor.mT, scaled, out=centres)
            np.multiply(scaled * offset, np.linalg.diagonal(factor)[..., None], out=widths)
            out[..., self.widths.stop :, :] = -scaled[..., row, :] * offset[..., column, :]
            return out
        np.multiply(factor, scaled, out=centres)
        if self.covariance == "diagonal":
            np.square(scaled, out=widths)
        else:
            np.einsum("...ir,...ir->...r", scaled, scaled, out=widths[..., 0, :])
        return out
