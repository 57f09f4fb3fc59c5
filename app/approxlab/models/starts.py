"""Starting weights."""

import warnings
from collections.abc import Callable
from typing import Literal

import numpy as np

from approxlab.arrays import Array
from approxlab.models.gaussian import GaussianLayer
from approxlab.models.layers import Layer
from approxlab.models.linear import solve_output
from approxlab.models.network import Network, flatten
from approxlab.models.objective import Objective

Generator = np.random.Generator
StartName = Literal["lecture", "uniform", "nguyen_widrow"]
Start = Callable[[Network, Array, Generator], Array]


def lecture(network: Network, x: Array, rng: Generator) -> Array:
    """Standard normal over the number of a unit's inputs, its bias included (§4.8)."""
    return flatten([rng.standard_normal(layer.size) / layer.columns for layer in network.layers])


def uniform(network: Network, x: Array, rng: Generator) -> Array:
    """Uniform within ±1/√(a unit's inputs, its bias included), and at most ±0.5."""
    return flatten([_small(layer, rng) for layer in network.layers])


def _small(layer: Layer, rng: Generator) -> Array:
    return rng.uniform(-1, 1, layer.size) * min(0.5, layer.columns**-0.5)


def nguyen_widrow(network: Network, x: Array, rng: Generator) -> Array:
    """Spread the steep parts of each hidden layer's units over the range of its inputs.

    Nguyen and Widrow (1990): for S tanh units on R inputs in [−1, 1], rows of length 0.7·S^(1/R)
    in random directions, with biases spread evenly over the same range.
    """
    low, high = x.min(axis=1), x.max(axis=1)
    matrices = []
    for layer in network.layers[:-1]:
        length = 0.7 * layer.units ** (1 / layer.inputs)
        rows = rng.standard_normal((layer.units, layer.inputs))
        rows *= length / np.linalg.norm(rows, axis=1, keepdims=True)
        spread = np.linspace(-1, 1, layer.units) if layer.units > 1 else np.zeros(1)
        biases = length * spread * np.sign(rows[:, 0])
        rows /= np.where(high > low, (high - low) / 2, np.maximum(np.abs(high), 1))
        activation = layer.activation
        steepness = {"tanh": activation.beta, "logistic": activation.beta / 2}.get(
            activation.name, 1
        )
        matrices.append(np.column_stack([rows, biases - rows @ (low + high) / 2]) / steepness)
        low, high = (np.full(layer.units, np.clip(end, -1, 1)) for end in activation.bounds)
    return flatten([*matrices, _small(network.layers[-1], rng)])


def scattered(network: Network, x: Array, rng: Generator) -> Array:
    """Steep units that each look at a few inputs, for a hidden layer that is to stay fixed.

    Many of them make thresholds and local effects, as trees do, where trained units stay smooth.
    """
    layer = network.layers[0]
    shape = layer.units, layer.inputs
    looked_at = rng.random(shape).argsort(axis=1) < rng.integers(1, 5, (layer.units, 1))
    rows = rng.standard_normal(shape) * looked_at
    rows *= 2 * 10 ** rng.random((layer.units, 1)) / np.linalg.norm(rows, axis=1, keepdims=True)
    through = x[:, rng.integers(x.shape[1], size=layer.units)].T
    hidden = np.column_stack([rows, -np.vecdot(rows, through)])
    return flatten([hidden, np.zeros(network.size - layer.size)])


STARTS: dict[StartName, Start] = {
    "lecture": lecture,
    "uniform": uniform,
    "nguyen_widrow": nguyen_widrow,
}


def clustered(network: Network, table: Array, width: float, rng: Generator) -> Array:
    """An RBF network's centres from k-means, widths from their spacing, then a linear solve."""
    from scipy.cluster.vq import kmeans2  # slow to import, and seldom needed
    from scipy.spatial import KDTree

    layer = network.layers[0]
    assert isinstance(layer, GaussianLayer)
    sample = table[:, rng.permutation(table.shape[1])[: max(2000, 20 * layer.units)]]
    points = sample[: layer.inputs].T
    ordered = points[np.lexsort(points.T[::-1])]  # `unique` takes several times as long
    distinct = rng.permutation(ordered[np.r_[True, np.diff(ordered, axis=0).any(axis=1)]])
    extent = float(np.linalg.norm(np.ptp(points, axis=0))) or 1.0
    centres = np.resize(distinct, (layer.units, layer.inputs))
    if len(distinct) > layer.units:
        with warnings.catch_warnings(action="ignore"):  # an empty cluster keeps its centre
            centres = kmeans2(points.copy(), centres, 15, minit="matrix", check_finite=False)[0]
    else:  # units on the same spot would get the same gradient for ever
        centres[len(distinct) :] += rng.normal(0, 0.1 * extent, centres[len(distinct) :].shape)
    spacing = np.full(layer.units, extent / 2)
    if layer.units > 1:
        nearest = np.asarray(KDTree(centres).query(centres, min(3, layer.units))[0])[:, 1:]
        spacing = np.maximum(nearest.mean(axis=1), 1e-3 * extent)
    weights = np.zeros(network.size)
    hidden, output = network.matrices(weights)
    hidden[:, : layer.inputs] = centres
    hidden[:, layer.widths] = np.log(width * spacing)[:, None]
    # A little decay keeps very wide or coinciding units from cancelling with huge weights.
    output[...] = solve_output(Objective(network, sample, weights), 1e-6 * sample.shape[1])
    return weights
