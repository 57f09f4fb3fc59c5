"""One pattern on its way forward and back through the network (lecture §4.7).

Every number is read from the buffers of the pass that training uses, in the network's own units.
"""

import numpy as np
from typing_extensions import TypedDict

from approxlab.arrays import Array, Indices
from approxlab.models.network import Network, Pass, flatten
from approxlab.models.stacks import displaced_sse
from approxlab.models.steps import run
from approxlab.schema import Reading, Refused
from approxlab.trainers.backprop import Backprop
from approxlab.trainers.method import Method
from approxlab.training.task import Task
from approxlab.training.units import MOST_UNITS

NUDGE = 1e-6  # for central differences, whose rounding and truncation errors are then both small
CHECKED_VALUES = 2**22  # weights checked, times the network's size
MOST_CHECKED = 1024
TOGETHER = 16  # weights a stack; the cost of displacing it grows with their square


class LayerPass(TypedDict):
    inputs: list[Reading]
    weights: list[list[float]]
    columns: list[int]
    potentials: list[Reading]
    outputs: list[Reading]
    slopes: list[Reading]
    errors: list[Reading]
    deltas: list[Reading]
    descent: list[list[Reading]]
    numeric: list[list[Reading]]
    gain: float | None
    update: list[list[Reading]] | None


class GradientCheck(TypedDict):
    weights: int
    difference: Reading
    largest: Reading


class Inspection(TypedDict):
    row: int
    inputs: list[float]
    targets: list[Reading]
    cost: Reading
    layers: list[LayerPass]
    check: GradientCheck


def inspect(task: Task, weights: Array, method: Method, row: int) -> Inspection:
    network, table = task.network, task.tables["train"]
    if row >= table.shape[1]:
        raise Refused(f"row: the training rows run from 0 to {table.shape[1] - 1}, not to {row}")
    current = Pass(network, weights, 1, table[:, row : row + 1])
    run(current.forward)
    run(current.backward)
    errors = [after.back[:-1] for after in current.signals[1:]] + [current.error]
    numeric = _differences(network, current.table, weights)
    gains = _gains(method, len(network.layers))

    layers: list[LayerPass] = []
    for layer, signals, error, estimate, gain in zip(
        network.layers, current.signals, errors, network.matrices(numeric), gains, strict=True
    ):
        descent = _corner(signals.descent)
        layers.append(
            {
                "inputs": _column(signals.inputs)[: layer.inputs],
                "weights": _corner(signals.weights).tolist(),
                "columns": _kept(layer.columns).tolist(),
                "potentials": [],
                "outputs": _column(signals.outputs),
                "slopes": _column(signals.slope),
                "errors": _column(error),
                "deltas": _column(signals.delta),
                "descent": descent.tolist(),
                "numeric": _corner(estimate).tolist(),
                "gain": gain,
                "update": None if gain is None else (gain * descent).tolist(),
            }
        )
    # A unit squashes its potential in place. Going backwards spoils no input still needed.
    for layer, signals, shown in reversed(
        list(zip(network.layers, current.signals, layers, strict=True))
    ):
        run(layer.potential(signals))
        shown["potentials"] = _column(signals.outputs)

    checked = ~np.isnan(numeric)
    return {
        "row": row,
        "inputs": task.examples.x[:, task.roles["train"][row]].tolist(),
        "targets": _column(current.table[-network.outputs :]),
        "cost": float(np.square(current.error).sum() / 2),
        "layers": layers,
        "check": {
            "weights": int(checked.sum()),
            "difference": float(np.abs(numeric - current.descent)[checked].max(initial=0)),
            "largest": float(np.abs(current.descent[checked]).max(initial=0)),
        },
    }


def _column(values: Array) -> list[Reading]:
    shown: list[Reading] = values[:MOST_UNITS, 0].tolist()
    return shown


def _kept(columns: int) -> Indices:
    """The columns of a matrix that are shown: the first ones, and the bias."""
    return np.append(np.arange(min(columns - 1, MOST_UNITS)), columns - 1)


def _corner(matrix: Array) -> Array:
    return matrix[:MOST_UNITS].take(_kept(matrix.shape[1]), axis=1)


def _gains(method: Method, layers: int) -> list[float | None]:
    """Only backprop has a step of its own for a single pattern."""
    if not isinstance(method, Backprop):
        return [None] * layers
    return [*[method.gain_hidden] * (layers - 1), method.gain_output]


def _differences(network: Network, pattern: Array, weights: Array) -> Array:
    """−∂E/∂w for E = ½·|ε|², from forward passes alone. NaN for weights that were not tried."""
    places = network.matrices(np.arange(network.size, dtype=float))
    most = min(MOST_CHECKED, CHECKED_VALUES // network.size)
    shown = flatten([_corner(each) for each in places]).astype(int)
    tried = shown[:: -(-len(shown) // max(most, 1))]
    numeric = np.full(network.size, np.nan)
    for first in range(0, len(tried), TOGETHER):
        some = tried[first : first + TOGETHER]
        directions = np.zeros((len(some), network.size))
        directions[np.arange(len(some)), some] = 1
        nudges = np.kron([[-NUDGE], [NUDGE]], np.eye(len(some)))
        sse = displaced_sse(network, pattern, weights, directions, nudges).sum(axis=1)
        below, above = sse.reshape(2, -1) / 2
        numeric[some] = (below - above) / (2 * NUDGE)
    return numeric
