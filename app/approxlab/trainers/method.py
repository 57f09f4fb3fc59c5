"""What every training method offers: settings, and a trainer that takes one epoch at a time."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from approxlab.arrays import Array
from approxlab.models.objective import Objective
from approxlab.schema import Json, Strict, setting

State = dict[str, Any]  # numbers and arrays by name


@dataclass(frozen=True)
class Shape:
    """What a method needs to know of the model and data to choose defaults and estimate cost."""

    rows: int
    weights: int
    outputs: int
    units: int
    activations: list[str]  # a layer each
    lecture: bool
    validated: bool
    # The mean squared length of what a unit's weights multiply. Stable gains go as its inverse.
    hidden_energy: float
    output_energy: float

    @property
    def pass_seconds(self) -> float:
        """A rough cost of one forward and backward pass over the rows."""
        return 2e-5 + self.rows * (1e-8 * self.units + 3e-10 * self.weights)


class Method(Strict):
    kind: str
    # Whether it holds a weights × weights matrix, which has a lower limit on size.
    factors: ClassVar[bool] = False
    # Whether what it has learnt of the error surface still holds after a setting changes.
    keeps_state: ClassVar[bool] = False
    # If its trainer can move a stack of networks, the settings that may then be a column of
    # values, one a network. A column is all zeros or has none.
    columns: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def objection(cls, shape: Shape) -> str | None:
        """Why it cannot train this model, if so."""
        return "no gradient passes through step units" if "step" in shape.activations else None

    def suited(self, shape: Shape) -> Json:
        """Defaults that depend on the data, given the other settings."""
        return {}

    def calmer(self, usual: Self) -> Json:
        """Settings to go on with after instability, given the defaults for this data."""
        return {}

    def batch_rows(self, rows: int) -> int:
        """How many of the rows each update sees."""
        return rows

    def epoch_seconds(self, shape: Shape) -> float:
        return 2 * shape.pass_seconds

    @abstractmethod
    def trainer(self, objective: Objective, state: State, seed: int) -> "Trainer[Any]": ...


class Decaying(Method):
    """A method that minimises ½·SSE + ½·λ·|w|²."""

    weight_decay: float = setting(
        0.0, "Weight decay", "λ: adds λ·w² to the summed squared error for each weight but biases.",
        ge=0, slider=[1e-6, 10], log=True,
    )  # fmt: skip

    def calmer(self, usual: Self) -> Json:
        return {"weight_decay": min(self.weight_decay / 2, 0.01)}


M = TypeVar("M", bound=Method)


class Trainer(ABC, Generic[M]):
    """Moves `objective.weights`, one epoch a call. It never prints, sleeps or reads a clock.

    All that it remembers is in `state`, which starts empty, so a copy of the weights and the state
    continues bit for bit. An epoch that is abandoned may leave both in any condition.
    """

    def __init__(self, settings: M, objective: Objective, state: State, seed: int) -> None:
        self.settings, self.objective, self.state, self.seed = settings, objective, state, seed
        self.weights = objective.weights
        decay = settings.weight_decay if isinstance(settings, Decaying) else 0
        decays = decay.any() if isinstance(decay, np.ndarray) else decay  # a stack has a column
        self.penalty: Array | None = decay * objective.network.decayed if decays else None
        self.prepare()

    def prepare(self) -> None:
        """Fill in missing state, and bind buffers."""

    @abstractmethod
    def epoch(self, done: int) -> bool:
        """Train the epoch after `done` others. False means that no step can improve the error."""

    def readings(self, sse: Array) -> dict[str, float]:
        """Figures worth showing, given each output's error in the data's own units."""
        return {}

    def remembered(self, name: str, start: float = 0.0) -> Array:
        """A vector of state, with one value for each weight."""
        vector: Array = self.state.setdefault(name, np.full_like(self.weights, start))
        return vector

    def cost(self) -> float:
        return penalised_cost(self.objective, self.penalty)

    def descent(self) -> Array:
        return penalised_descent(self.objective, self.penalty)


def penalised_cost(objective: Objective, penalty: Array | None) -> float:
    """½·SSE + ½·Σ penalty·w²."""
    total = sum(objective.sse().tolist())
    if penalty is not None:
        total += (penalty * objective.weights).dot(objective.weights)
    return float(total) / 2


def penalised_descent(objective: Objective, penalty: Array | None) -> Array:
    """Minus the gradient of `penalised_cost`, as a new array."""
    descent = objective.descent()
    return descent.copy() if penalty is None else descent - penalty * objective.weights
