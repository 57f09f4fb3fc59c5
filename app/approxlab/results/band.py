"""Prediction intervals, calibrated on errors that a model made on rows it had not seen.

An error's usual size is s = √(b² + d²), where b follows the errors from low to high predictions
and d is how far the committee's members disagree. The interval is ± s times a quantile of the
held-out |error| / s, which is conformal prediction: it assumes nothing of the errors' shape.
"""

from functools import cached_property
from typing import Self

import numpy as np
import scipy
from pydantic import Field, model_validator

from approxlab.arrays import Array, Indices
from approxlab.results.derived import Deriving

ROWS_A_KNOT, MOST_KNOTS = 35, 10
MOST_QUANTILES = 501
# A fold's committee has about five members and the final one about twenty, which averages away
# a further 1/4 − 1/20 of their disagreement's variance.
AVERAGED_AWAY, LEAST_LEFT = 0.2, 0.8


class Band(Deriving):
    knots: list[float] = Field(min_length=1)  # predictions, rising
    sizes: list[float]  # b at each
    quantiles: list[float] = Field(min_length=1)  # of |error| / s, evenly from least to greatest
    rows: int = Field(ge=1, le=10**9)

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if len(self.knots) != len(self.sizes):
            raise ValueError("a band needs one size for each knot")
        return self

    @classmethod
    def calibrate(
        cls, predicted: Array, errors: Array, disagreement: Array, periods: Indices | None = None
    ) -> Self:
        """In a time series errors come in runs, so give each row's period.

        A few periods say little of b's shape, and the next may be as bad as the worst of them.
        """
        rows, sizes = len(errors), np.abs(errors)
        knots = min(max(rows // ROWS_A_KNOT, 1), MOST_KNOTS) if periods is None else 1
        parts = np.array_split(predicted.argsort(), knots)
        least = max(0.02 * sizes.mean(), 1e-300)
        logs = np.log([max(sizes[part].mean(), least) for part in parts])
        logs[1:-1] = (logs[:-2] + 2 * logs[1:-1] + logs[2:]) / 4  # so few rows each are noisy
        shape = cls(
            knots=[float(np.median(predicted[part])) for part in parts],
            sizes=np.exp(logs).tolist(),
            quantiles=[1.0],
            rows=rows,
        )
        ratios = sizes / shape._size(predicted, disagreement)
        runs = [ratios] if periods is None else [ratios[periods == p] for p in np.unique(periods)]
        levels = np.linspace(0, 1, min(rows, MOST_QUANTILES))
        quantiles = np.max([np.quantile(run, levels) for run in runs], axis=0)
        gone = AVERAGED_AWAY * np.square(disagreement).sum() / max(np.square(errors).sum(), 1e-300)
        quantiles *= max(1 - gone, LEAST_LEFT) ** 0.5
        return shape.model_copy(update={"quantiles": quantiles.tolist()})

    @cached_property
    def _arrays(self) -> tuple[Array, ...]:
        places = np.linspace(0, 1, len(self.quantiles))
        return np.array(self.knots), np.array(self.sizes), places, np.array(self.quantiles)

    def _size(self, predicted: Array, disagreement: Array) -> Array:
        knots, sizes, _, _ = self._arrays
        return np.hypot(np.interp(predicted, knots, sizes), disagreement)

    def half_width(self, predicted: Array, disagreement: Array, level: float) -> Array:
        _, _, places, quantiles = self._arrays
        place = (level * (self.rows + 1) - 1) / max(self.rows - 1, 1)
        factor = np.interp(place, places, quantiles)
        if place > 1:  # too few errors to have seen this quantile: go on as Student's t does
            typical = np.sqrt(np.mean(quantiles**2))
            factor = max(factor, typical * scipy.special.stdtrit(self.rows, (1 + level) / 2))
        return np.asarray(factor * self._size(predicted, disagreement))
