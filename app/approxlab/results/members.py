"""One trained network in a model file."""

import threading
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from approxlab.arrays import Array
from approxlab.models.activations import ACTIVATIONS, ActivationName, Exponential
from approxlab.models.basis import Basis, Family
from approxlab.models.gaussian import Covariance, GaussianLayer
from approxlab.models.layers import Layer
from approxlab.models.network import Network, Pass, flatten
from approxlab.models.steps import run
from approxlab.results.derived import Deriving
from approxlab.schema import Matrix, Strict


class SavedLayer(Strict):
    """`weights` has a row a unit. A Gaussian layer has a covariance, and no other."""

    activation: ActivationName | Literal["gaussian"]
    beta: float = 1.0
    covariance: Covariance | None = None
    weights: Matrix = Field(min_length=1)

    def layer(self, inputs: int) -> Layer:
        units = len(self.weights)
        if self.activation == "gaussian":
            return GaussianLayer(inputs, units, Exponential(), self.covariance or "spherical")
        return Layer(inputs, units, ACTIVATIONS[self.activation](self.beta))


class SavedBasis(Strict):
    family: Family
    order: int = Field(ge=1, le=1000)
    interactions: int = Field(ge=1, le=20)
    low: list[float]
    high: list[float]


class Output(Strict):
    """What one network output y adds to a target: share × v, with v = y·spread + offset.

    If `log`, it adds share × (exp(min(v, ceiling)) − shift) instead.
    """

    target: int = Field(ge=0)
    share: float = 1.0
    offset: float = 0.0
    spread: float = 1.0
    log: bool = False
    shift: float = 0.0
    ceiling: float = Field(700.0, le=700)

    def restore(self, y: Array) -> Array:
        """The member's own prediction, in the target's units."""
        value = y * self.spread + self.offset
        return np.exp(np.minimum(value, self.ceiling)) - self.shift if self.log else value


class _OneRow(threading.local):
    """Binding a pass takes far longer than running one row through it, so each thread keeps one."""

    def __init__(self, network: Network, weights: Array) -> None:
        self._network, self._weights, ready = network, weights, Pass(network, weights, 1)
        self._inputs, self._steps = ready.table[: network.layers[0].inputs], ready.forward
        self._outputs = ready.signals[-1].outputs

    def __reduce__(self) -> tuple[Any, ...]:
        return _OneRow, (self._network, self._weights)  # copies of its views would come apart

    def predict(self, x: Array) -> Array:
        self._inputs[:] = self._network.features(x)
        run(self._steps)
        return self._outputs.copy()


class Member(Deriving):
    encoding: int = Field(ge=0)  # which of the model's lists of features it takes
    inputs: int = Field(ge=1)  # how many features that is
    basis: SavedBasis | None = None
    layers: list[SavedLayer] = Field(min_length=1)
    outputs: list[Output]

    @classmethod
    def of(cls, network: Network, weights: Array, encoding: int, outputs: list[Output]) -> Self:
        layers = [
            SavedLayer.model_validate(
                {
                    "activation": layer.activation.name,
                    "beta": layer.activation.beta,
                    "covariance": layer.covariance if isinstance(layer, GaussianLayer) else None,
                    "weights": matrix.tolist(),
                }
            )
            for layer, matrix in zip(network.layers, network.matrices(weights), strict=True)
        ]
        inputs, saved = network.layers[0].inputs, None
        if basis := network.basis:
            inputs, ends = len(basis.low), {"low": basis.low.tolist(), "high": basis.high.tolist()}
            saved = SavedBasis.model_validate(
                {"family": basis.family, "order": basis.order, "interactions": basis.interactions}
                | ends
            )
        return cls(encoding=encoding, inputs=inputs, basis=saved, layers=layers, outputs=outputs)

    @cached_property
    def network(self) -> Network:
        width, basis, layers = self.inputs, None, []
        if saved := self.basis:
            ends = np.array(saved.low), np.array(saved.high)
            basis = Basis(saved.family, saved.order, saved.interactions, *ends)
            width = basis.size
        for each in self.layers:
            layers.append(each.layer(width))
            width = len(each.weights)
        return Network(tuple(layers), basis)

    @cached_property
    def weights(self) -> Array:
        return flatten([np.array(layer.weights, dtype=float) for layer in self.layers])

    @cached_property
    def _one_row(self) -> _OneRow:
        return _OneRow(self.network, self.weights)

    def predict(self, x: Array) -> Array:
        """(features, rows) to (outputs, rows)."""
        if x.shape[1] == 1:
            return self._one_row.predict(x)
        return self.network.predict(self.weights, x)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.basis and not len(self.basis.low) == len(self.basis.high) == self.inputs:
            raise ValueError("its basis needs a low and a high for each input")
        for index, (saved, layer) in enumerate(zip(self.layers, self.network.layers, strict=True)):
            if any(len(row) != layer.columns for row in saved.weights):
                raise ValueError(f"each row of layer {index} needs {layer.columns} weights")
        if len(self.outputs) != self.network.outputs:
            raise ValueError(f"its last layer has {self.network.outputs} unit(s), one an output")
        return self
