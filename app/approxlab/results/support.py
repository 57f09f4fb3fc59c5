"""Where the training rows lay, to tell interpolation from extrapolation.

A point can be within every input's range and still far from every row, so both are checked.
So is whether it breaks a tie between inputs that always moved together, which a short step can.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from approxlab.arrays import Array, Flags
from approxlab.data.encoding import Encoder, Feature, Input, encode, plain_features, rescaled
from approxlab.data.splits import alike
from approxlab.schema import Matrix, Strict

MOST_ANCHORS, MOST_VALUES = 1000, 50_000
PROBES = 4000  # rows whose distance to the anchors is measured
MARGIN = 1.5  # times the distance that all but a hundredth of the rows are within
MOST_TIED, ROWS_AN_INPUT = 100, 5  # ties are sought among so many numbers, given enough rows
BLOCK = 128  # rows whose distances to all the anchors stay in the cache
SLACK = 0.01  # of the ranges: how far even an exact tie may be stretched


class Support(Strict):
    """Distances are Euclidean, with each number's range counting as 1, as does another level."""

    features: list[Feature] = Field(min_length=1)
    anchors: list[list[float | None]] = Field(min_length=1)  # raw values of some training rows
    near: float  # nine rows in ten are this close to another
    reach: float  # further than this from every anchor is extrapolation
    # Takes the numbers' features, and then a 1, into a ball of radius 1 that holds every row.
    ellipsoid: Matrix | None = None

    @classmethod
    def of(cls, inputs: Sequence[Input], raw: Array) -> Self:
        features = plain_features(inputs, raw)
        spans = {i: each.high - each.low or 1.0 for i, each in enumerate(inputs)}
        # A blank says little about where a row is, so it moves it only a little.
        flags = {"level": 2**0.5, "blank": 10.0}
        spread = np.array([flags.get(each.kind, spans[each.input]) for each in features])
        offset = np.array([inputs[f.input].low if f.kind == "value" else 0.0 for f in features])
        features = rescaled(features, offset, spread)
        distinct = np.unique(alike(raw), return_index=True)[1]
        probes = raw[:, np.random.default_rng(0).permutation(distinct)[:PROBES]]
        count = min(MOST_ANCHORS, MOST_VALUES // len(inputs), probes.shape[1])
        points = encode(inputs, features, probes)
        scores = _scores(_lifted(points[:, :count]), points)
        np.fill_diagonal(scores, np.inf)
        gaps = _nearest(points, scores) if count > 1 else np.zeros(1)
        near, far = np.quantile(gaps, [0.9, 0.99]).tolist()
        anchors = np.where(np.isnan(probes), None, probes)[:, :count].T.tolist()  # type: ignore[call-overload]
        reach, ellipsoid = MARGIN * far + 1e-6, _ellipsoid(encode(inputs, _numbers(features), raw))
        return cls(features=features, anchors=anchors, near=near, reach=reach, ellipsoid=ellipsoid)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        width = len(_numbers(self.features)) + 1
        if any(len(row) != width for row in self.ellipsoid or ()):
            raise ValueError(
                "each row of the ellipsoid needs a value for each number, and one more"
            )
        return self

    @cached_property
    def raw(self) -> Array:
        """(inputs, anchors)."""
        return np.array(self.anchors, dtype=float).T


class Region:
    """A model's support, ready to measure raw values against."""

    def __init__(self, inputs: Sequence[Input], support: Support) -> None:
        self._reach, self._encode = support.reach, Encoder(inputs, support.features)
        self._anchors = _lifted(self._encode(support.raw))
        self._numbers = np.flatnonzero([each.kind == "value" for each in support.features])
        self._ellipsoid = np.array(support.ellipsoid) if support.ellipsoid else None

    def measure(self, raw: Array) -> tuple[Array, Array]:
        """Each row's distance to the nearest anchor, and its strain.

        That is how far it goes against the ties between inputs: at most 1 for training rows.
        """
        distance, strain = np.zeros((2, raw.shape[1]))
        for start in range(0, raw.shape[1], BLOCK):
            block = slice(start, start + BLOCK)
            points = self._encode(raw[:, block])
            distance[block] = _nearest(points, _scores(self._anchors, points))
            if (matrix := self._ellipsoid) is not None:
                whitened = matrix[:, :-1] @ points[self._numbers] + matrix[:, -1:]
                strain[block] = np.sqrt(np.square(whitened).sum(axis=0))
        return distance, strain

    def excludes(self, raw: Array) -> Flags:
        distance, strain = self.measure(raw)
        return ~((distance <= self._reach) & (strain <= MARGIN))


def _numbers(features: Sequence[Feature]) -> list[Feature]:
    return [each for each in features if each.kind == "value"]


def _ellipsoid(points: Array) -> Matrix | None:
    """By the rows' covariance, so that the distance from its centre is Mahalanobis's."""
    if not 2 <= len(points) <= min(MOST_TIED, points.shape[1] / ROWS_AN_INPUT):
        return None
    variances, directions = np.linalg.eigh(np.cov(points))
    whiten = directions.T / np.sqrt(variances + SLACK**2)[:, None]
    centre = whiten @ points.mean(axis=1, keepdims=True)
    radius = max(np.linalg.norm(whiten @ points - centre, axis=0).max(), 1)
    return list((np.hstack([whiten, -centre]) / radius).tolist())


def _lifted(anchors: Array) -> Array:
    """|p − a|² = |p|² + (p, 1)·(−2a, |a|²), so one product ranks the anchors for every point."""
    return np.vstack([-2 * anchors, np.square(anchors).sum(axis=0)])


def _scores(lifted: Array, points: Array) -> Array:
    """(points, anchors): the squared distances, less |p|²."""
    with_ones = np.ones((len(lifted), points.shape[1]))
    with_ones[:-1] = points
    return with_ones.T @ lifted


def _nearest(points: Array, scores: Array) -> Array:
    return np.asarray(np.sqrt(np.maximum(scores.min(axis=1) + np.square(points).sum(axis=0), 0)))
