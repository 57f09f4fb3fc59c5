"""Fixed basis functions: the classical schemes, whose only weights are the coefficients."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, product
from math import comb
from typing import Literal

import numpy as np
import scipy

from approxlab.arrays import Array, Indices

Family = Literal["power", "trigonometric", "bspline", "gaussian"]

# The period is this much longer than the data's range, so that the two ends need not meet.
PERIOD = 1.25


@lru_cache(maxsize=32)
def splines(order: int) -> "scipy.interpolate.BSpline":
    """B-splines on even knots over [−1, 1]: all but the last, which the constant stands in for."""
    degree = min(3, order - 1)
    knots = np.pad(np.linspace(-1, 1, order - degree + 1), degree, mode="edge")
    return scipy.interpolate.BSpline(knots, np.eye(order)[:, :-1], degree)


@dataclass(frozen=True)
class Basis:
    """Products of one-input functions, over at most `interactions` inputs at a time.

    `order` is the total degree of a power series, the harmonics of a trigonometric one, or how
    many splines or Gaussians lie along each input. The constant term is the output's bias.
    """

    family: Family
    order: int
    interactions: int
    low: Array
    high: Array

    @property
    def _per_input(self) -> int:
        if self.family == "bspline":
            return self.order - 1  # they sum to one, so with the bias the last is redundant
        return 2 * self.order if self.family == "trigonometric" else self.order

    @property
    def _group_sizes(self) -> range:
        most = min(self.interactions, len(self.low))
        if self.family == "gaussian":  # bumps over the largest groups cover the smaller ones
            return range(most, most + 1)
        return range(1, min(most, self.order) + 1 if self.family == "power" else most + 1)

    @property
    def size(self) -> int:
        """How many functions there are, counted without listing them."""
        return sum(
            comb(len(self.low), k)
            * (comb(self.order, k) if self.family == "power" else self._per_input**k)
            for k in self._group_sizes
        )

    def _members(self, k: int) -> Iterator[tuple[int, ...]]:
        """Which function each of k inputs contributes, counted from 1."""
        if self.family != "power":
            return product(range(1, self._per_input + 1), repeat=k)
        # Positive degrees that sum to at most `order` are the gaps between k rising totals.
        totals = combinations(range(1, self.order + 1), k)
        return (tuple(np.diff((0, *rising))) for rising in totals)

    @cached_property
    def terms(self) -> Indices:
        """(size, 2, largest group): each factor's input and function. Function 0 is constant."""
        most = self._group_sizes[-1]
        return np.array(
            [
                (group + (0,) * (most - k), members + (0,) * (most - k))
                for k in self._group_sizes
                for group in combinations(range(len(self.low)), k)
                for members in self._members(k)
            ]
        )

    @cached_property
    def roles(self) -> Indices:
        """For each term, the input that it depends on; or, if several, the number of inputs."""
        inputs, functions = self.terms.transpose(1, 0, 2)
        return np.where(np.count_nonzero(functions, axis=1) > 1, len(self.low), inputs[:, 0])

    def _functions(self, z: Array) -> Array:
        """The one-input functions at z, which is in [−1, 1] over the data: (*z.shape, count)."""
        if self.family == "power":  # Legendre polynomials span the powers, and are well conditioned
            return np.polynomial.legendre.legvander(z, self.order)[..., 1:]
        if self.family == "trigonometric":
            angle = z[..., None] * (np.pi / PERIOD * np.arange(1, self.order + 1))
            return np.concatenate([np.cos(angle), np.sin(angle)], axis=-1)
        if self.family == "gaussian":
            spacing = 2 / max(self.order - 1, 1)
            return np.exp(-0.5 * ((z[..., None] - np.linspace(-1, 1, self.order)) / spacing) ** 2)
        return np.asarray(splines(self.order)(z))

    def expand(self, x: Array) -> Array:
        """(inputs, rows) to (size, rows)."""
        half = np.where(self.high > self.low, self.high - self.low, 2.0)[:, None] / 2
        z = (x - (self.low + self.high)[:, None] / 2) / half
        table = np.ones((len(x), self._per_input + 1, x.shape[1]))
        table[:, 1:] = self._functions(z).mT
        inputs, functions = self.terms.transpose(1, 2, 0)
        features: Array = table[inputs[0], functions[0]]
        for which, function in zip(inputs[1:], functions[1:], strict=True):
            features *= table[which, function]
        return features
