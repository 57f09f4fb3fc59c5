"""The models that a session can ask for, and their settings."""

from abc import abstractmethod
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from approxlab.arrays import Array
from approxlab.models.activations import ACTIVATIONS, Activation, ActivationName, Exponential
from approxlab.models.basis import Basis, Family
from approxlab.models.gaussian import Covariance, GaussianLayer
from approxlab.models.layers import Layer
from approxlab.models.network import Network, flatten
from approxlab.models.starts import STARTS, Generator, StartName, clustered
from approxlab.schema import Json, Matrix, Refused, Strict, any_of, setting

Units = Annotated[int, Field(ge=1, le=100_000)]


class Model(Strict):
    kind: str
    weights: list[Matrix] | None = setting(
        None, "Starting weights", "One matrix a layer, a row a unit, the bias last."
    )

    def suited(self, inputs: int, rows: int, lecture: bool) -> Json:
        """Defaults that depend on the data, given the other settings."""
        return {}

    @property
    def output_activation(self) -> Activation:
        return Activation()

    @abstractmethod
    def network(self, x: Array, outputs: int) -> Network:
        """The layers for these training inputs, (inputs, rows)."""

    def draw(self, network: Network, table: Array, rng: Generator) -> Array:
        return np.zeros(network.size)

    def start(self, network: Network, table: Array, seed: int) -> Array:
        """The flat starting weights: the given ones, or else drawn from the seed."""
        if self.weights is None:
            return self.draw(network, table, np.random.default_rng(seed))
        shapes = [(layer.units, layer.columns) for layer in network.layers]
        given = [(len(matrix), *{len(row) for row in matrix}) for matrix in self.weights]
        if given != shapes:
            wanted = " and ".join(f"{units}×{columns}" for units, columns in shapes)
            raise Refused(f"model.weights: this network needs matrices of {wanted}, a row a unit")
        return flatten([np.array(matrix, dtype=float) for matrix in self.weights])


class Mlp(Model):
    """Layers of units that each squash a weighted sum."""

    model_config = ConfigDict(title="Multilayer perceptron")

    kind: Literal["mlp"] = "mlp"
    hidden: list[Units] = setting(
        [11], "Hidden units", "Units in each hidden layer, not counting the bias.", max_length=100
    )
    activation: ActivationName = setting("logistic", "Hidden activation", "The hidden units' ψ.")
    output: ActivationName = setting("tanh", "Output activation", "The output units' σ.")
    beta: float = setting(
        1.0, "Slope β", "How steep logistic and tanh units are.",
        ge=1e-6, le=1e6, slider=[0.1, 10], log=True,
    )  # fmt: skip
    init: StartName = setting("lecture", "Starting weights", "How the first weights are drawn.")

    def suited(self, inputs: int, rows: int, lecture: bool) -> Json:
        return (
            {} if lecture else {"activation": "tanh", "output": "linear", "init": "nguyen_widrow"}
        )

    @property
    def output_activation(self) -> Activation:
        return ACTIVATIONS[self.output](self.beta)

    def network(self, x: Array, outputs: int) -> Network:
        sizes = [len(x), *self.hidden]
        hidden = ACTIVATIONS[self.activation](self.beta)
        layers = [Layer(inputs, units, hidden) for inputs, units in pairwise(sizes)]
        return Network((*layers, Layer(sizes[-1], outputs, self.output_activation)))

    def draw(self, network: Network, table: Array, rng: Generator) -> Array:
        return STARTS[self.init](network, table[: network.layers[0].inputs], rng)


class Rbf(Model):
    """A weighted sum of Gaussian bumps that move and stretch."""

    model_config = ConfigDict(title="Gaussian RBF network")

    kind: Literal["rbf"] = "rbf"
    hidden: list[Units] = setting(
        [12], "Gaussians", "How many bumps, in one layer.", min_length=1, max_length=1
    )
    covariance: Covariance = setting(
        "diagonal", "Covariance", "Round bumps, stretched along the axes, or in any direction."
    )
    width: float = setting(
        1.0, "Starting width", "In distances to the neighbouring centres.",
        ge=1e-3, le=1e6, slider=[0.1, 10], log=True,
    )  # fmt: skip

    def network(self, x: Array, outputs: int) -> Network:
        bumps = GaussianLayer(len(x), self.hidden[0], Exponential(), self.covariance)
        return Network((bumps, Layer(bumps.units, outputs, Activation())))

    def draw(self, network: Network, table: Array, rng: Generator) -> Array:
        return clustered(network, table, self.width, rng)


class Adaline(Model):
    """One weighted sum for each output, starting from zero weights."""

    model_config = ConfigDict(title="Adaline or perceptron")

    kind: Literal["adaline"] = "adaline"
    output: Literal["linear", "step"] = setting(
        "linear", "Output", "Linear is the Adaline; a step makes it a threshold perceptron."
    )

    @property
    def output_activation(self) -> Activation:
        return ACTIVATIONS[self.output]()

    def network(self, x: Array, outputs: int) -> Network:
        return Network((Layer(len(x), outputs, self.output_activation),))


class Expansion(Model):
    """A weighted sum of fixed functions, starting from zero weights."""

    model_config = ConfigDict(title="Basis expansion")

    kind: Literal["basis"] = "basis"
    family: Family = setting("power", "Family", "The kind of function that is summed.")
    order: int = setting(
        8, "Order", "Total degree, harmonics, or splines or Gaussians along each input.",
        ge=1, le=1000, slider=[1, 30],
    )  # fmt: skip
    interactions: int = setting(
        2, "Interactions", "The most inputs that one term may combine.", ge=1, le=20, slider=[1, 5]
    )

    @model_validator(mode="after")
    def _has_a_function(self) -> Self:
        if self.family == "bspline" and self.order < 2:
            raise ValueError("B-splines need an order of at least 2")
        return self

    def suited(self, inputs: int, rows: int, lecture: bool) -> Json:
        """The highest order, up to 12, that leaves two rows for each coefficient."""
        family, ends = self.family, np.zeros(inputs)
        budget = min(rows / 2, 1000)
        fitting = (n for n in range(12, 2, -1) if Basis(family, n, 2, ends, ends).size <= budget)
        order = next(fitting, 2)
        crowded = Basis(family, order, 2, ends, ends).size > max(budget, 30)
        return {"order": order, "interactions": 1 if crowded else 2}

    def network(self, x: Array, outputs: int) -> Network:
        basis = Basis(self.family, self.order, self.interactions, x.min(axis=1), x.max(axis=1))
        return Network((Layer(basis.size, outputs, Activation()),), basis)


MODELS: dict[str, type[Model]] = {"mlp": Mlp, "rbf": Rbf, "adaline": Adaline, "basis": Expansion}
ModelSettings = Annotated[Json, any_of(MODELS.values())]
