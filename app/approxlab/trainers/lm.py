"""Levenberg-Marquardt, from coarse to fine.

A few rows for each weight are enough to steer by. So on a large table it steps on a random subset,
which widens whenever the error on all the rows stops following. It always finishes on all of them.
"""

from math import log
from typing import ClassVar, Literal

import numpy as np
from pydantic import ConfigDict

from approxlab.arrays import Array
from approxlab.models.objective import Objective
from approxlab.trainers.marquardt import Marquardt
from approxlab.trainers.method import Decaying, M, Method, Shape, State, Trainer

FIRST_ROWS, SAMPLE = 6, 15  # rows for each unknown: to start on, and to take JᵀJ from
LEAST_ROWS = 400
WIDEN = 2.5
BALANCE = 3  # an epoch's steps cost about this many times as much as measuring all the rows
SLOW = 2e-3  # a step that removes less of the cost calls for more rows


class Damped(Method):
    """A method that takes Marquardt's steps."""

    factors: ClassVar[bool] = True

    def epoch_seconds(self, shape: Shape) -> float:
        rows = min(shape.rows, SAMPLE * shape.weights)
        return 3 * shape.pass_seconds + shape.weights**2 * (2e-11 * rows + 1e-11 * shape.weights)


class Lm(Damped, Decaying):
    """Gauss-Newton steps, damped as far as they can be trusted: the fastest for small networks."""

    model_config = ConfigDict(title="Levenberg-Marquardt")

    kind: Literal["lm"] = "lm"

    def trainer(self, objective: Objective, state: State, seed: int) -> "LmTrainer[Lm]":
        return LmTrainer(self, objective, state, seed)


def _rounded_up(wanted: float, rows: int) -> int:
    """A subset of over half the rows saves too little to be worth having."""
    return int(wanted) if 2 * wanted <= rows else rows


class LmTrainer(Trainer[M]):
    def prepare(self) -> None:
        network, rows = self.objective.network, self.objective.rows
        # Each output's errors say something about the hidden weights, though not all of it new.
        self._unknowns = network.spans[-1].start / network.outputs**0.5 + network.layers[-1].columns
        if "rows" not in self.state:
            self.state["rows"] = _rounded_up(max(FIRST_ROWS * self._unknowns, LEAST_ROWS), rows)
            self.state["sample"] = int(max(SAMPLE * self._unknowns, LEAST_ROWS))
        self._stage: tuple[tuple[int, int], Marquardt] | None = None

    def epoch(self, done: int) -> bool:
        while True:
            stage = self._current_stage()
            if stage.objective is not self.objective:
                if self._coarse_epoch(stage):
                    return True
            elif (improved := self.step(stage) > 0) or stage.sample is self.objective:
                return improved

    def step(self, stage: Marquardt) -> float:
        """One step on the stage's rows. Returns the share of their cost that went."""
        stage.penalty = self.penalty_on(stage.objective.rows)
        fall = stage.step()
        if fall < SLOW and stage.sample is not stage.objective:
            self.state["sample"] = 2 * stage.sample.rows
        return fall

    def use_all_rows(self) -> None:
        """Skip what is left of the coarse stages."""
        self.state["rows"] = self.objective.rows

    def penalty_on(self, rows: int) -> Array | None:
        return None if self.penalty is None else self.penalty * (rows / self.objective.rows)

    def _current_stage(self) -> Marquardt:
        rows = self.state["rows"]
        sizes = rows, _rounded_up(self.state["sample"], rows)
        if self._stage is None or self._stage[0] != sizes:
            objectives = {size: self._subset(size) for size in set(sizes)}
            self._stage = sizes, Marquardt(objectives[rows], objectives[sizes[1]], self.state)
        return self._stage[1]

    def _subset(self, rows: int) -> Objective:
        whole = self.objective
        if rows == whole.rows:
            return whole
        chosen = np.random.default_rng([self.seed, 4]).choice(whole.rows, rows, replace=False)
        return whole.over(whole.table.take(np.sort(chosen), axis=1))  # in order, for the cache

    def _coarse_epoch(self, stage: Marquardt) -> bool:
        """A few steps on the subset, which are taken back unless they help on all the rows."""
        whole, rows = self.objective, stage.objective.rows
        before, start = self.cost(), self.weights.copy()
        # Rough nanoseconds: for a row's forward pass, and for a whole step.
        forward = 7 * sum(layer.units for layer in whole.network.layers) + 0.1 * len(start)
        each = 3 * forward * rows + 0.02 * self._unknowns**2 * stage.sample.rows + 2e5
        for _ in range(1 + int(BALANCE * forward * whole.rows / each)):
            if self.step(stage) < SLOW:
                break
        whole.moved()
        after, own = self.cost(), stage.objective.sse().sum() / rows
        gain = log(before / after) if 0 < after < before else 0
        gap = abs(log(max(whole.sse().sum() / whole.rows, 1e-300) / max(own, 1e-300)))
        if not gain > max(gap / 2, SLOW):  # more rows would now gain more than more steps
            self.state["rows"] = _rounded_up(WIDEN * rows, whole.rows)
        if not after < before:
            whole.move(start)
        return after < before

    def readings(self, sse: Array) -> dict[str, float]:
        state = self.state
        return {"damping": state.get("damping", 0) * self.objective.rows, "rows": state["rows"]}
